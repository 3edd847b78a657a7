#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace tailrace {

enum class StatusCode {
  ok,
  invalid_argument,  ///< The caller asked for something that makes no sense.
  not_found,         ///< A file, topic or timeline does not exist.
  io_error,          ///< The operating system refused.
  unsupported,       ///< Sound input of a kind or size that Tailrace does not read.
  damaged,           ///< Input that breaks the rules of its own format.
  cancelled,
  collected,  ///< The answer needs rows that were given up to stay within the memory limit.
};

/// The outcome of a call that can fail. An error's message is one line that names the cause.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == StatusCode::ok; }
  StatusCode code() const { return code_; }
  const std::string& message() const { return message_; }

 private:
  StatusCode code_ = StatusCode::ok;
  std::string message_;
};

/// The outcome of a call on the hot path. Unlike a Status it may be ignored, because an error also
/// goes to the recording's `on_error` and to its next flush().
class LogStatus : public Status {
 public:
  LogStatus() = default;
  explicit LogStatus(Status status) : Status(std::move(status)) {}
};

/// A value, or the error that took its place. Reaching for the value of an error throws
/// std::bad_optional_access.
template <typename T>
class [[nodiscard]] Result {
 public:
  template <typename From = T>
    requires std::is_convertible_v<From, T>
  Result(From&& value) : value_(std::in_place, std::forward<From>(value)) {}
  /// `error` must not be ok.
  Result(Status error) : status_(std::move(error)) {}

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): value() is the check.
  T& operator*() & { return value_.value(); }
  const T& operator*() const& { return value_.value(); }
  T operator*() && { return std::move(value_).value(); }
  T* operator->() { return &value_.value(); }
  const T* operator->() const { return &value_.value(); }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace tailrace
