#include "native/builtins.h"

#include "native/members.h"

namespace tailrace::python {
namespace {

constexpr auto log_levels =
    std::to_array<std::string_view>({"unknown", "debug", "info", "warning", "error", "fatal"});
constexpr auto line_types = std::to_array<std::string_view>({"strip", "loop", "list"});

template <size_t Count>
std::array<double, Count> to_numbers(nb::handle value, const Name& name) {
  const nb::tuple items = to_tuple(value, name, "a sequence of numbers");
  if (items.size() != Count) {
    raise_value_error(name.text(), " must have ", Count, " numbers, not ", items.size());
  }
  std::array<double, Count> numbers{};
  for (size_t i = 0; i < Count; ++i) numbers[i] = to_number(items[i], name);
  return numbers;
}

Vector3 to_vector(nb::handle value, const Name& name) {
  const auto [x, y, z] = to_numbers<3>(value, name);
  return {x, y, z};
}

Quaternion to_quaternion(nb::handle value, const Name& name) {
  const auto [x, y, z, w] = to_numbers<4>(value, name);
  return {x, y, z, w};
}

Color to_color(nb::handle value, const Name& name) {
  const nb::tuple items = to_tuple(value, name, "a sequence of integers");
  if (items.size() != 3 && items.size() != 4) {
    raise_value_error(name.text(), " must have 3 or 4 integers, not ", items.size());
  }
  const auto part = [&](size_t i) {
    return static_cast<uint8_t>(i < items.size() ? to_integer(items[i], name, 0, 255) : 255);
  };
  return {part(0), part(1), part(2), part(3)};
}

Pose pose_of(const Members& from) {
  const nb::object pose = from.value<"pose">();
  if (pose.is_none()) return {};
  if (!nb::hasattr(pose, "orientation")) refuse_type(pose, from.name<"pose">(), "a Pose");
  const Members parts(pose, from.loans());
  return {parts.get<"position">(to_vector), parts.get<"orientation">(to_quaternion)};
}

/// Empty if the pixels do not tell.
std::string_view usual_encoding(const Buffer& pixels) {
  const auto shape = pixels.shape();
  if (shape.size() != 2 && shape.size() != 3) return {};
  const auto is = [&](ElementType type, Py_ssize_t channels) {
    return pixels.element_type() == type && (shape.size() == 2 ? 1 : shape[2]) == channels;
  };
  if (is(ElementType::uint8, 1)) return "mono8";
  if (is(ElementType::uint8, 3)) return "rgb8";
  if (is(ElementType::uint8, 4)) return "rgba8";
  if (is(ElementType::uint16, 1)) return "mono16";
  return is(ElementType::float32, 1) ? "32FC1" : "";
}

// Each fills in the members that are its type's own. read_builtin() does those that types share.

void fill(const Members& from, Scalars& out) {
  out.value = from.optional<"value">(to_number);
  out.values = from.get<"values">(&Loans::numbers);
}

void fill(const Members& from, TextLog& out) {
  out.message = from.text<"message">();
  out.level = from.get<"level">(to_enum<LogLevel, log_levels>);
  out.name = from.text<"name">();
  out.file = from.text<"file">();
  out.line = from.get<"line">(to_uint32);
}

void fill(const Members& from, Tensor& out) {
  const Buffer& data = from.array<"data">();
  out.shape = from.loans().make<std::vector<uint64_t>>(data.shape().begin(), data.shape().end());
  out.dimension_names = from.get<"dimension_names">(&Loans::texts);
  out.element_type = data.element_type().value_or(ElementType::uint8);
  out.data = data.values();
}

void fill(const Members& from, Image& out) {
  const Buffer& pixels = from.array<"data">();
  const auto extent = [&](size_t axis) {
    if (pixels.shape().size() >= 2) return static_cast<uint32_t>(pixels.shape()[axis]);
    raise_value_error("Image: data of the shape ", pixels.shape_text(),
                      " needs a width and a height");
  };
  const std::optional<uint32_t> width = from.optional<"width">(to_uint32);
  const std::optional<uint32_t> height = from.optional<"height">(to_uint32);
  out.width = width ? *width : extent(1);
  out.height = height ? *height : extent(0);
  out.encoding = from.text<"encoding">();
  if (out.encoding.empty()) out.encoding = usual_encoding(pixels);
  if (out.encoding.empty()) {
    raise_value_error(
        "Image: data needs an encoding, unless it is uint8 with 1, 3 or 4 channels, or uint16 or "
        "float32 with 1");
  }
  out.data = pixels.values();
  out.step = from.get<"step">(to_uint32);
}

void fill(const Members& from, EncodedImage& out) { out.format = from.text<"format">(); }

void fill(const Members& from, Pinhole& out) {
  out.width = from.get<"width">(to_uint32);
  out.height = from.get<"height">(to_uint32);
  out.fx = from.get<"fx">(to_number);
  out.fy = from.optional<"fy">(to_number);
  out.cx = from.optional<"cx">(to_number);
  out.cy = from.optional<"cy">(to_number);
  out.distortion_model = from.text<"distortion_model">();
  out.distortion = from.get<"distortion">(&Loans::numbers);
}

void fill(const Members& from, Transform3D& out) {
  out.parent_frame_id = from.text<"parent_frame_id">();
  out.child_frame_id = from.text<"child_frame_id">();
  out.translation = from.get<"translation">(to_vector);
  out.rotation = from.get<"rotation">(to_quaternion);
}

void fill(const Members& from, GpsFix& out) {
  out.latitude = from.get<"latitude">(to_number);
  out.longitude = from.get<"longitude">(to_number);
  out.altitude = from.get<"altitude">(to_number);
  out.position_covariance = from.get<"position_covariance">(&Loans::numbers);
  out.heading = from.optional<"heading">(to_number);
  out.velocity = from.optional<"velocity">(to_vector);
}

void fill(const Members& from, Lines& out) {
  out.type = from.get<"type">(to_enum<LineType, line_types>);
  out.thickness = from.get<"thickness">(to_number);
  out.thickness_in_pixels = from.get<"thickness_in_pixels">(to_bool);
}

void fill(const Members& from, Boxes& out) {
  out.centers = from.get<"centers">(&Loans::points);
  out.sizes = from.get<"sizes">(&Loans::points);
  out.rotations = from.get<"rotations">(&Loans::rotations);
}

void fill(const Members& from, Asset3D& out) {
  out.media_type = from.text<"media_type">();
  out.scale = from.get<"scale">(to_vector);
}

void fill(const Members& from, CompressedVideo& out) {
  out.data = from.get<"data">(&Loans::bytes);
  out.format = from.text<"format">();
}

void fill(const Members& from, VideoFrameReference& out) {
  out.video_time_ns = from.get<"video_time_ns">(to_int64);
  out.video_topic = from.text<"video_topic">();
}

template <typename T>
void read_builtin(nb::handle message, Loans& loans, Builtin& builtin) {
  const Members from(message, loans);
  T& out = builtin.emplace<T>();
  if constexpr (requires { fill(from, out); }) fill(from, out);
  if constexpr (requires { out.contents; }) out.contents = from.get<"contents">(&Loans::bytes);
  if constexpr (requires { out.positions; }) out.positions = from.get<"positions">(&Loans::points);
  if constexpr (requires { out.indices; }) out.indices = from.get<"indices">(&Loans::indices);
  if constexpr (requires { out.colors; }) out.colors = from.get<"colors">(&Loans::colors);
  if constexpr (requires { out.color; }) out.color = from.optional<"color">(to_color);
  if constexpr (requires { out.pose; }) out.pose = pose_of(from);
  if constexpr (requires { out.id; }) out.id = from.text<"id">();
  if constexpr (requires { out.frame_id; }) out.frame_id = from.text<"frame_id">();
  if constexpr (requires { out.lifetime_ns; }) out.lifetime_ns = from.get<"lifetime_ns">(to_int64);
  if constexpr (requires { out.timestamp_ns; }) {
    out.timestamp_ns = from.optional<"timestamp_ns">(to_int64);
  }
}

}  // namespace

BuiltinReader builtin_reader(std::string_view name) {
  const std::map<std::string_view, BuiltinReader> readers = {
      {"Scalars", read_builtin<Scalars>},
      {"TextLog", read_builtin<TextLog>},
      {"Tensor", read_builtin<Tensor>},
      {"Image", read_builtin<Image>},
      {"EncodedImage", read_builtin<EncodedImage>},
      {"Pinhole", read_builtin<Pinhole>},
      {"Transform3D", read_builtin<Transform3D>},
      {"Points3D", read_builtin<Points3D>},
      {"GpsFix", read_builtin<GpsFix>},
      {"Lines", read_builtin<Lines>},
      {"Boxes", read_builtin<Boxes>},
      {"Mesh3D", read_builtin<Mesh3D>},
      {"Asset3D", read_builtin<Asset3D>},
      {"CompressedVideo", read_builtin<CompressedVideo>},
      {"AssetVideo", read_builtin<AssetVideo>},
      {"VideoFrameReference", read_builtin<VideoFrameReference>},
  };
  return readers.at(name);
}

}  // namespace tailrace::python
