#pragma once

#include <cstddef>

namespace tailrace::decode {

/// Says when a stencil is worth cutting. That costs as much as reading several messages, so a
/// channel whose messages are all different must not keep paying for it.
class LearningPace {
 public:
  explicit LearningPace(size_t messages) : credit_(messages >= least_messages ? 8 * price : 0) {}

  void note_fit(size_t messages = 1) { credit_ += 4 * messages; }
  /// For a message that fits no stencil.
  bool should_learn(size_t message_size) {
    ++credit_;
    if (credit_ < price || message_size > largest_message) return false;
    credit_ -= price;
    return true;
  }

 private:
  static constexpr size_t least_messages = 64;
  static constexpr size_t largest_message = 4096;
  static constexpr size_t price = 256;

  size_t credit_;
};

}  // namespace tailrace::decode
