#include "views/transforms/samples.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <cmath>
#include <utility>

#include "store/keys.h"
#include "views/cells.h"

namespace tailrace::views::transforms {
namespace {

using columns::Cell;
using Value = decltype(Sample::value);

constexpr auto transform_fields =
    std::to_array<std::string_view>({"child_frame_id", "header", "transform", "parent_frame_id",
                                     "timestamp", "translation", "rotation"});
constexpr auto list_fields = std::to_array<std::string_view>({"transforms"});
constexpr auto joint_fields = std::to_array<std::string_view>({"name", "position", "header"});
constexpr auto rerun_fields = std::to_array<std::string_view>(
    {"Transform3D:child_frame", "Transform3D:parent_frame", "Transform3D:translation",
     "Transform3D:rotation_axis_angle", "Transform3D:quaternion", "Transform3D:scale",
     "Transform3D:mat3x3", "Transform3D:relation"});

constexpr Sample::Fault bad_rotation = "a rotation that is zero or not finite";
constexpr Sample::Fault bad_number = "a number that is not finite";

/// Null unless `column` holds structs with that member.
const arrow::ArrayData* member_column(const arrow::ArrayData& column, std::string_view member) {
  if (column.type->id() != arrow::Type::STRUCT) return nullptr;
  const std::optional<int> index = columns::find_field(column.type->fields(), member);
  return index ? column.child_data[*index].get() : nullptr;
}

Value read_pose(const Cell& translation, const Cell& rotation) {
  const auto part = [](const Cell& cell) { return cell.number().value_or(0); };
  const std::optional<Quaternion> orientation =
      rotation.is_null() ? Quaternion()
                         : normalized({part(rotation["x"]), part(rotation["y"]),
                                       part(rotation["z"]), part(rotation["w"])});
  if (!orientation) return bad_rotation;
  const Vector3 position{part(translation["x"]), part(translation["y"]), part(translation["z"])};
  if (!std::isfinite(position.x + position.y + position.z)) return bad_number;
  return Pose{position, *orientation};
}

Sample read_transform(const Cell& message) {
  const Cell header = message["header"];
  const bool is_ros = !header.is_null();
  const Cell transform = is_ros ? message["transform"] : message;
  const Cell parent = is_ros ? header["frame_id"] : message["parent_frame_id"];
  return {.parent = std::string(ros_frame(to_text(parent.bytes()))),
          .value = read_pose(transform["translation"], transform["rotation"]),
          .stamp = read_stamp(is_ros ? header["stamp"] : message["timestamp"])};
}

Vector3 read_triple(const Cell& list, int64_t first = 0) {
  const auto part = [&](int64_t i) { return list.element(first + i).number().value_or(0); };
  return {part(0), part(1), part(2)};
}

/// The last of these parts applies first.
Value read_affine(const Cell& row) {
  Affine map{.translation = read_triple(row["Transform3D:translation"])};
  const auto turn = [&](const std::optional<Quaternion>& rotation) {
    if (rotation) map = map * Affine::of({.orientation = *rotation});
    return rotation.has_value();
  };
  const Cell axis_angle = row["Transform3D:rotation_axis_angle"];
  if (const double angle = axis_angle["angle"].number().value_or(0);
      angle != 0 && !turn(rotation_about(read_triple(axis_angle["axis"]), angle))) {
    return bad_rotation;
  }
  if (const Cell quaternion = row["Transform3D:quaternion"]; !quaternion.is_null()) {
    const auto [x, y, z] = read_triple(quaternion);
    if (!turn(normalized({x, y, z, read_triple(quaternion, 3).x}))) return bad_rotation;
  }
  if (const Cell scale = row["Transform3D:scale"]; !scale.is_null()) {
    const auto [x, y, z] = read_triple(scale);
    map = map * Affine{{{{x, 0, 0}, {0, y, 0}, {0, 0, z}}}};
  }
  if (const Cell matrix = row["Transform3D:mat3x3"]; !matrix.is_null()) {
    map = map * Affine{{read_triple(matrix), read_triple(matrix, 3), read_triple(matrix, 6)}};
  }
  if (!map.is_finite()) return bad_number;
  constexpr int64_t child_from_parent = 2;
  if (row["Transform3D:relation"].integer() != child_from_parent) return map;
  const std::optional<Affine> inverse = map.inverse();
  return inverse ? Value(*inverse) : Sample::Fault("a matrix that cannot be inverted");
}

}  // namespace

Format format_of(const store::Channel& channel) {
  const std::string& schema = channel.schema_name;
  if (store::known_type(schema) == store::KnownType::transform) {
    const bool is_list = schema.ends_with("Message") || schema.ends_with("Transforms");
    return is_list ? Format::transform_list : Format::transform;
  }
  if (schema.starts_with("sensor_msgs") && schema.ends_with("JointState")) {
    return schema.ends_with("MultiDOFJointState") ? Format::none : Format::joint_state;
  }
  const bool is_rerun =
      channel.encoding == "rerun" && schema.find("Transform3D") != std::string::npos;
  return is_rerun ? Format::rerun : Format::none;
}

std::span<const std::string_view> fields_of(Format format) {
  switch (format) {
    case Format::transform: return transform_fields;
    case Format::transform_list: return list_fields;
    case Format::rerun: return rerun_fields;
    case Format::joint_state: return joint_fields;
    default: return {};
  }
}

std::string_view ros_frame(std::string_view name) {
  return name.starts_with('/') ? name.substr(1) : name;
}

std::string_view rerun_frame(std::string_view name) {
  return name.starts_with("tf#/") ? name.substr(3) : name;
}

std::optional<std::string_view> parent_path(std::string_view path) {
  if (path.size() <= 1) return std::nullopt;
  size_t end = 1;
  for (size_t i = 1; i < path.size(); ++i) {
    if (path[i] == '/') end = i;
    if (path[i] == '\\') ++i;
  }
  return path.substr(0, end);
}

Result<SampleReader> SampleReader::open(const store::Chunk& chunk) {
  SampleReader reader;
  reader.channel_ = chunk.info().channel;
  reader.format_ = format_of(*reader.channel_);
  Fields fields;
  std::vector<Column> columns;
  for (const std::string_view name : fields_of(reader.format_)) {
    if (!chunk.may_write(name)) continue;
    TR_ASSIGN(Column column, chunk.column(name));
    if (!column) continue;
    reader.fields_.push_back(name);
    fields.push_back(arrow::field(std::string(name), column->type));
    columns.push_back(std::move(column));
  }
  const int64_t rows = columns.empty() ? 0 : columns.front()->length;
  reader.messages_ = columns::make_struct(fields, std::move(columns), rows);

  const arrow::ArrayData* first =
      rows == 0 ? nullptr : member_column(*reader.messages_, fields_of(reader.format_).front());
  if (reader.format_ == Format::transform || reader.format_ == Format::rerun) {
    reader.names_ = first;
  } else if (first != nullptr && first->type->id() == arrow::Type::LIST) {
    const arrow::ArrayData& items = *first->child_data[0];
    const bool are_names = reader.format_ == Format::joint_state;
    reader.lists_ = first;
    reader.names_ = are_names ? &items : member_column(items, "child_frame_id");
    reader.names_offset_ = are_names ? 0 : items.offset;
  }
  return reader;
}

int64_t SampleReader::count(RowRef row) const {
  if (std::cmp_greater_equal(row.index, messages_->length)) return 0;
  if (format_ == Format::rerun) return written_field(row).empty() ? 0 : 1;
  if (names_ == nullptr) return 0;
  return lists_ == nullptr ? 1 : Cell(*lists_, row.index).elements().count;
}

int64_t SampleReader::mean_count() const {
  return lists_ == nullptr ? 1 : lists_->child_data[0]->length / lists_->length;
}

std::string_view SampleReader::name(uint32_t row, int64_t item) const {
  const int64_t index = lists_ ? names_offset_ + lists_->GetValues<int32_t>(1)[row] + item : row;
  const std::string_view text = names_ ? to_text(Cell(*names_, index).bytes()) : "";
  if (format_ == Format::rerun) return text.empty() ? channel_->topic : rerun_frame(text);
  return format_ == Format::joint_state ? text : ros_frame(text);
}

std::string_view SampleReader::written_field(RowRef row) const {
  for (const std::string_view field : fields_) {
    if (row.written == nullptr || store::has_field(*row.written, field)) return field;
  }
  return {};
}

Sample SampleReader::read_rerun(uint32_t row) const {
  const Cell message(*messages_, row);
  std::string_view parent = rerun_frame(to_text(message["Transform3D:parent_frame"].bytes()));
  if (parent.empty()) parent = parent_path(channel_->topic).value_or("");
  return {.parent = std::string(parent), .value = read_affine(message)};
}

Sample SampleReader::read(RowRef row, const Position& position) const {
  const Cell message(*messages_, row.index);
  Sample sample;
  if (format_ == Format::rerun) {
    sample = read_rerun(row.index);
  } else if (format_ == Format::joint_state) {
    // A message may give only velocities or efforts.
    const double number = message["position"].element(position.item).number().value_or(0);
    sample.value = std::isfinite(number) ? Value(number) : bad_number;
    sample.stamp = read_stamp(message["header"]["stamp"]);
  } else {
    sample = read_transform(lists_ ? Cell(*lists_, row.index).element(position.item) : message);
  }
  sample.name = name(row.index, position.item);
  sample.position = position;
  sample.field = written_field(row);
  return sample;
}

}  // namespace tailrace::views::transforms
