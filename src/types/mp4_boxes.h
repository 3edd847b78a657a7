#pragma once

#include <algorithm>
#include <initializer_list>
#include <ranges>
#include <vector>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/utf8.h"

// The framing of ISO base media files: a tree of boxes, whose fields are big-endian.

namespace tailrace::mp4 {

struct Box {
  std::string_view type;
  Bytes body;
  size_t header_size = 0;  ///< Of what lies before the body.
};
using BoxList = std::vector<Box>;

/// Reads a box's fields in turn. Past its end, it gives zeros, and status() is an error.
class BoxReader {
 public:
  explicit BoxReader(const Box& box) : type_(box.type), rest_(box.body) {}

  Bytes take(uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }
  uint8_t u8() { return static_cast<uint8_t>(number(1)); }
  uint16_t u16() { return static_cast<uint16_t>(number(2)); }
  uint32_t u32() { return static_cast<uint32_t>(number(4)); }
  uint64_t u64() { return number(8); }

  /// Reads the version and flags that start a "full box", and returns the flags.
  uint32_t start() {
    version_ = number(1);
    return static_cast<uint32_t>(number(3));
  }
  /// Times are twice as wide in version 1.
  uint64_t time() { return version_ == 1 ? u64() : u32(); }
  int64_t signed_time() {
    return version_ == 1 ? static_cast<int64_t>(u64()) : static_cast<int32_t>(u32());
  }

  size_t remaining() const { return rest_.size(); }
  bool ok() const { return ok_; }
  Status status() const {
    return ok_ ? Status() : damaged("the ", printable(type_), " box is cut short");
  }

 private:
  uint64_t number(size_t size) {
    uint64_t value = 0;
    for (const std::byte byte : take(size)) value = value << 8 | static_cast<uint64_t>(byte);
    return value;
  }

  std::string_view type_;
  Bytes rest_;
  uint64_t version_ = 0;
  bool ok_ = true;
};

inline Result<BoxList> split_boxes(Bytes bytes) {
  constexpr uint64_t reaches_the_end = 0;
  constexpr uint64_t size_follows = 1;
  constexpr size_t least_header = 8;

  BoxList boxes;
  BoxReader reader({"last", bytes});
  // QuickTime may end a list with four zeros.
  while (reader.remaining() >= least_header) {
    const size_t available = reader.remaining();
    uint64_t size = reader.u32();
    const std::string_view type = to_text(reader.take(4));
    if (size == reaches_the_end) {
      size = available;
    } else if (size == size_follows) {
      size = reader.u64();
    }
    const size_t header = available - reader.remaining();
    if (size < header || size > available) {
      return damaged("the ", printable(valid_utf8(type)), " box claims ", size, " bytes, of ",
                     available, " that are left");
    }
    boxes.push_back({type, reader.take(size - header), header});
  }
  return boxes;
}

/// The first box of this type, or null.
inline const Box* find_box(const BoxList& boxes, std::string_view type) {
  const auto box = std::ranges::find(boxes, type, &Box::type);
  return box == boxes.end() ? nullptr : &*box;
}

inline auto boxes_of(const BoxList& boxes, std::string_view type) {
  return boxes | std::views::filter([type](const Box& box) { return box.type == type; });
}

inline Result<Box> require_box(const BoxList& boxes, std::string_view type) {
  if (const Box* box = find_box(boxes, type)) return *box;
  return damaged("there is no ", type, " box");
}

/// The children of the box that `path` leads to.
inline Result<BoxList> open_box(BoxList boxes, std::initializer_list<std::string_view> path) {
  for (const std::string_view type : path) {
    TR_ASSIGN(const Box box, require_box(boxes, type));
    TR_ASSIGN(boxes, split_boxes(box.body));
  }
  return boxes;
}

}  // namespace tailrace::mp4
