#include "store/statics.h"

#include <algorithm>
#include <ranges>

#include "base/field_cover.h"

namespace tailrace::store {
namespace {

const ChunkInfo::StaticRow& row_of(const ChunkPtr& chunk) { return *chunk->info().static_row; }

}  // namespace

std::vector<ChunkPtr> Statics::insert(ChunkPtr chunk) {
  const uint64_t key = row_of(chunk).key;
  const auto id_of = [](const ChunkPtr& other) { return row_of(other).id; };
  // Before any row with the same id, so that the one that was there first stays.
  const auto place = std::ranges::lower_bound(chunks_, id_of(chunk), {}, id_of);
  chunks_.insert(place, std::move(chunk));

  FieldCover newer;
  std::vector<ChunkPtr> replaced;
  for (ChunkPtr& candidate : std::views::reverse(chunks_)) {
    if (row_of(candidate).key != key || newer.add_older(candidate->info().written.get())) continue;
    replaced.push_back(std::exchange(candidate, nullptr));
  }
  std::erase(chunks_, nullptr);
  std::ranges::reverse(replaced);
  return replaced;
}

bool Statics::hide_everything() const {
  return std::ranges::any_of(chunks_, [](const ChunkPtr& chunk) { return !chunk->info().written; });
}

bool Statics::hide(const FieldNames* fields) const {
  if (fields == nullptr || chunks_.empty()) return hide_everything();
  return std::ranges::all_of(*fields, [this](const std::string& field) { return owner(field); });
}

const Chunk* Statics::owner(std::string_view field) const {
  for (const ChunkPtr& chunk : std::views::reverse(chunks_)) {
    if (chunk->may_write(field)) return chunk.get();
  }
  return nullptr;
}

bool Statics::shows(const Chunk& chunk, std::string_view field) const {
  const auto& own = chunk.info().static_row;
  for (const ChunkPtr& other : std::views::reverse(chunks_)) {
    if ((!own || row_of(other).key == own->key) && other->may_write(field))
      return other.get() == &chunk;
  }
  return true;
}

}  // namespace tailrace::store
