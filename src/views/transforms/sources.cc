#include "views/transforms/sources.h"

#include <algorithm>

#include "views/recording.h"
#include "views/robot/description.h"
#include "views/transforms/samples.h"

namespace tailrace::views::transforms {
namespace {

Result<Sources> list_sources(cache::Scope& scope, cache::StoreId store) {
  Sources sources{store};
  std::vector<std::string> topics = scope.topic_names();
  std::ranges::stable_sort(topics, {}, &std::string::size);
  for (const std::string& topic : topics) {
    if (!scope.has_topic(store, topic)) continue;
    bool has_transforms = false;
    bool has_joints = false;
    for (const auto& channel : scope.topic(store, {topic, "", log_time_timeline, {}}).channels) {
      const Format format = format_of(*channel);
      if (format != Format::none)
        (format == Format::joint_state ? has_joints : has_transforms) = true;
      if (channel->encoding == "rerun") sources.has_entities = true;
    }
    if (has_transforms) sources.transforms.push_back(topic);
    if (has_joints) sources.joint_states.push_back(topic);
    if (robot::is_description(topic)) sources.descriptions.push_back(topic);
  }
  return sources;
}

View<Sources> resolve_sources(cache::Scope& scope, cache::StoreId store) {
  return scope.resolve<Sources>({"transform_topics", cache::spell(store)},
                                [&](cache::Scope& inner) { return list_sources(inner, store); });
}

}  // namespace

View<Sources> find_sources(cache::Scope& scope, std::string_view recording,
                           std::string_view timeline) {
  if (!recording.empty()) TR_TRY(find_recording(scope, recording).status());
  std::vector<std::string> holders;
  std::shared_ptr<const Sources> found;
  for (const auto& [store, info] : scope.recordings()) {
    if (!recording.empty() && info.id != recording) continue;
    TR_ASSIGN(const auto sources, resolve_sources(scope, store));
    if (sources->empty()) continue;
    holders.push_back(info.id);
    found = sources;
  }
  if (holders.size() > 1) {
    return invalid_argument("several recordings have transforms, so name one of them: ",
                            join(holders, ", "));
  }
  if (!found) return found;
  const auto& topics = found->transforms.empty() ? found->descriptions : found->transforms;
  TR_TRY(scope.find_store(holders.front(), topics.front(), timeline).status());
  return found;
}

}  // namespace tailrace::views::transforms
