#include "store/clears.h"

#include <algorithm>

#include "base/topic_path.h"

namespace tailrace {

bool Clear::covers(std::string_view other_topic) const {
  return recursive ? is_in_subtree(other_topic, topic) : topic == other_topic;
}

namespace store {

Clears::Scope& Clears::scope_of(const Clear& clear) {
  return (clear.recursive ? recursive_[std::string(subtree_root(clear.topic))] : flat_[clear.topic])
      .edit();
}

void Clears::visit_scopes(std::string_view topic, std::string_view timeline,
                          const auto& visit) const {
  const auto look_in = [&](const Scopes& scopes, std::string_view name) {
    const auto scope = scopes.find(name);
    if (scope == scopes.end()) return;
    const auto line = scope->second->lines.find(timeline);
    visit(*scope->second, line == scope->second->lines.end() ? nullptr : &line->second);
  };
  look_in(flat_, topic);
  if (recursive_.empty()) return;
  look_in(recursive_, topic);
  // Up to the root, which is "".
  while (!topic.empty()) {
    const size_t slash = topic.rfind('/');
    topic = topic.substr(0, slash == std::string_view::npos ? 0 : slash);
    look_in(recursive_, topic);
  }
}

ClearPtr Clears::insert(const ClearPtr& clear) {
  Scope& scope = scope_of(*clear);
  for (const auto& [timeline, time] : clear->times) {
    scope.lines[timeline].clears.insert(clear, {time, time});
  }
  if (!clear->times.empty()) return nullptr;
  if (scope.last_static && scope.last_static->id >= clear->id) return clear;
  return std::exchange(scope.last_static, clear);
}

bool Clears::collect(const ClearPtr& clear, const RowId& newest) {
  Scope& scope = scope_of(*clear);
  std::vector<Time> successors;
  for (const auto& [timeline, time] : clear->times) {
    const size_t before = successors.size();
    const Rank own{time, clear->id};
    scope.lines[timeline].clears.visit_overlapping({time, max_time}, [&](const auto& other) {
      const bool succeeds =
          other.value->id <= newest && Rank{other.bounds.min, other.value->id} > own;
      if (succeeds) successors.push_back(other.bounds.min);
      return !succeeds;
    });
    if (successors.size() == before) return false;
  }
  if (successors.empty()) return false;
  for (auto successor = successors.begin(); const auto& [timeline, time] : clear->times) {
    auto& [clears, gap] = scope.lines[timeline];
    clears.erase(clear, {time, time});
    gap.lose(time, clear->id);
    gap.bridge_from(*successor++);
  }
  return true;
}

std::vector<ClearPtr> Clears::all() const {
  std::vector<ClearPtr> found;
  for (const Scopes* scopes : {&flat_, &recursive_}) {
    for (const auto& [name, scope] : *scopes) {
      if (scope->last_static) found.push_back(scope->last_static);
      for (const auto& [timeline, line] : scope->lines) {
        for (ClearPtr& clear : line.clears.overlapping(TimeRange::all())) {
          // It is on the line of each of its timelines, and counts on the first.
          if (clear->times.begin()->first == timeline) found.push_back(std::move(clear));
        }
      }
    }
  }
  std::ranges::sort(found, {}, &Clear::id);
  return found;
}

Clears::Floor Clears::floor(std::string_view topic, std::string_view timeline, Time at) const {
  Floor floor;
  visit_scopes(topic, timeline, [&](const Scope& scope, const Line* line) {
    if (scope.last_static) floor.all = std::max(floor.all, std::optional(scope.last_static->id));
    if (line == nullptr) return;
    line->clears.visit_backwards(at, min_time, [&](const auto& last) {
      floor.temporal =
          std::max(floor.temporal, std::optional(Rank{last.bounds.min, last.value->id}));
      return false;
    });
  });
  return floor;
}

std::vector<Time> Clears::within(std::string_view topic, std::string_view timeline,
                                 TimeRange range) const {
  std::vector<Time> times;
  visit_scopes(topic, timeline, [&](const Scope& /*scope*/, const Line* line) {
    if (line == nullptr) return;
    line->clears.visit_overlapping(range, [&](const auto& entry) {
      times.push_back(entry.bounds.min);
      return true;
    });
  });
  std::ranges::sort(times);
  return times;
}

void Clears::find_gaps(std::string_view topic, std::string_view timeline,
                       std::vector<Gap>& gaps) const {
  visit_scopes(topic, timeline, [&](const Scope& /*scope*/, const Line* line) {
    if (line && !line->gap.times.empty()) gaps.push_back(line->gap);
  });
}

}  // namespace store
}  // namespace tailrace
