#include "store/latest_at.h"

#include <arrow/type.h>

#include <algorithm>
#include <ranges>

namespace tailrace::store {
namespace {

struct Hit {
  std::optional<Rank> rank;  ///< Nothing for a static row.
  std::shared_ptr<const Rows> rows;
  size_t index = 0;

  const Row& row() const { return rows->rows()[index]; }
};

/// Finds the top-ranked whole row, and for each field the top-ranked partial row that writes it.
class Search {
 public:
  Search(std::string_view timeline, Time at, const Clears::Floor& floor)
      : timeline_(timeline), at_(at), floor_(floor.temporal), lowest_id_(floor.all) {}

  /// Whether a row at `time` or before could still change the answer.
  bool is_open_at(Time time) const { return !floor_ || time >= floor_->time; }

  Status visit(const Chunk& chunk) {
    if (!is_open_at(chunk.bounds(timeline_).max)) return {};
    TR_ASSIGN(const auto order, chunk.order(timeline_));
    const auto entries = order->within({floor_ ? floor_->time : min_time, at_});
    if (entries.empty()) return {};
    TR_ASSIGN(const auto rows, chunk.load(Keep::yes));
    for (const TimeOrder::Entry& entry : std::views::reverse(entries)) {
      if (entry.row >= rows->rows().size()) return damaged("a file changed while it was open");
      const Row& row = rows->rows()[entry.row];
      const Rank rank{entry.time, row.id};
      if (rank <= floor_) break;
      if (row.id < lowest_id_) continue;
      if (row.written == nullptr) {
        floor_ = rank;
        whole_ = {rank, rows, entry.row};
        break;
      }
      for (const std::string& field : *row.written) {
        Hit& best = partial_[field];
        if (best.rank < rank) best = {rank, rows, entry.row};
      }
    }
    return {};
  }

  /// By ascending rank, without those whose every field is static.
  std::vector<Hit> hits(const Statics& statics) const {
    std::map<std::optional<Rank>, Hit> distinct;
    if (whole_.rows) distinct[whole_.rank] = whole_;
    for (const auto& [field, hit] : partial_) {
      if (hit.rank > floor_ && !statics.owner(field)) distinct[hit.rank] = hit;
    }
    const auto values = std::views::values(distinct);
    return {values.begin(), values.end()};
  }

 private:
  std::string_view timeline_;
  Time at_;
  std::optional<Rank> floor_;  ///< A clear, or the best whole row: nothing below it shows.
  std::optional<RowId> lowest_id_;
  Hit whole_;
  std::map<std::string, Hit> partial_;
};

void set(Latest& latest, const std::string& field, Column column) {
  const auto known = std::ranges::find(latest.values, field, &Latest::Value::field);
  if (known == latest.values.end()) {
    latest.values.push_back({field, std::move(column)});
  } else {
    known->column = std::move(column);
  }
}

/// Lays the row's fields over those of the rows that rank below it.
Status overlay(Latest& latest, const Hit& hit, const Statics& statics) {
  TR_ASSIGN(const DecodedRow decoded, hit.rows->decode_row(hit.index));
  if (decoded.failure)
    latest.undecoded = {*decoded.failure, std::string(to_text(hit.row().payload))};
  if (hit.rank) latest.time = hit.rank->time;
  const auto write = [&](const std::string& field) {
    // Also where a clear hides the static row, since the temporal data may be gone.
    if (hit.rank && statics.owner(field)) return;
    const std::optional<int> index = find_field(decoded.fields, field);
    set(latest, field, index ? decoded.columns[*index] : nullptr);
  };
  if (hit.row().written) {
    std::ranges::for_each(*hit.row().written, write);
  } else {
    for (const auto& field : decoded.fields) write(field->name());
  }
  return {};
}

/// A whole row writes the fields of the topic's other schemas too, as nulls.
void add_absent_fields(Latest& latest, const Candidates& candidates) {
  for (const auto& channel : candidates.channels) {
    const auto fields = channel->fields();
    if (!fields.ok()) continue;
    for (const auto& field : fields->value_or(Fields())) {
      if (std::ranges::count(latest.values, field->name(), &Latest::Value::field) == 0) {
        latest.values.push_back({field->name(), nullptr});
      }
    }
  }
}

Result<std::optional<Latest>> assemble(std::vector<Hit> hits, const Candidates& candidates) {
  for (const ChunkPtr& chunk : candidates.statics.chunks()) {
    TR_ASSIGN(const auto rows, chunk->load(Keep::yes));
    if (!rows->rows().empty() && rows->rows()[0].id >= candidates.floor.all) {
      hits.push_back({std::nullopt, rows, 0});
    }
  }
  if (hits.empty()) return std::nullopt;
  Latest latest;
  for (const Hit& hit : hits) TR_TRY(overlay(latest, hit, candidates.statics));
  if (hits.front().row().written == nullptr && candidates.channels.size() > 1) {
    add_absent_fields(latest, candidates);
  }
  return latest;
}

}  // namespace

Result<std::optional<Latest>> latest_at(const Store& store, std::string_view topic,
                                        std::string_view timeline, Time at) {
  // The last chunk or two nearly always hold the answer. Looking further starts again, so that the
  // answer comes from one moment of the store.
  for (size_t count = 4;; count *= 16) {
    const Candidates candidates = store.candidates(topic, timeline, at, count);
    Search search(timeline, at, candidates.floor);
    for (const ChunkPtr& chunk : candidates.recent.chunks) TR_TRY(search.visit(*chunk));
    const std::optional<Time> reach = candidates.recent.others_reach;
    if (!reach || !search.is_open_at(*reach)) {
      return assemble(search.hits(candidates.statics), candidates);
    }
  }
}

}  // namespace tailrace::store
