#include "decode/builder.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "base/utf8.h"
#include "columns/buffer.h"

namespace tailrace::decode {
namespace {

/// A wide type must not claim much memory before its rows have shown that they need it.
constexpr size_t max_reserved_rows = 8192;

void reserve(Buffer& empty, size_t size) {
  empty.extend(size);
  empty.clear();
}

void extend_bitmap(Buffer& bitmap, size_t bits, std::byte fill) {
  std::ranges::fill(bitmap.extend((bits + 7) / 8 - bitmap.size()), fill);
}

Buffer pack_bits(Bytes flags) {
  Buffer bitmap;
  extend_bitmap(bitmap, flags.size(), std::byte{0});
  for (size_t i = 0; i < flags.size(); ++i) {
    bitmap.data()[i / 8] |= static_cast<std::byte>(flags[i] != std::byte{0}) << i % 8;
  }
  return bitmap;
}

int64_t count_zeros(Bytes bitmap) {
  int64_t zeros = 0;
  for (const std::byte bits : bitmap) zeros += std::popcount(static_cast<uint8_t>(~bits));
  return zeros;
}

}  // namespace

Builder::Builder(ColumnType type, size_t rows) : type_(std::move(type)) {
  rows = std::min(rows, max_reserved_rows);
  const arrow::Type::type id = type_->id();
  if (id == arrow::Type::STRING || id == arrow::Type::BINARY || id == arrow::Type::LIST) {
    layout_ = id == arrow::Type::LIST ? Layout::list : Layout::bytes;
    reserve(offsets_, (rows + 1) * sizeof(uint32_t));
    offsets_.put(uint32_t{0});
  } else if (type_->num_fields() > 0) {
    layout_ = Layout::members;
  } else {
    width_log2_ = std::countr_zero(static_cast<unsigned>(std::max(type_->byte_width(), 1)));
    reserve(values_, rows << width_log2_);
  }
  children_.reserve(type_->num_fields());
  for (const auto& field : type_->fields()) {
    children_.emplace_back(field->type(), layout_ == Layout::members ? rows : 0);
  }
}

void Builder::put_text(std::string_view text) {
  if (is_utf8(text)) {
    values_.append(to_bytes(text));
  } else {
    values_.append(to_bytes(valid_utf8(text)));
  }
}

void Builder::add_null() {
  const size_t row = length();
  extend_bitmap(validity_, row + 1, std::byte{0xFF});
  validity_.data()[row / 8] &= ~(std::byte{1} << row % 8);
  switch (layout_) {
    case Layout::fixed: std::ranges::fill(values_.extend(1U << width_log2_), std::byte{0}); break;
    case Layout::bytes: close_bytes(); break;
    case Layout::list: close_list(); break;
    case Layout::members:
      for (Builder& child : children_) child.add_null();
  }
}

void Builder::truncate(size_t rows) {
  if (validity_.size() > rows / 8) {
    validity_.truncate(rows / 8 + 1);
    validity_.data()[rows / 8] |= std::byte{0xFF} << rows % 8;
    validity_.truncate((rows + 7) / 8);
  }
  if (layout_ == Layout::fixed) {
    values_.truncate(rows << width_log2_);
  } else if (layout_ == Layout::members) {
    for (Builder& child : children_) child.truncate(rows);
  } else {
    offsets_.truncate((rows + 1) * sizeof(uint32_t));
    const auto end = load<uint32_t>(offsets_.data() + rows * sizeof(uint32_t));
    if (layout_ == Layout::list) {
      items().truncate(end);
    } else {
      values_.truncate(end);
    }
  }
}

size_t Builder::byte_size() const {
  size_t size = values_.size() + offsets_.size() + validity_.size();
  for (const Builder& child : children_) size += child.byte_size();
  return size;
}

Column Builder::finish() && {
  const auto rows = static_cast<int64_t>(length());
  const arrow::Type::type id = type_->id();
  if (id == arrow::Type::NA) return arrow::ArrayData::Make(type_, rows, {nullptr}, rows);

  arrow::BufferVector buffers(1);
  const int64_t nulls = count_zeros(validity_.bytes());
  if (nulls > 0) {
    extend_bitmap(validity_, rows, std::byte{0xFF});
    buffers[0] = columns::to_arrow(std::move(validity_));
  }
  if (!offsets_.empty()) buffers.push_back(columns::to_arrow(std::move(offsets_)));
  if (id == arrow::Type::BOOL) values_ = pack_bits(values_.bytes());
  if (id != arrow::Type::LIST && id != arrow::Type::STRUCT) {
    buffers.push_back(columns::to_arrow(std::move(values_)));
  }

  std::vector<Column> children;
  children.reserve(children_.size());
  for (Builder& child : children_) children.push_back(std::move(child).finish());
  return arrow::ArrayData::Make(type_, rows, std::move(buffers), std::move(children), nulls);
}

}  // namespace tailrace::decode
