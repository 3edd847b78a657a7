#include "views/log_format.h"

#include <arrow/type.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace tailrace::views {
namespace {

constexpr LogFormat ros1{"msg", "level", "name", "file", "line", {1, 2, 4, 8, 16}};
constexpr LogFormat ros2{"msg", "level", "name", "file", "line", {10, 20, 30, 40, 50}};
constexpr LogFormat foxglove{"message", "level", "name", "file", "line", {1, 2, 3, 4, 5}};
constexpr LogFormat rerun{"TextLog:text", "TextLog:level"};
constexpr LogFormat plain{"data"};

/// Ours come first, in the order of LogLevel.
constexpr auto level_names = std::to_array<std::pair<std::string_view, LogLevel>>({
    {"unknown", LogLevel::unknown},
    {"debug", LogLevel::debug},
    {"info", LogLevel::info},
    {"warning", LogLevel::warning},
    {"error", LogLevel::error},
    {"fatal", LogLevel::fatal},
    {"trace", LogLevel::debug},
    {"warn", LogLevel::warning},
    {"critical", LogLevel::fatal},
});

bool has_text(const Fields& fields, std::string_view name) {
  const std::optional<int> index = columns::find_field(fields, name);
  return index && fields[*index]->type()->id() == arrow::Type::STRING;
}

}  // namespace

LogLevel LogFormat::level_of(const columns::Cell& cell) const {
  if (const std::optional<double> number = cell.number()) {
    return static_cast<LogLevel>(std::ranges::count_if(
        thresholds, [&](int least) { return least > 0 && *number >= least; }));
  }
  return parse_log_level(to_text(cell.bytes())).value_or(LogLevel::unknown);
}

const LogFormat* find_log_format(const Fields& fields) {
  // A converted bag keeps ROS 1's members and numbers under another encoding and name.
  if (has_text(fields, ros1.text)) return columns::find_field(fields, "header") ? &ros1 : &ros2;
  for (const LogFormat* format : {&foxglove, &rerun, &plain}) {
    if (has_text(fields, format->text)) return format;
  }
  return nullptr;
}

std::string_view name_of(LogLevel level) {
  return level_names.at(static_cast<size_t>(level)).first;
}

std::optional<LogLevel> parse_log_level(std::string_view name) {
  const auto same_letter = [](char given, char lower) { return (given | 0x20) == lower; };
  for (const auto& [known, level] : level_names) {
    if (std::ranges::equal(name, known, same_letter)) return level;
  }
  return std::nullopt;
}

}  // namespace tailrace::views
