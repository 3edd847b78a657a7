#include "native/callback.h"

#include "base/errors.h"

namespace tailrace::python {

Status Callback::run(const std::function<Status(nb::handle)>& use) const {
  const CallbackScope scope;
  if (!scope.has_gil() || !target_) return cancelled("Python has shut down a sink or on_error");
  const nb::object target = nb::borrow(target_);
  try {
    return use(target);
  } catch (nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) {
      PyErr_SetInterrupt();  // It was meant for the program, which gets it after this call.
    } else {
      error.discard_as_unraisable(target);
    }
    return cancelled("a sink or on_error was interrupted");
  }
}

}  // namespace tailrace::python
