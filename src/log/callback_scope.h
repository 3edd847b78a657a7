#pragma once

#include <exception>

#include "base/errors.h"

namespace tailrace::detail {

class ErrorLog;

/// Marks this thread as running a recording's sinks or its on_error, for as long as it lives. Such
/// code must not wait for that recording, which is waiting for it.
class CallbackScope {
 public:
  /// A recording is known by its ErrorLog, which all who call its user's code have.
  explicit CallbackScope(const ErrorLog& recording) : recording_(&recording) { innermost = this; }
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope() { innermost = outer_; }

  static bool is_active(const ErrorLog& recording) {
    for (const CallbackScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
      if (scope->recording_ == &recording) return true;
    }
    return false;
  }

 private:
  static inline constinit thread_local const CallbackScope* innermost = nullptr;

  const ErrorLog* recording_;
  const CallbackScope* outer_ = innermost;
};

/// What `call` returns, or what it throws as an error of `who`.
Status without_throwing(std::string_view who, const auto& call) {
  try {
    return call();
  } catch (const std::exception& error) {
    return {StatusCode::io_error, concat(who, " threw: ", printable(error.what()))};
  } catch (...) {
    return {StatusCode::io_error, concat(who, " threw an exception")};
  }
}

}  // namespace tailrace::detail
