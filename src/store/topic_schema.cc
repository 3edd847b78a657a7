#include "store/topic_schema.h"

#include <arrow/type.h>

#include <set>

#include "columns/unify.h"
#include "store/field_path.h"

namespace tailrace::store {

Status TopicSchema::include(const Selection& selection) {
  user_timelines.insert(selection.user_timelines.begin(), selection.user_timelines.end());
  std::set<const Channel*> schemaless;
  for (const auto& channel : selection.channels) {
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
  for (const auto* chunks : {&selection.statics.chunks(), &selection.chunks}) {
    for (const ChunkPtr& chunk : *chunks) {
      if (!schemaless.contains(chunk->info().channel.get())) continue;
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

}  // namespace tailrace::store
