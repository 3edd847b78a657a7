#include "store/latest_at.h"

#include <arrow/type.h>

#include <algorithm>

#include "store/derived.h"
#include "store/learned_bounds.h"

namespace tailrace::store {
namespace {

using Hit = LatestRows::Hit;

bool is_wanted(const LatestQuery& query, std::string_view field) {
  return query.fields.empty() || std::ranges::find(query.fields, field) != query.fields.end();
}

/// Finds the top-ranked whole row, and for each field the top-ranked partial row that writes it.
class Search {
 public:
  Search(const Topic& topic, const LatestQuery& query, const Clears::Floor& floor)
      : topic_(topic), query_(query), lowest_id_(floor.all) {
    if (floor.temporal) raise_floor(*floor.temporal);
  }

  Status run() {
    Status status;
    topic_.on(query_.timeline)
        .chunks.visit_backwards(query_.at, floor_time_, [&](const auto& entry) {
          if (entry.bounds == TimeRange::all() && !LearnedBounds::of(*entry.value, query_.timeline)
                                                       .overlaps({floor_time_, query_.at})) {
            return true;
          }
          const Result<std::shared_ptr<const TimeOrder>> order =
              entry.value->order(query_.timeline);
          if (order.ok()) {
            visit(*entry.value, **order);
          } else {
            status = order.status();
          }
          return order.ok();
        });
    return status;
  }

  /// Nothing that ranks below it shows.
  const std::optional<Rank>& floor() const { return floor_; }

  /// By ascending rank.
  std::vector<Hit> hits() const {
    std::vector<Hit> found;
    const auto shows = [this](const Hit& hit) { return hit.chunk && hit.rank >= floor_; };
    if (shows(whole_)) found.push_back(whole_);
    if (partial_.empty()) return found;
    for (const auto& [field, hit] : partial_) {
      if (shows(hit)) found.push_back(hit);
    }
    std::ranges::sort(found, {}, &Hit::rank);
    found.erase(std::ranges::unique(found, {}, &Hit::rank).begin(), found.end());
    return found;
  }

 private:
  void visit(const Chunk& chunk, const TimeOrder& order) {
    for (size_t place = order.count_until(query_.at); place-- > 0;) {
      const Rank rank = order.rank(place);
      if (rank <= floor_) return;
      if (rank.id < lowest_id_) continue;
      const Hit hit{&chunk, order.row(place), rank};
      const FieldNames* written = order.written(place);
      if (written == nullptr) {
        whole_ = hit;
        raise_floor(rank);
        return;
      }
      take_partial(hit, *written);
    }
  }

  void take_partial(const Hit& hit, const FieldNames& written) {
    bool is_news = false;
    for (const std::string& field : written) {
      if (!is_wanted(query_, field) || topic_.statics.owner(field)) continue;
      if (Hit& best = partial_[field]; best.rank < hit.rank) {
        best = hit;
        is_news = true;
      }
    }
    if (is_news) close_if_complete();
  }

  /// Once every field has a row, nothing below the lowest of those matters.
  void close_if_complete() {
    if (query_.fields.empty() && !topic_.written) return;
    std::optional<Rank> lowest;
    for (const std::string& field : query_.fields.empty() ? *topic_.written : query_.fields) {
      if (topic_.statics.owner(field)) continue;
      const auto found = partial_.find(field);
      if (found == partial_.end()) return;
      if (!lowest || found->second.rank < lowest) lowest = found->second.rank;
    }
    if (lowest && lowest > floor_) raise_floor(*lowest);
  }

  void raise_floor(const Rank& rank) {
    floor_ = rank;
    floor_time_ = rank.time;
  }

