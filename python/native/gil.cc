#include "native/gil.h"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace tailrace::python {
namespace {

thread_local bool is_released = false;
thread_local int release_depth = 0;
thread_local int callback_depth = 0;
thread_local PyObject* postponed = nullptr;

// Sequentially consistent: either a callback sees the end, or end_callbacks() sees the callback.
std::atomic<bool> callbacks_have_ended = false;
std::atomic<int> running_callbacks = 0;

/// Not inlined, since a compiler may leave the guard out of a destructor, which cannot throw.
[[gnu::noinline]] void retake_gil(PyThreadState* state) {
  without_unwinding([&] {
    PyEval_RestoreThread(state);
    return true;
  });
}

}  // namespace

void sleep_forever() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

GilRelease::GilRelease() {
  if (std::exchange(is_released, true)) return;
  ++release_depth;
  state_ = PyEval_SaveThread();
}

GilRelease::~GilRelease() {
  if (!state_) return;
  retake_gil(state_);
  is_released = false;
  --release_depth;
}

void postpone_or_discard(nb::python_error& error, nb::handle culprit) {
  if (release_depth == 0 || postponed != nullptr || error.matches(PyExc_Exception)) {
    error.discard_as_unraisable(culprit);
  } else {
    postponed = error.value().inc_ref().ptr();
  }
}

void raise_postponed() {
  if (!postponed || release_depth > 0) return;
  const nb::object exception = nb::steal(std::exchange(postponed, nullptr));
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  nb::raise_python_error();
}

CallbackScope::CallbackScope() {
  ++running_callbacks;
  ++callback_depth;
  if (callbacks_have_ended) return;
  state_ = PyGILState_Ensure();
  has_gil_ = true;
  was_released_ = std::exchange(is_released, false);
}

CallbackScope::~CallbackScope() {
  if (has_gil_) {
    is_released = was_released_;
    PyGILState_Release(state_);
  }
  --callback_depth;
  --running_callbacks;
}

bool is_in_callback() { return callback_depth > 0; }

void end_callbacks() {
  callbacks_have_ended = true;
  const GilRelease release;
  while (running_callbacks > callback_depth) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void forget_running_callbacks() { running_callbacks = callback_depth; }

}  // namespace tailrace::python
