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
    postpone_or_discard(error, target);
    return cancelled("a sink or on_error was interrupted");
  }
}

}  // namespace tailrace::python
