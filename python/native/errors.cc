#include "native/errors.h"

#include <cerrno>
#include <system_error>

namespace tailrace::python {
namespace {

/// A Status keeps only the system's words for an error, at its end. 0 if they are not there.
int errno_of(const Status& error) {
  constexpr int highest_errno = 133;
  for (int number = 1; number <= highest_errno; ++number) {
    if (error.message().ends_with(": " + std::generic_category().message(number))) return number;
  }
  return 0;
}

}  // namespace

nb::object exception_of(const Status& error) {
  const nb::str message = to_python(error.message());
  if (const int number = errno_of(error)) return call(PyExc_OSError, nb::int_(number), message);
  const bool is_io = error.code() == StatusCode::io_error || error.code() == StatusCode::cancelled;
  return call(is_io ? PyExc_OSError : PyExc_ValueError, message);
}

void raise(const Status& error) {
  const nb::object exception = exception_of(error);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  nb::raise_python_error();
}

}  // namespace tailrace::python
