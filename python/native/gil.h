#pragma once

#include <nanobind/nanobind.h>

#include <array>

// A recording calls Python's sinks while it holds its own lock. So no thread may wait for the
// recording while it holds the GIL.

namespace tailrace::python {

namespace nb = nanobind;

[[noreturn]] void sleep_forever();

/// Runs a function of Python's C API that may let go of the GIL. Before 3.14, Python ends a daemon
/// thread that wants it back after the interpreter has begun to exit, by unwinding its stack. That
/// would free objects without the GIL and then abort, so the thread sleeps here instead.
template <typename Function>
auto without_unwinding(const Function& function) {
  struct Guard {
    ~Guard() {
      if (!has_returned) sleep_forever();
    }
    bool has_returned = false;
  } guard;
  const auto result = function();
  guard.has_returned = true;
  return result;
}

/// Takes over what the C API returned, or throws the error that null stands for.
inline nb::object owned(PyObject* result) {
  if (!result) nb::raise_python_error();
  return nb::steal(result);
}

/// Calls Python code from a thread that may be a daemon.
nb::object call(nb::handle function, const auto&... arguments) {
  const std::array<PyObject*, sizeof...(arguments)> pointers = {arguments.ptr()...};
  return owned(without_unwinding([&] {
    return PyObject_Vectorcall(function.ptr(), pointers.data(), pointers.size(), nullptr);
  }));
}

/// Likewise, since an attribute may be a property.
inline nb::object attribute(nb::handle object, nb::handle name) {
  return owned(without_unwinding([&] { return PyObject_GetAttr(object.ptr(), name.ptr()); }));
}

/// Lets other threads run Python for a scope. Such scopes may nest.
class GilRelease {
 public:
  GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease();

 private:
  PyThreadState* state_ = nullptr;
};

/// For an exception that escapes a callback. A signal's handler may have raised it, such as
/// KeyboardInterrupt or SystemExit, and then it is kept for the without_gil() that this thread is
/// in. Any other goes to sys.unraisablehook.
void postpone_or_discard(nb::python_error& error, nb::handle culprit);
void raise_postponed();

auto without_gil(const auto& function) {
  auto result = [&] {
    const GilRelease release;
    return function();
  }();
  raise_postponed();
  return result;
}

/// Holds the GIL for a call from a recording into Python, on any thread.
class CallbackScope {
 public:
  CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();

  /// False after end_callbacks(). Python must then be left alone.
  bool has_gil() const { return has_gil_; }

 private:
  bool has_gil_ = false;
  bool was_released_ = false;
  PyGILState_STATE state_{};
};

bool is_in_callback();

/// Waits for the callbacks that are running, and lets no more begin. For the interpreter's exit.
void end_callbacks();

/// For a forked child, which has none of the threads that ran them.
void forget_running_callbacks();

}  // namespace tailrace::python
