#include "log/topic_filter.h"

#include <algorithm>

namespace tailrace::detail {
namespace {

/// Unlike fnmatch(), this gives only `*` a meaning, so any other name stands for itself.
bool matches(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  while (true) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return text.ends_with(pattern);
    const size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
  }
}

}  // namespace

bool accepts(const SinkOptions& content, std::string_view topic) {
  const auto names_it = [topic](const std::string& pattern) { return matches(pattern, topic); };
  return (content.topics.empty() || std::ranges::any_of(content.topics, names_it)) &&
         std::ranges::none_of(content.exclude, names_it);
}

}  // namespace tailrace::detail
