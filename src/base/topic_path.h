#pragma once

#include <string_view>

namespace tailrace {

/// "/a/" names the same subtree as "/a", and so "/" is "", that of all topics.
inline std::string_view subtree_root(std::string_view name) {
  return name.ends_with('/') ? name.substr(0, name.size() - 1) : name;
}

/// Whether `topic` is `root` or one of its descendants.
inline bool is_in_subtree(std::string_view topic, std::string_view root) {
  root = subtree_root(root);
  return root.empty() || topic == root || (topic.starts_with(root) && topic[root.size()] == '/');
}

/// Whether `topic` is the `chosen` one, or with `recursive` in its subtree. "" chooses all.
inline bool is_chosen_topic(std::string_view topic, std::string_view chosen, bool recursive) {
  return recursive || chosen.empty() ? is_in_subtree(topic, chosen) : topic == chosen;
}

}  // namespace tailrace
