#include "views/robot/description.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "views/room.h"

namespace tailrace::views::robot {
namespace {

/// Real ones reach a few hundred KiB. The parser takes up to 50 times their size.
constexpr size_t longest_text = size_t{4} << 20;

Result<std::string_view> only_text(const store::Latest& message) {
  std::vector<std::string_view> texts;
  for (const auto& [field, column] : message.values) {
    if (column && column->type->id() == arrow::Type::STRING)
      texts.push_back(to_text(columns::Cell(*column, 0).bytes()));
  }
  if (texts.size() != 1) return unsupported("its message does not have exactly one text field");
  if (texts.front().size() > longest_text) return unsupported("it is longer than 4 MiB");
  return texts.front();
}

Result<Description> describe(cache::Scope& /*scope*/, const store::Latest& message) {
  const Result<std::string_view> text = only_text(message);
  Result<Robot> robot = text.ok() ? parse_urdf(*text) : text.status();
  if (!robot.ok())
    return Description{message.time, 0, within("the URDF cannot be read", robot.status())};
  return Description{message.time, std::hash<std::string_view>()(*text), std::move(robot)};
}

View<Description> read_description(cache::Scope& scope, const MessageQuery& query) {
  return resolve_message<Description>(scope, {"robot_description"}, query, std::nullopt, describe);
}

}  // namespace

View<Description> find_description(cache::Scope& scope, const MessageQuery& query) {
  const store::Topic& topic = scope.topic(query.store, {query.topic, "", query.timeline, {}});
  const TimeRange times = topic.on(query.timeline).chunks.bounds();
  // Bounds on header_stamp are not known, and a text has no header.
  if (query.at >= times.min && !times.empty() && query.timeline != header_stamp_timeline) {
    View<Description> shown = read_description(scope, query);
    if (shown.status().code() != StatusCode::collected) return shown;
  }
  return read_description(scope, {query.store, query.topic});
}

}  // namespace tailrace::views::robot
