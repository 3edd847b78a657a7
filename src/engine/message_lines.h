#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/json_writer.h"
#include "store/chunk.h"

namespace tailrace::engine {

/// Spells the messages of one chunk as `cat` prints them.
class MessageLines {
 public:
  static Result<MessageLines> open(store::ChunkPtr chunk);

  std::span<const store::Row> rows() const { return rows_->rows(); }
  void append_line(std::string& out, size_t row) const;

  /// Only the fields that the row writes, as an object.
  void write_fields(JsonWriter& json, size_t row) const;

 private:
  store::ChunkPtr chunk_;
  std::shared_ptr<const store::Rows> rows_;
  Fields fields_;
  store::Decoded decoded_;
};

}  // namespace tailrace::engine
