#include "store/statics.h"

#include <algorithm>
#include <ranges>

namespace tailrace::store {
namespace {

const ChunkInfo::StaticRow& row_of(const ChunkPtr& chunk) {
  return chunk->info().static_row.value();  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace

std::vector<ChunkPtr> Statics::insert(ChunkPtr chunk) {
  const auto id_of = [](const ChunkPtr& other) { return row_of(other).id; };
  // Before any row with the same id, so that the one that was there first stays.
  const auto place = std::ranges::lower_bound(chunks_, id_of(chunk), {}, id_of);
  chunks_.insert(place, std::move(chunk));

  const auto last_whole =
      std::ranges::find_if(chunks_.rbegin(), chunks_.rend(),
                           [](const ChunkPtr& other) { return !row_of(other).written; });
  std::vector<ChunkPtr> serving;
  std::vector<ChunkPtr> replaced;
  for (const ChunkPtr& candidate : chunks_) {
    const auto& written = row_of(candidate).written;
    const auto is_served = [&](const std::string& field) {
      return owner(field) == candidate.get();
    };
    const bool serves =
        written ? std::ranges::any_of(*written, is_served) : candidate == *last_whole;
    (serves ? serving : replaced).push_back(candidate);
  }
  chunks_ = std::move(serving);
  return replaced;
}

bool Statics::hide_everything() const {
  return !chunks_.empty() && !row_of(chunks_.front()).written;
}

const Chunk* Statics::owner(std::string_view field) const {
  for (const ChunkPtr& chunk : std::views::reverse(chunks_)) {
    const auto& written = row_of(chunk).written;
    if (!written || std::ranges::count(*written, field) > 0) return chunk.get();
  }
  return nullptr;
}

}  // namespace tailrace::store
