#include "views/pieces.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <bit>
#include <queue>
#include <utility>

#include "base/errors.h"

namespace tailrace::views {
namespace {

const store::Topic& read_topic(cache::Scope& scope, const RowSource& source, size_t index,
                               TimeRange times) {
  return scope.topic(source.store, {source.topics[index], "", source.timeline, times});
}

/// The time with the most trailing zeros, of those after `times.min` and up to `times.max`.
Time roundest(TimeRange times) {
  if (times.min < 0 && times.max >= 0) return 0;
  const auto last = static_cast<uint64_t>(times.max);
  return static_cast<Time>(last & ~(std::bit_floor(static_cast<uint64_t>(times.min) ^ last) - 1));
}

}  // namespace

std::string RowSource::spell() const {
  std::string text = cache::spell(store, timeline, topics.size());
  for (const std::string& topic : topics) text += cache::spell(topic);
  return text;
}

Result<std::optional<Halves>> halve(cache::Scope& scope, const RowSource& source, TimeRange times,
                                    size_t most_rows) {
  TimeRange occupied;
  uint64_t rows = 0;
  std::vector<const store::Chunk*> straddling;
  for (size_t topic = 0; topic < source.topics.size(); ++topic) {
    const auto& chunks = read_topic(scope, source, topic, times).on(source.timeline).chunks;
    if (chunks.bounds().overlaps(times)) occupied.include(chunks.bounds().intersect(times));
    chunks.visit_overlapping(times, [&](const auto& entry) {
      if (times.contains(entry.bounds)) {
        rows += entry.value->info().row_count;
      } else {
        straddling.push_back(entry.value.get());
      }
      return rows <= most_rows;
    });
  }
  if (occupied.min >= occupied.max) return std::optional<Halves>();
  // These may have to be read, so they are counted only if the others leave it open.
  for (const store::Chunk* chunk : straddling) {
    if (rows > most_rows) break;
    TR_TRY(scope.check_running());
    TR_ASSIGN(const auto order, chunk->order(source.timeline));
    const auto [begin, end] = order->within(times);
    rows += end - begin;
  }
  if (rows <= most_rows) return std::optional<Halves>();
  const Time cut = roundest(occupied);
  return std::optional(Halves{{times.min, cut - 1}, {cut, times.max}});
}

bool starts_at_hand(cache::Scope& scope, const RowSource& source, TimeRange times) {
  bool at_hand = true;
  for (size_t topic = 0; topic < source.topics.size(); ++topic) {
    const auto& chunks = read_topic(scope, source, topic, times).on(source.timeline).chunks;
    chunks.visit_overlapping(times, [&](const auto& entry) {
      at_hand &= entry.value->is_at_hand();
      return false;
    });
  }
  return at_hand;
}

bool Run::writes(size_t place, std::string_view field) const {
  const store::FieldNames* written = order->written(place);
  return written == nullptr || store::has_field(*written, field);
}

Result<std::vector<Run>> find_runs(cache::Scope& scope, const RowSource& source, TimeRange times) {
  std::vector<Run> runs;
  for (size_t index = 0; index < source.topics.size(); ++index) {
    const store::Topic& topic = read_topic(scope, source, index, times);
    for (const store::ChunkPtr& chunk : topic.on(source.timeline).chunks.overlapping(times)) {
      TR_TRY(scope.check_running());
      TR_ASSIGN(auto order, chunk->order(source.timeline));
      const store::TimeOrder::Places places = order->within(times);
      if (!places.empty())
        runs.push_back({index, &topic.statics, chunk.get(), std::move(order), places});
    }
  }
  return runs;
}

std::vector<Stretch> interleave(const std::vector<Run>& runs) {
  struct Head {
    store::Rank rank;
    size_t run = 0;
    size_t place = 0;

    auto operator<=>(const Head&) const = default;
  };
  const auto head_at = [&](size_t run, size_t place) {
    return Head{runs[run].order->rank(place), run, place};
  };
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (size_t run = 0; run < runs.size(); ++run) heads.push(head_at(run, runs[run].places.begin));

  std::vector<Stretch> stretches;
  while (!heads.empty()) {
    const Head first = heads.top();
    heads.pop();
    const Run& run = runs[first.run];
    const auto leads = [&](size_t place) {
      return heads.empty() || run.order->times()[place] < heads.top().rank.time ||
             head_at(first.run, place) < heads.top();
    };
    size_t end = leads(run.places.end - 1) ? run.places.end : first.place + 1;
    while (end < run.places.end && leads(end)) ++end;
    stretches.push_back({first.run, {first.place, end}});
    if (end < run.places.end) heads.push(head_at(first.run, end));
  }
  return stretches;
}

Result<FieldValues> FieldValues::of(const store::Statics& statics, const store::Chunk& chunk,
                                    size_t rows, std::string_view field) {
  FieldValues values;
  if (field.empty()) return values;
  const store::Chunk* owner = statics.owner(field);
  values.is_static_ = owner != nullptr;
  TR_ASSIGN(values.column_, (owner ? *owner : chunk).column(field));
  if (values.column_ && std::cmp_not_equal(values.column_->length, owner ? 1 : rows))
    return store::file_changed();
  return values;
}

Status check_kind(cache::Scope& scope, cache::StoreId store, const std::string& topic,
                  bool (*suits)(const Fields&), std::string_view kind, std::string_view lacking) {
  if (!scope.has_topic(store, topic)) return not_found("there is no topic ", printable(topic));
  Status failure;
  for (const auto& channel : scope.topic(store, {topic, "", log_time_timeline, {}}).channels) {
    const Result<std::optional<Fields>> fields = channel->fields();
    if (!fields.ok()) {
      failure = unsupported(printable(topic), " cannot be decoded: ", fields.status().message());
    } else if (!*fields || suits(**fields)) {
      return {};
    } else {
      failure = unsupported(printable(topic), " is not ", kind, ": it has no ", lacking);
    }
  }
  return failure;
}

}  // namespace tailrace::views
