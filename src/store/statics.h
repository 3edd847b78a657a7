#pragma once

#include <vector>

#include "store/chunk.h"

namespace tailrace::store {

/// One topic's static rows: only those that are still the newest of their key to write some field.
class Statics {
 public:
  /// Returns the chunks that no longer serve, which may include this one.
  std::vector<ChunkPtr> insert(ChunkPtr chunk);

  /// Whether it was there.
  bool erase(const ChunkPtr& chunk) { return std::erase(chunks_, chunk) > 0; }

  /// By ascending row id.
  const std::vector<ChunkPtr>& chunks() const { return chunks_; }

  /// Whether a whole row is among them, which writes every field.
  bool hide_everything() const;
  /// Whether they write all of these fields. Null stands for every field.
  bool hide(const FieldNames* fields) const;
  /// The static chunk that has the field's value, or null if its temporal data shows.
  const Chunk* owner(std::string_view field) const;
  /// Whether a chunk of this topic, static or not, shows its own values of the field.
  bool shows(const Chunk& chunk, std::string_view field) const;

 private:
  std::vector<ChunkPtr> chunks_;
};

}  // namespace tailrace::store
