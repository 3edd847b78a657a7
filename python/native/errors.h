#pragma once

#include "base/text.h"
#include "base/utf8.h"
#include "native/gil.h"
#include "tailrace/status.h"

namespace tailrace::python {

/// An OSError if the system refused or the call was interrupted, and otherwise a ValueError.
nb::object exception_of(const Status& error);

[[noreturn]] void raise(const Status& error);

inline void check(const Status& status) {
  if (!status.ok()) raise(status);
}

template <typename T>
T value_of(Result<T> result) {
  if (!result.ok()) raise(result.status());
  return *std::move(result);
}

[[noreturn]] void raise_type_error(const auto&... parts) {
  throw nb::type_error(valid_utf8(concat(parts...)).c_str());
}

[[noreturn]] void raise_value_error(const auto&... parts) {
  throw nb::value_error(valid_utf8(concat(parts...)).c_str());
}

inline std::string_view class_name(nb::handle value) { return Py_TYPE(value.ptr())->tp_name; }

inline nb::str to_python(std::string_view text) {
  const std::string valid = valid_utf8(text);
  return nb::str(valid.data(), valid.size());
}

}  // namespace tailrace::python
