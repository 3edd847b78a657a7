#include "engine/merge/known_types.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "columns/format.h"
#include "tailrace/types/video.h"

namespace tailrace::engine::merging {
namespace {

/// One decoded value. Asking for what it lacks gives null, since a schema's name proves nothing.
class Value {
 public:
  Value() = default;
  Value(const arrow::ArrayData& column, int64_t row)
      : column_(column.IsNull(row) ? nullptr : &column), row_(row) {}

  bool is_null() const { return column_ == nullptr; }

  Value operator[](std::string_view name) const {
    if (!is(arrow::Type::STRUCT)) return {};
    const std::optional<int> index = store::find_field(column_->type->fields(), name);
    return index ? Value(*column_->child_data[*index], column_->offset + row_) : Value();
  }

  std::vector<Value> items() const {
    std::vector<Value> all;
    if (!is(arrow::Type::LIST)) return all;
    const auto* offsets = column_->GetValues<int32_t>(1);
    for (int32_t item = offsets[row_]; item < offsets[row_ + 1]; ++item) {
      all.emplace_back(*column_->child_data[0], item);
    }
    return all;
  }

  std::span<const uint8_t> bytes() const {
    if (!is(arrow::Type::BINARY) || !column_->buffers[2]) return {};
    const auto* offsets = column_->GetValues<int32_t>(1);
    const uint8_t* data = column_->buffers[2]->data();
    return {data + offsets[row_], data + offsets[row_ + 1]};
  }

  std::string text() const {
    std::string out;
    if (column_) columns::append_text(out, *column_, row_);
    return out;
  }

 private:
  bool is(arrow::Type::type type) const {
    return column_ != nullptr && column_->type->id() == type;
  }

  const arrow::ArrayData* column_ = nullptr;
  int64_t row_ = 0;
};

/// A column of structs that have those of the named fields which the rows have.
Result<Column> decode_fields(const store::Rows& rows, std::initializer_list<const char*> names) {
  std::vector<int> indexes;
  Fields fields;
  for (const char* name : names) {
    const std::optional<int> index = store::find_field(rows.fields(), name);
    if (!index) continue;
    indexes.push_back(*index);
    fields.push_back(rows.fields()[*index]);
  }
  TR_ASSIGN(store::Decoded decoded, rows.decode(indexes));
  return arrow::ArrayData::Make(arrow::struct_(fields), std::ssize(rows.rows()), {nullptr},
                                std::move(decoded.columns), /*null_count=*/0);
}

Time to_nanos(const Value& duration) {
  // Of each list of spellings, a duration has one.
  const auto sum = [&](std::initializer_list<const char*> spellings) {
    Time total = 0;
    for (const char* name : spellings) {
      total += parse_integer<int32_t>(duration[name].text()).value_or(0);
    }
    return total;
  };
  return sum({"sec", "secs", "seconds"}) * nanos_per_second +
         sum({"nanosec", "nsec", "nsecs", "nanos"});
}

/// The items of an array type's `member`, or else the message as its own only item.
std::vector<Value> items_or_itself(const Value& message, std::string_view member) {
  return message[member].is_null() ? std::vector{message} : message[member].items();
}

void read_transforms(const Value& message, std::vector<Change>& changes) {
  for (const Value& transform : items_or_itself(message, "transforms")) {
    const Value child = transform["child_frame_id"];
    if (!child.is_null()) changes.push_back({.key = child.text()});
  }
}

void read_markers(const Value& message, bool is_ros1, std::vector<Change>& changes) {
  for (const Value& marker : items_or_itself(message, "markers")) {
    if (marker["id"].is_null()) continue;
    Change& change = changes.emplace_back(Change::Action::set, marker["ns"].text(),
                                          marker["id"].text(), to_nanos(marker["lifetime"]));
    const std::string action = marker["action"].text();
    if (action == "2") change.action = Change::Action::remove;
    if (action != "3") continue;
    change.action = Change::Action::remove_all;
    if (is_ros1) change.scope.clear();  // Only ROS 2 limits it to the marker's namespace.
  }
}

void read_scene(const Value& message, std::vector<Change>& changes) {
  for (const Value& deletion : message["deletions"].items()) {
    const std::string type = deletion["type"].text();
    changes.push_back({.action = type == "ALL" || type == "1" ? Change::Action::remove_all
                                                              : Change::Action::remove,
                       .key = deletion["id"].text()});
  }
  for (const Value& entity : message["entities"].items()) {
    changes.push_back({.key = entity["id"].text(), .lifetime = to_nanos(entity["lifetime"])});
  }
}

}  // namespace

KnownType known_type(std::string_view schema_name) {
  // One type is foxglove.T in protobuf and JSON, foxglove_msgs/T in ROS 1, and has /msg in ROS 2.
  std::string_view package = schema_name.substr(0, schema_name.find_first_of("./:"));
  if (package.ends_with("_msgs")) package.remove_suffix(5);
  const std::string_view type = schema_name.substr(schema_name.find_last_of("./:") + 1);
  using enum KnownType;
  static const std::map<std::pair<std::string_view, std::string_view>, KnownType> types = {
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
  const auto found = types.find({package, type});
  return found == types.end() ? other : found->second;
}

Result<std::vector<std::vector<Change>>> read_changes(const store::Channel& channel,
                                                      const store::Rows& rows) {
  const KnownType type = known_type(channel.schema_name);
  TR_ASSIGN(const Column messages,
            decode_fields(rows, {"transforms", "child_frame_id", "markers", "ns", "id", "action",
                                 "lifetime", "deletions", "entities"}));
  std::vector<std::vector<Change>> changes(rows.rows().size());
  for (int64_t row = 0; row < messages->length; ++row) {
    const Value message(*messages, row);
    if (type == KnownType::transform) read_transforms(message, changes[row]);
    if (type == KnownType::marker) read_markers(message, channel.encoding == "ros1", changes[row]);
    if (type == KnownType::scene) read_scene(message, changes[row]);
  }
  return changes;
}

Result<std::vector<bool>> read_keyframes(const store::Rows& rows) {
  TR_ASSIGN(const Column messages, decode_fields(rows, {"data", "format"}));
  std::vector<bool> keyframes(rows.rows().size());
  for (int64_t row = 0; row < messages->length; ++row) {
    const Value message(*messages, row);
    const std::string format = message["format"].text();
    keyframes[row] = Encoder<CompressedVideo>::is_keyframe(
        {.data = std::as_bytes(message["data"].bytes()), .format = format});
  }
  return keyframes;
}

}  // namespace tailrace::engine::merging
