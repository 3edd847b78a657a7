#pragma once

#include <utility>

#include "base/errors.h"
#include "tailrace/fields.h"
#include "tailrace/types/builtin.h"

namespace tailrace::detail {

/// Links a built-in type to the described struct that is written for it. Specialise this, then
/// instantiate BuiltinEncoder<T>:
///
///     static constexpr std::string_view name;                 // For error messages.
///     static Status check(const T& message);
///     static auto to_wire(const T& message, int64_t time_ns);  // Borrows from `message`.
template <typename T>
struct Adapter;

template <typename T>
using WireEncoder = Encoder<decltype(Adapter<T>::to_wire(std::declval<const T&>(), 0))>;

template <typename T>
Schema BuiltinEncoder<T>::schema() {
  return WireEncoder<T>::schema();
}

template <typename T>
std::vector<std::string> BuiltinEncoder<T>::field_names() {
  return WireEncoder<T>::field_names();
}

template <typename T>
Status BuiltinEncoder<T>::check(const T& message) {
  const Status status = Adapter<T>::check(message);
  return status.ok() ? Status() : within(Adapter<T>::name, status);
}

template <typename T>
size_t BuiltinEncoder<T>::size(const T& message, int64_t time_ns) {
  return WireEncoder<T>::size(Adapter<T>::to_wire(message, time_ns), time_ns);
}

template <typename T>
void BuiltinEncoder<T>::write(const T& message, int64_t time_ns, std::span<std::byte> out) {
  WireEncoder<T>::write(Adapter<T>::to_wire(message, time_ns), time_ns, out);
}

}  // namespace tailrace::detail
