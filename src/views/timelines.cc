#include "views/timelines.h"

#include <algorithm>

#include "store/topic_schema.h"

namespace tailrace::views {
namespace {

/// Topics lag by different amounts, so all that logged this near the end have a say in `now`.
constexpr Time recent = nanos_per_second;

struct TopicEnds {
  TimeRange times;
  Time last_logged = min_time;
  std::optional<Time> now;

  size_t bytes() const { return sizeof *this; }
};

Status include_chunk(TopicEnds& ends, const store::Chunk& chunk, const std::string& timeline) {
  if (chunk.bounds(timeline).empty()) return {};
  TR_ASSIGN(const auto order, chunk.order(timeline));
  TR_ASSIGN(const auto by_log_time, chunk.order(log_time_timeline));
  std::vector<Time> logged(order->chunk_rows());
  for (size_t place = 0; place < by_log_time->times().size(); ++place)
    logged[by_log_time->row(place)] = by_log_time->times()[place];

  const bool skips_zero = timeline == header_stamp_timeline;
  for (size_t place = 0; place < order->times().size(); ++place) {
    const Time time = order->times()[place];
    if (time == 0 && skips_zero) continue;
    ends.times.include({time, time});
    if (logged[order->row(place)] < ends.last_logged) continue;
    ends.last_logged = logged[order->row(place)];
    ends.now = time;
  }
  return {};
}

Result<TopicEnds> ends_of_topic(cache::Scope& scope, cache::StoreId store, const std::string& name,
                                const std::string& timeline) {
  const store::TimelineIndex& chunks =
      scope.topic(store, {name, "", log_time_timeline, TimeRange::all()})
          .on(log_time_timeline)
          .chunks;
  TopicEnds ends;
  if (chunks.empty()) return ends;
  const auto [first, last] = chunks.bounds();
  TR_TRY(include_chunk(ends, *chunks.overlapping({first, first}).front(), timeline));
  TR_TRY(include_chunk(ends, *chunks.overlapping({last, last}).back(), timeline));
  return ends;
}

/// Of a channel with no schema, only the first chunk is asked.
bool has_header_stamp(const store::Topic& topic) {
  return std::ranges::any_of(topic.channels, [&](const store::ChannelPtr& channel) {
    const Result<std::optional<Fields>> declared = channel->fields();
    if (!declared.ok()) return false;
    if (*declared) return store::TopicSchema{**declared}.has_header_stamp();
    bool has_it = false;
    topic.on(log_time_timeline).chunks.visit_overlapping(TimeRange::all(), [&](const auto& entry) {
      const Result<Fields> fields = entry.value->fields();
      has_it = fields.ok() && store::TopicSchema{*fields}.has_header_stamp();
      return false;
    });
    return has_it;
  });
}

}  // namespace

Result<std::vector<std::string>> built_in_timelines_of(cache::Scope& scope, cache::StoreId store) {
  std::vector<std::string> names = {std::string(log_time_timeline),
                                    std::string(publish_time_timeline)};
  for (const std::string& name : scope.topic_names()) {
    TR_TRY(scope.check_running());
    const store::Topic& topic = scope.topic(store, {name, "", log_time_timeline, {}});
    // Its first rows may yet bring a header.
    if (topic.on(log_time_timeline).chunks.empty())
      scope.topic(store, {name, "", log_time_timeline, TimeRange::all()});
    if (!has_header_stamp(topic)) continue;
    names.emplace_back(header_stamp_timeline);
    break;
  }
  return names;
}

Result<TimelineEnds> timeline_ends(cache::Scope& scope, cache::StoreId store,
                                   const std::string& timeline) {
  std::vector<TopicEnds> topics;
  Time last_logged = min_time;
  for (const std::string& name : scope.topic_names()) {
    TR_ASSIGN(const auto ends,
              scope.resolve<TopicEnds>({"timeline_ends", cache::spell(store, name, timeline)},
                                       [&](cache::Scope& inner) {
                                         return ends_of_topic(inner, store, name, timeline);
                                       }));
    topics.push_back(*ends);
    last_logged = std::max(last_logged, ends->last_logged);
  }
  TimelineEnds all;
  for (const TopicEnds& topic : topics) {
    all.times.include(topic.times);
    if (topic.last_logged >= saturating_subtract(last_logged, recent))
      all.now = std::max(all.now, topic.now);
  }
  return all;
}

}  // namespace tailrace::views
