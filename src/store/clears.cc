#include "store/clears.h"

#include <algorithm>

#include "base/topic_path.h"

namespace tailrace::store {
namespace {

constexpr RowId lowest_id{min_time, 0, 0};
constexpr RowId highest_id{max_time, UINT64_MAX, UINT64_MAX};

/// "/a/" names the same subtree as "/a", and so "/" is the root.
std::string_view subtree_of(std::string_view topic) {
  return topic.ends_with('/') ? topic.substr(0, topic.size() - 1) : topic;
}

/// The topic, each of its ancestors, and last the root, which is "".
std::vector<std::string_view> lineage(std::string_view topic) {
  std::vector<std::string_view> names = {topic};
  while (!topic.empty()) {
    const size_t slash = topic.rfind('/');
    topic = topic.substr(0, slash == std::string_view::npos ? 0 : slash);
    names.push_back(topic);
  }
  return names;
}

}  // namespace

bool Clear::covers(std::string_view other_topic) const {
  return recursive ? is_in_subtree(other_topic, topic) : topic == other_topic;
}

void Clears::insert(const Clear& clear) {
  Scope& scope =
      clear.recursive ? recursive_[std::string(subtree_of(clear.topic))] : flat_[clear.topic];
  if (clear.times.empty()) scope.last_static = std::max(scope.last_static, std::optional(clear.id));
  for (const auto& [timeline, time] : clear.times)
    scope.temporal[timeline].insert({time, clear.id});
}

std::vector<const Clears::Scope*> Clears::scopes_of(std::string_view topic) const {
  std::vector<const Scope*> scopes;
  if (const auto found = flat_.find(topic); found != flat_.end()) scopes.push_back(&found->second);
  if (recursive_.empty()) return scopes;
  for (const std::string_view name : lineage(topic)) {
    const auto found = recursive_.find(name);
    if (found != recursive_.end()) scopes.push_back(&found->second);
  }
  return scopes;
}

Clears::Floor Clears::floor(std::string_view topic, std::string_view timeline, Time at) const {
  Floor floor;
  for (const Scope* scope : scopes_of(topic)) {
    floor.all = std::max(floor.all, scope->last_static);
    const auto ranks = scope->temporal.find(timeline);
    if (ranks == scope->temporal.end()) continue;
    const auto after = ranks->second.upper_bound({at, highest_id});
    if (after != ranks->second.begin()) {
      floor.temporal = std::max(floor.temporal, std::optional(*std::prev(after)));
    }
  }
  return floor;
}

std::vector<Time> Clears::within(std::string_view topic, std::string_view timeline,
                                 TimeRange range) const {
  std::vector<Time> times;
  for (const Scope* scope : scopes_of(topic)) {
    const auto ranks = scope->temporal.find(timeline);
    if (ranks == scope->temporal.end()) continue;
    for (auto rank = ranks->second.lower_bound({range.min, lowest_id});
         rank != ranks->second.end() && rank->time <= range.max; ++rank) {
      times.push_back(rank->time);
    }
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace tailrace::store