  const Topic& topic_;
  const LatestQuery& query_;
  const std::optional<RowId> lowest_id_;
  std::optional<Rank> floor_;
  Time floor_time_ = min_time;
  Hit whole_;
  std::map<std::string, Hit> partial_;
};

bool is_all_static(const Statics& statics, const LatestQuery& query) {
  if (query.fields.empty()) return statics.hide_everything();
  return std::ranges::all_of(query.fields, [&](const auto& field) { return statics.owner(field); });
}

/// Lays the row's fields over those of the rows that rank below it.
Status overlay(Latest& latest, const Hit& hit, const Statics& statics, const LatestQuery& query) {
  TR_ASSIGN(const auto rows, hit.chunk->load(Keep::yes));
  if (hit.row >= rows->rows().size()) return file_changed();
  const Row& row = rows->rows()[hit.row];
  TR_ASSIGN(const DecodedRow decoded, decode_row(*hit.chunk, *rows, hit.row));
  if (decoded.failure) latest.undecoded = {*decoded.failure, std::string(to_text(row.payload))};
  if (hit.rank) latest.time = hit.rank->time;
  latest.channel = hit.chunk->info().channel;
  const auto write = [&](const std::string& field) {
    // Also where a clear hides the static row, since the temporal data may be gone.
    if (!is_wanted(query, field) || (hit.rank && statics.owner(field))) return;
    const std::optional<int> index = find_field(decoded.fields, field);
    auto known = std::ranges::find(latest.values, field, &Latest::Value::field);
    if (known == latest.values.end()) known = latest.values.insert(known, {field});
    known->column = index ? decoded.columns[*index] : nullptr;
  };
  if (row.written) {
    std::ranges::for_each(*row.written, write);
    return {};
  }
  for (Latest::Value& value : latest.values) value.column = nullptr;
  for (const auto& field : decoded.fields) write(field->name());
  return {};
}

/// A whole row writes the fields of the topic's other schemas too, as nulls.
Status add_absent_fields(Latest& latest, const Hit& lowest, const Topic& topic,
                         const LatestQuery& query) {
  TR_ASSIGN(const auto rows, lowest.chunk->load(Keep::yes));
  if (rows->rows()[lowest.row].written != nullptr) return {};
  for (const auto& channel : topic.channels) {
    const auto fields = channel->fields();
    if (!fields.ok()) continue;
    for (const auto& field : fields->value_or(Fields())) {
      if (is_wanted(query, field->name()) &&
          std::ranges::count(latest.values, field->name(), &Latest::Value::field) == 0) {
        latest.values.push_back({field->name(), nullptr});
      }
    }
  }
  return {};
}

}  // namespace

Result<LatestRows> find_latest(const Snapshot& snapshot, const LatestQuery& query) {
  const Topic& topic = snapshot.topic(query.topic);
  const Clears::Floor cleared = snapshot.clears->floor(query.topic, query.timeline, query.at);
  LatestRows rows;
  if (!is_all_static(topic.statics, query)) {
    Search search(topic, query, cleared);
    TR_TRY(search.run());
    rows.hits = search.hits();
    const std::optional<Rank>& floor = search.floor();
    // Among partial rows alone, a late one of any age may bring a field that none has written yet.
    const std::optional<Rank>& lowest =
        query.fields.empty() && topic.written ? cleared.temporal : floor;
    rows.span = {lowest ? lowest->time : min_time, query.at};
    const std::optional<Rank>& top = rows.hits.empty() ? cleared.temporal : rows.hits.back().rank;
    if (top) rows.same_from = top->time;
    for (const Gap& gap : snapshot.gaps(query.topic, query.timeline)) {
      if (gap.hides(query.at, floor)) return gone(query.topic, query.timeline, gap);
      if (gap.reaches(query.at, floor))
        rows.same_from = std::max(rows.same_from, gap.bridged_from.value_or(query.at));
    }
  }
  for (const ChunkPtr& chunk : topic.statics.chunks()) {
    const auto may_write = [&](const std::string& field) { return chunk->may_write(field); };
    if (chunk->info().static_row->id >= cleared.all &&
        (query.fields.empty() || std::ranges::any_of(query.fields, may_write))) {
      rows.hits.push_back({chunk.get()});
    }
  }
  return rows;
}

columns::Cell Latest::operator[](std::string_view field) const {
  const auto found = std::ranges::find(values, field, &Value::field);
  return found != values.end() && found->column ? columns::Cell(*found->column, 0)
                                                : columns::Cell();
}

Result<std::optional<Latest>> decode_latest(const Snapshot& snapshot, const LatestQuery& query,
                                            const LatestRows& rows) {
  if (rows.hits.empty()) return std::nullopt;
  const Topic& topic = snapshot.topic(query.topic);
  Latest latest;
  for (const Hit& hit : rows.hits) TR_TRY(overlay(latest, hit, topic.statics, query));
  if (topic.channels.size() > 1) TR_TRY(add_absent_fields(latest, rows.hits.front(), topic, query));
  return latest;
}

Result<std::optional<Latest>> latest_at(const Snapshot& snapshot, const LatestQuery& query) {
  TR_ASSIGN(const LatestRows rows, find_latest(snapshot, query));
  return decode_latest(snapshot, query, rows);
}

}  // namespace tailrace::store
