#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "columns/column.h"

namespace tailrace::decode {

/// Fills a column. Unlike Arrow's builders it can take rows back, so a message is checked and
/// decoded in one pass; and a value costs one copy, since lengths and validity are worked out
/// later.
///
/// A row is added
/// - to numbers, by putting one in values(); to bools, by putting a byte there;
/// - to utf8 or binary, by putting its bytes in values() and calling close_bytes();
/// - to a list, by adding rows to items() and calling close_list();
/// - to a struct, by adding a row to each member and calling close_struct(), which only a struct
///   with no members needs.
class Builder {
 public:
  /// Makes room for `rows` rows at once.
  Builder(ColumnType type, size_t rows);

  Buffer& values() { return values_; }
  Builder& items() { return children_[0]; }
  Builder& member(size_t index) { return children_[index]; }

  /// Puts `text` in values(), with U+FFFD for each byte that is not valid UTF-8.
  void put_text(std::string_view text);

  void close_bytes() { offsets_.put(static_cast<uint32_t>(values_.size())); }
  void close_list() { offsets_.put(static_cast<uint32_t>(items().length())); }
  void close_struct() {
    if (children_.empty()) values_.put(uint8_t{0});
  }
  void add_null();

  size_t length() const {
    if (layout_ == Layout::fixed) return values_.size() >> width_log2_;
    if (layout_ == Layout::members) return children_[0].length();
    return offsets_.size() / sizeof(uint32_t) - 1;
  }
  /// Keeps the first `rows` rows, and nothing of a row that was begun but not closed.
  void truncate(size_t rows);

  size_t byte_size() const;
  /// byte_size() must be at most max_decoded_size.
  Column finish() &&;

 private:
  /// Nulls and structs with no members are `fixed`, with a byte a row to count them.
  enum class Layout { fixed, bytes, list, members };

  ColumnType type_;
  Layout layout_ = Layout::fixed;
  int width_log2_ = 0;
  Buffer values_;
  Buffer offsets_;
  Buffer validity_;  ///< Arrow's bitmap, but only as far as the last null.
  std::vector<Builder> children_;
};

}  // namespace tailrace::decode
