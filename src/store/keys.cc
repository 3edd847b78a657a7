#include "store/keys.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "tailrace/types/video.h"

namespace tailrace::store {
namespace {

using columns::Cell;

/// A column of structs that have those of the named fields which the rows have.
Result<Column> decode_fields(const Rows& rows, std::initializer_list<const char*> names) {
  std::vector<int> indexes;
  Fields fields;
  for (const char* name : names) {
    const std::optional<int> index = find_field(rows.fields(), name);
    if (!index) continue;
    indexes.push_back(*index);
    fields.push_back(rows.fields()[*index]);
  }
  TR_ASSIGN(Decoded decoded, rows.decode(indexes));
  return columns::make_struct(fields, std::move(decoded.columns), std::ssize(rows.rows()));
}

/// What a message sets keys to: the items of its list, or else itself as the only one.
Cell::Elements items_of(KnownType type, const Cell& message) {
  if (type == KnownType::scene) return message["entities"].elements();
  const Cell list = message[type == KnownType::transform ? "transforms" : "markers"];
  if (!list.is_null()) return list.elements();
  return {message.column(), message.row(), message.is_null() ? 0 : 1};
}

std::optional<Change> read_transform(const Cell& transform) {
  const Cell child = transform["child_frame_id"];
  return child.is_null() ? std::nullopt : std::optional(Change{.key = child.text()});
}

std::optional<Change> read_marker(const Cell& marker, bool is_ros1) {
  if (marker["id"].is_null()) return std::nullopt;
  Change change{Change::Action::set, marker["ns"].text(), marker["id"].text(),
                to_nanos(marker["lifetime"])};
  const std::string action = marker["action"].text();
  if (action == "2") change.action = Change::Action::remove;
  if (action == "3") {
    change.action = Change::Action::remove_all;
    if (is_ros1) change.scope.clear();  // Only ROS 2 limits it to the marker's namespace.
  }
  return change;
}

Change read_deletion(const Cell& deletion) {
  const std::string type = deletion["type"].text();
  return {
      .action = type == "ALL" || type == "1" ? Change::Action::remove_all : Change::Action::remove,
      .key = deletion["id"].text()};
}

std::vector<Change> read_message(KnownType type, const Cell& message, bool is_ros1) {
  std::vector<Change> changes;
  if (type == KnownType::scene) {
    for (const Cell& deletion : message["deletions"].items())
      changes.push_back(read_deletion(deletion));
  }
  const Cell::Elements items = items_of(type, message);
  for (uint32_t index = 0; std::cmp_less(index, items.count); ++index) {
    const Cell item(*items.column, items.first + index);
    std::optional<Change> change;
    if (type == KnownType::transform) change = read_transform(item);
    if (type == KnownType::marker) change = read_marker(item, is_ros1);
    if (type == KnownType::scene)
      change = {.key = item["id"].text(), .lifetime = to_nanos(item["lifetime"])};
    if (change) changes.emplace_back(*std::move(change)).item = index;
  }
  return changes;
}

}  // namespace

Time to_nanos(const Cell& duration) {
  // Of each list of spellings, a duration has one.
  const auto sum = [&](std::span<const std::string_view> spellings) {
    Time total = 0;
    for (const std::string_view name : spellings) {
      const Cell part = duration[name];
      if (!part.is_null()) total += parse_integer<int32_t>(part.text()).value_or(0);
    }
    return total;
  };
  return sum(seconds_names) * nanos_per_second + sum(nanos_names);
}

TypeName split_type_name(std::string_view schema_name) {
  std::string_view package = schema_name.substr(0, schema_name.find_first_of("./:"));
  if (package.ends_with("_msgs")) package.remove_suffix(5);
  return {package, schema_name.substr(schema_name.find_last_of("./:") + 1)};
}

KnownType known_type(std::string_view schema_name) {
  using enum KnownType;
  static const std::map<TypeName, KnownType> types = {
      {{"tf", "tfMessage"}, transform},
      {{"tf2", "TFMessage"}, transform},
      {{"geometry", "TransformStamped"}, transform},
      {{"foxglove", "FrameTransform"}, transform},
      {{"foxglove", "FrameTransforms"}, transform},
      {{"visualization", "Marker"}, marker},
      {{"visualization", "MarkerArray"}, marker},
      {{"foxglove", "SceneUpdate"}, scene},
      {{"foxglove", "CompressedVideo"}, video},
  };
  const auto found = types.find(split_type_name(schema_name));
  return found == types.end() ? other : found->second;
}

Result<std::vector<std::vector<Change>>> read_changes(const Channel& channel, const Rows& rows) {
  const KnownType type = known_type(channel.schema_name);
  std::vector<std::vector<Change>> changes(rows.rows().size());
  if (!is_keyed(type)) {
    for (size_t row = 0; row < changes.size(); ++row) {
      const uint64_t key = channel.is_video ? 0 : rows.rows()[row].key;
      changes[row] = {{.key = key == 0 ? "" : to_hex(key)}};
    }
    return changes;
  }
  TR_ASSIGN(const Column messages,
            decode_fields(rows, {"transforms", "child_frame_id", "markers", "ns", "id", "action",
                                 "lifetime", "deletions", "entities"}));
  for (int64_t row = 0; row < messages->length; ++row) {
    changes[row] = read_message(type, {*messages, row}, channel.encoding == "ros1");
  }
  return changes;
}

Cell item_of(const Channel& channel, const Cell& message, uint32_t item) {
  const KnownType type = known_type(channel.schema_name);
  if (!is_keyed(type)) return message;
  const Cell::Elements items = items_of(type, message);
  return std::cmp_less(item, items.count) ? Cell(*items.column, items.first + item) : Cell();
}

Result<std::vector<bool>> read_keyframes(const Channel& channel, const Rows& rows) {
  std::vector<bool> keyframes(rows.rows().size());
  if (known_type(channel.schema_name) != KnownType::video) {
    for (size_t row = 0; row < keyframes.size(); ++row) keyframes[row] = rows.rows()[row].key == 1;
    return keyframes;
  }
  TR_ASSIGN(const Column messages, decode_fields(rows, {"data", "format"}));
  for (int64_t row = 0; row < messages->length; ++row) {
    const Cell message(*messages, row);
    const std::string format = message["format"].text();
    keyframes[row] =
        Encoder<CompressedVideo>::is_keyframe({.data = message["data"].bytes(), .format = format});
  }
  return keyframes;
}

}  // namespace tailrace::store
