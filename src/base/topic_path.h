#pragma once

#include <string_view>

namespace tailrace {

/// Whether `topic` is `root` or one of its descendants. "/a/" names the same subtree as "/a", and
/// "/" that of all topics.
inline bool is_in_subtree(std::string_view topic, std::string_view root) {
  if (root.ends_with('/')) root.remove_suffix(1);
  return root.empty() || topic == root || (topic.starts_with(root) && topic[root.size()] == '/');
}

}  // namespace tailrace
