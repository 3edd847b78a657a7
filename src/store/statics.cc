#include "store/statics.h"

#include <algorithm>
#include <ranges>

#include "base/field_cover.h"

namespace tailrace::store {
namespace {

const ChunkInfo::StaticRow& row_of(const ChunkPtr& chunk) {
  return chunk->info().static_row.value();  // NOLINT(bugprone-unchecked-optional-access)
}

bool writes(const ChunkPtr& chunk, std::string_view field) {
  const auto& written = row_of(chunk).written;
  return !written || std::ranges::count(*written, field) > 0;
}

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
    const ChunkInfo::StaticRow& row = row_of(candidate);
    if (row.key != key || newer.add_older(row.written ? &*row.written : nullptr)) continue;
    replaced.push_back(std::exchange(candidate, nullptr));
  }
  std::erase(chunks_, nullptr);
  std::ranges::reverse(replaced);
  return replaced;
}

bool Statics::hide_everything() const {
  return std::ranges::any_of(chunks_, [](const ChunkPtr& chunk) { return !row_of(chunk).written; });
}

const Chunk* Statics::owner(std::string_view field) const {
  for (const ChunkPtr& chunk : std::views::reverse(chunks_)) {
    if (writes(chunk, field)) return chunk.get();
  }
  return nullptr;
}

bool Statics::shows(const Chunk& chunk, std::string_view field) const {
  const auto& own = chunk.info().static_row;
  for (const ChunkPtr& other : std::views::reverse(chunks_)) {
    if ((!own || row_of(other).key == own->key) && writes(other, field))
      return other.get() == &chunk;
  }
  return true;
}

}  // namespace tailrace::store
