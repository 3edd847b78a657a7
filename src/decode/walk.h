#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "decode/limits.h"

namespace tailrace::decode {

/// The state of reading one message: what it has cost, and why it failed. Readers return a bool,
/// which is far cheaper than a Status, and leave the reason here.
class Walk {
 public:
  void begin(size_t payload_size) {
    allowed_ = allowance(payload_size);
    cost_ = 0;
  }

  /// Pays for `count` list items. Readers pay for wanted and unwanted fields alike.
  bool charge(uint32_t count, uint64_t cost_of_each) {
    cost_ += count * cost_of_each;
    return cost_ <= allowed_ || fail("holds too many items for a message of its size");
  }
  uint64_t cost() const { return cost_; }

  /// Returns false.
  [[gnu::cold]] [[gnu::noinline]] bool fail(const auto&... parts) {
    reason_ = concat(parts...);
    path_.clear();
    return false;
  }
  /// Notes, on the way out of a failure, a field that it happened in. Returns false.
  [[gnu::cold]] bool inside(std::string_view field) {
    if (!field.empty()) path_ = concat(field, path_.empty() ? "" : ".", path_);
    return false;
  }
  /// Such as "header.frame_id: runs past the end of the message".
  std::string reason() const {
    return path_.empty() ? reason_ : concat(printable(path_), ": ", reason_);
  }

 private:
  uint64_t allowed_ = 0;
  uint64_t cost_ = 0;
  std::string reason_;
  std::string path_;
};

}  // namespace tailrace::decode
