#pragma once

#include <unistd.h>

#include <memory>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace tailrace::python {

/// An object of the engine's that Python holds. A forked child has none of the engine's threads,
/// and its locks may be held for ever, so there it is neither used nor destroyed.
template <typename T>
class Owned {
 public:
  explicit Owned(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Owned(Owned&&) noexcept = default;
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (is_inherited()) std::ignore = value_.release();
  }

  bool is_inherited() const { return process_ != ::getpid(); }

  T& get() const {
    if (is_inherited()) {
      throw std::runtime_error(
          "this came from the parent process, and a forked child cannot use it: open a new "
          "database here");
    }
    return *value_;
  }

 private:
  std::unique_ptr<T> value_;
  pid_t process_ = ::getpid();
};

}  // namespace tailrace::python
