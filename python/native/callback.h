#pragma once

#include <functional>

#include "native/gil.h"
#include "tailrace/status.h"

namespace tailrace::python {

/// A Python object that a recording's threads call. They may destroy this without the GIL, so it is
/// its Recorder that shows the reference to the garbage collector, and releases it.
class Callback {
 public:
  explicit Callback(nb::handle target) : target_(target.inc_ref().ptr()) {}
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;

  /// Calls `use` with the object, holding the GIL. An exception is for postpone_or_discard().
  Status run(const std::function<Status(nb::handle)>& use) const;

  // These need the GIL.

  /// Null once released.
  PyObject* target() const { return target_; }
  void release() { Py_CLEAR(target_); }

 private:
  PyObject* target_;
};

}  // namespace tailrace::python
