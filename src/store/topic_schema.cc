#include "store/topic_schema.h"

#include <arrow/type.h>

#include <algorithm>
#include <set>

#include "base/stop.h"
#include "columns/unify.h"
#include "store/bundle.h"
#include "store/field_path.h"

namespace tailrace::store {

Status TopicSchema::include(const Topic& topic, const std::stop_token& stop) {
  for (const auto& [name, timeline] : topic.timelines) {
    if (!is_built_in_timeline(name)) user_timelines.emplace(name, timeline.kind);
  }
  std::set<const Channel*> schemaless;
  for (const auto& channel : topic.channels) {
    const auto declared = channel->fields();
    if (!declared.ok()) {
      has_undecodable_channel = true;
    } else if (const std::optional<Fields>& known = *declared) {
      fields = columns::unite(fields, *known);
    } else {
      schemaless.insert(channel.get());
    }
  }
  if (schemaless.empty()) return {};
  is_inferred = true;
  std::vector<ChunkPtr> temporal = topic.chunks();
  open_bundles(temporal);
  std::ranges::stable_sort(
      temporal, {}, [](const ChunkPtr& chunk) { return chunk->bounds(log_time_timeline).min; });
  for (const auto& chunks : {topic.statics.chunks(), temporal}) {
    for (const ChunkPtr& chunk : chunks) {
      if (!schemaless.contains(chunk->info().channel.get())) continue;
      TR_TRY(check_running(stop));
      TR_ASSIGN(const Fields inferred, chunk->fields());
      fields = columns::unite(fields, inferred);
    }
  }
  return {};
}

bool TopicSchema::has_header_stamp() const {
  const std::optional<int> header = find_field(fields, "header");
  return header && find_stamp(*fields[*header]->type());
}

std::vector<std::string> TopicSchema::timelines() const {
  std::vector<std::string> names = {std::string(log_time_timeline),
                                    std::string(publish_time_timeline)};
  if (has_header_stamp()) names.emplace_back(header_stamp_timeline);
  for (const auto& [name, kind] : user_timelines) names.push_back(name);
  return names;
}

TimelineKind TopicSchema::kind_of(std::string_view timeline) const {
  const auto user = user_timelines.find(timeline);
  return user == user_timelines.end() ? TimelineKind::timestamp : user->second;
}

ColumnType column_type_of(TimelineKind kind) {
  return kind == TimelineKind::timestamp ? arrow::timestamp(arrow::TimeUnit::NANO) : arrow::int64();
}

}  // namespace tailrace::store
