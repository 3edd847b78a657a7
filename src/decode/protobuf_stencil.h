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

  /// Where a singular field's value is, without its tag and length.
  struct Place {
    uint32_t node_id = 0;
    wire::Type type = wire::Type::bytes;
    Stretch value;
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

  // Each needed field of the root is in one of these two.

  /// Of the fields that are singular all the way down, and of all inside them.
  const std::vector<Place>& places() const { return places_; }
  /// The other fields, with their tags.
  const std::vector<Stretch>& to_scan() const { return to_scan_; }

 private:
  struct Word {
    size_t offset;
    uint64_t mask;
    uint64_t bits;
  };

  size_t size_ = 0;
  std::vector<Word> words_;
  std::vector<Place> places_;
  std::vector<Stretch> to_scan_;
};

}  // namespace tailrace::decode::protobuf
