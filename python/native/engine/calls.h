#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <stop_token>

#include "native/errors.h"

// How Python calls into the engine. No thread of the engine's ever wants the GIL, so waiting for
// one cannot deadlock.

namespace tailrace::python {

/// Once, on import.
void prepare_calls();

/// While one lives, the process does not go on to destroy the statics that the engine uses.
class RunningCall {
 public:
  RunningCall();
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall();
};

/// Runs `function` without the GIL.
auto in_engine(const auto& function) {
  const GilRelease release;
  const RunningCall running;
  return function();
}

/// Runs `function` on a new thread, which nothing has to wait for.
std::future<void> in_background(std::function<void()> function);

/// Waits without the GIL, for at most `timeout`. It raises what a signal's handler does, such as
/// KeyboardInterrupt.
void await(const std::future<void>& work, std::optional<std::chrono::nanoseconds> timeout = {});

/// Runs `function` without the GIL, and stops it on such an exception or at the process's exit.
void run_stoppably(const std::function<void(const std::stop_token&)>& function);

/// As value_of(), with CollectedError for StatusCode::collected.
template <typename T>
T answer_of(Result<T> result) {
  if (result.status().code() == StatusCode::collected) {
    const nb::object type = nb::module_::import_("tailrace._errors").attr("CollectedError");
    PyErr_SetObject(type.ptr(), to_python(result.status().message()).ptr());
    nb::raise_python_error();
  }
  return value_of(std::move(result));
}

}  // namespace tailrace::python
