#include "views/transforms/transforms.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "views/transforms/edges.h"

namespace tailrace::views::transforms {
namespace {

std::string quoted(std::string_view frame) { return concat('"', printable(frame), '"'); }

/// The frames at one moment, each worked out when it is first asked for.
class Forest {
 public:
  struct Node {
    std::optional<std::string> parent;
    std::string_view root;  ///< Empty under a cycle.
    /// The highest frame that sound edges lead to. Frames under it can be related to each other.
    std::string_view top;
    Affine top_from_frame;
    Status fault;  ///< Of the edge above `top`.
  };

  Forest(Edges& edges, std::optional<Time> stamp) : edges_(edges), stamp_(stamp) {}

  const std::map<std::string, Node>& nodes() const { return nodes_; }

  const Node& node(const std::string& frame) {
    // Not by recursion, since a recording decides how long a chain is.
    std::vector<std::pair<std::string, Placement>> chain;
    std::map<std::string, size_t> places;
    for (std::string next = frame; !nodes_.contains(next);) {
      if (const auto [place, is_new] = places.try_emplace(next, chain.size()); !is_new) {
        add_cycle(std::span(chain).subspan(place->second));
        chain.resize(place->second);
      } else if (std::optional<Placement> placement = edges_.place(next, stamp_)) {
        next = chain.emplace_back(next, *std::move(placement)).second.parent;
      } else {
        Node& root = add_top(next);
        root.root = root.top;
      }
    }
    for (const auto& [name, placement] : std::views::reverse(chain)) add_child(name, placement);
    return nodes_.at(frame);
  }

  Result<Affine> relate(const std::string& fixed, const std::string& frame) {
    if (frame == fixed) return Affine();
    const Node& from = node(frame);
    const Node& to = node(fixed);
    if (from.top != to.top) {
      TR_TRY(from.fault);
      if (from.root == to.root || to.root.empty()) TR_TRY(to.fault);
      return not_found("no transform links ", quoted(frame), " to ", quoted(fixed));
    }
    const std::optional<Affine> fixed_from_top = to.top_from_frame.inverse();
    if (!fixed_from_top) return damaged("the fixed frame ", quoted(fixed), " has a scale of zero");
    const Affine fixed_from_frame = *fixed_from_top * from.top_from_frame;
    if (fixed_from_frame.is_finite()) return fixed_from_frame;
    return damaged("the transform of ", quoted(frame), " is too large to compute");
  }

 private:
  Node& add_top(const std::string& name) {
    auto& [key, added] = *nodes_.try_emplace(name).first;
    added.top = key;
    return added;
  }

  void add_child(const std::string& name, const Placement& placement) {
    const Node& parent = nodes_.at(placement.parent);
    Node& child = add_top(name);
    child.parent = placement.parent;
    child.root = parent.root;
    if (!placement.parent_from_child.ok()) {
      child.fault = placement.parent_from_child.status();
      return;
    }
    child.top = parent.top;
    child.top_from_frame = parent.top_from_frame * *placement.parent_from_child;
    child.fault = parent.fault;
  }

  void add_cycle(std::span<const std::pair<std::string, Placement>> members) {
    constexpr size_t most_named = 8;
    std::vector<std::string> names;
    for (const auto& [name, placement] : members) names.push_back(quoted(name));
    std::ranges::sort(names);
    if (names.size() > most_named) {
      names.resize(most_named);
      names.emplace_back("others");
    }
    const Status fault = damaged("the parents of these frames form a cycle: ", join(names, ", "));
    for (const auto& [name, placement] : members) add_top(name).fault = fault;
  }

  Edges& edges_;
  const std::optional<Time> stamp_;
  std::map<std::string, Node> nodes_;
};

/// Of two that are as large, the first by name.
std::string root_of_largest_tree(const Forest& forest) {
  std::map<std::string_view, size_t> sizes;
  for (const auto& [name, node] : forest.nodes()) {
    if (!node.root.empty()) ++sizes[node.root];
  }
  if (sizes.empty()) return forest.nodes().begin()->first;
  return std::string(
      std::ranges::max_element(sizes, {}, [](const auto& size) { return size.second; })->first);
}

/// As the edges spell it.
std::string plain_name(std::string_view frame, const Sources& sources) {
  return std::string(sources.has_entities ? rerun_frame(frame) : ros_frame(frame));
}

}  // namespace

Result<Tree> tree(cache::Scope& scope, const TreeQuery& query) {
  Tree answer{.lookups = std::vector<Result<Affine>>(query.lookups.size(), Affine())};
  if (!query.fixed_frame.empty()) answer.fixed_frame = query.fixed_frame;
  TR_ASSIGN(const auto sources, find_sources(scope, query.recording, query.timeline));
  if (!sources) return answer;
  Edges edges(scope, query.timeline, query.at);
  TR_TRY(edges.read(*sources));
  if (edges.empty()) return answer;

  Forest now(edges, std::nullopt);
  for (const std::string& child : edges.children()) now.node(child);
  const std::string fixed = query.fixed_frame.empty() ? root_of_largest_tree(now)
                                                      : plain_name(query.fixed_frame, *sources);
  answer.fixed_frame = fixed;
  for (const auto& [name, node] : now.nodes())
    answer.frames.push_back({name, node.parent, node.parent && edges.is_static(name)});
  for (Frame& frame : answer.frames) frame.fixed_from_frame = now.relate(fixed, frame.name);

  // In the order of their stamps, so that each part of a topic is read once.
  std::map<std::optional<Time>, std::vector<size_t>> by_stamp;
  for (size_t i = 0; i < query.lookups.size(); ++i) by_stamp[query.lookups[i].stamp].push_back(i);
  for (const auto& [stamp, indexes] : by_stamp) {
    Forest then(edges, stamp);
    for (const size_t i : indexes) {
      if (const std::string& frame = query.lookups[i].frame; !frame.empty())
        answer.lookups[i] = (stamp ? then : now).relate(fixed, plain_name(frame, *sources));
    }
    TR_TRY(scope.check_running());
  }
  TR_TRY(scope.check_running());
  return answer;
}

}  // namespace tailrace::views::transforms
