#pragma once

#include <atomic>
#include <memory>

namespace tailrace::store {

/// A value that its copies share until one of them is edited. What was once shared is never written
/// again, so any thread may read or copy a copy while the original is edited.
template <typename T>
class Cow {
 public:
  Cow() : node_(std::make_shared<Node>()) {}
  Cow(const Cow& other) : node_(other.node_) {
    // Relaxed: whoever goes on to edit has made a copy of its own first, and so has set it too.
    node_->is_shared.store(true, std::memory_order_relaxed);
  }
  Cow(Cow&&) noexcept = default;
  Cow& operator=(Cow other) noexcept {
    node_ = std::move(other.node_);
    return *this;
  }
  ~Cow() = default;

  const T& operator*() const { return node_->value; }
  const T* operator->() const { return &node_->value; }

  T& edit() {
    if (node_->is_shared.load(std::memory_order_relaxed))
      node_ = std::make_shared<Node>(node_->value);
    return node_->value;
  }

 private:
  struct Node {
    T value;
    std::atomic<bool> is_shared = false;
  };

  std::shared_ptr<Node> node_;
};

}  // namespace tailrace::store
