#pragma once

#include <optional>
#include <vector>

#include "decode/protobuf_schema.h"

namespace tailrace::decode::protobuf {

/// The bits of one message that decide how it is walked: tags, lengths, and where varints end. A
/// channel's messages mostly share those. One that does is as sound as the first, and has its
/// fields in the same places, so those that are not wanted need no walking.
class Stencil {
 public:
  struct Stretch {
    size_t offset = 0;
    size_t size = 0;
  };

  /// `message` must be sound, and `is_needed` has a flag for each field of `root`. Nothing if the
  /// message has a group, or is tiny.
  static std::optional<Stencil> cut(const Node& root, Bytes message,
                                    const std::vector<bool>& is_needed);

  bool fits(Bytes message) const {
    if (message.size() != size_) return false;
    uint64_t differences = 0;
    for (const auto& [offset, mask, bits] : words_) {
      differences |= (load<uint64_t>(message.data() + offset) & mask) ^ bits;
    }
    return differences == 0;
  }
  /// Where the needed fields are, with their tags.
  const std::vector<Stretch>& needed() const { return needed_; }

 private:
  struct Word {
    size_t offset;
    uint64_t mask;
    uint64_t bits;
  };

  size_t size_ = 0;
  std::vector<Word> words_;
  std::vector<Stretch> needed_;
};

}  // namespace tailrace::decode::protobuf
