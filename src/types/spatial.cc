#include "tailrace/types/spatial.h"

#include <cmath>

#include "types/adapter.h"
#include "types/checks.h"
#include "types/foxglove.h"

namespace tailrace {
namespace {

using foxglove::Fixed32;

struct FrameTransform {
  foxglove::Timestamp timestamp;
  std::string_view parent_frame_id;
  std::string_view child_frame_id;
  Vector3 translation;
  Quaternion rotation;
  TAILRACE_FIELDS("foxglove.FrameTransform", timestamp, parent_frame_id, child_frame_id,
                  translation, rotation);
};

enum class NumericType : uint8_t { uint8 = 1, float32 = 7 };

constexpr auto numeric_types = std::to_array<EnumValue>({
    {"UNKNOWN", 0},
    {"UINT8", NumericType::uint8},
    {"INT8", 2},
    {"UINT16", 3},
    {"INT16", 4},
    {"UINT32", 5},
    {"INT32", 6},
    {"FLOAT32", NumericType::float32},
    {"FLOAT64", 8},
});

struct PackedElementField {
  std::string_view name;
  Fixed32 offset;
  NumericType type;
  TAILRACE_FIELDS("foxglove.PackedElementField", name, offset, type);
};

/// A Float3, and then a Color if the cloud has any.
constexpr auto point_layout = std::to_array<PackedElementField>({
    {"x", Fixed32{0}, NumericType::float32},
    {"y", Fixed32{4}, NumericType::float32},
    {"z", Fixed32{8}, NumericType::float32},
    {"red", Fixed32{12}, NumericType::uint8},
    {"green", Fixed32{13}, NumericType::uint8},
    {"blue", Fixed32{14}, NumericType::uint8},
    {"alpha", Fixed32{15}, NumericType::uint8},
});

/// Bytes that are put in point_layout only as they are written.
struct PackedPoints {
  uint32_t stride() const { return sizeof(Float3) + (colors.empty() ? 0 : sizeof(Color)); }

  std::span<const Float3> positions;
  std::span<const Color> colors;
};

struct PointCloud {
  foxglove::Timestamp timestamp;
  std::string_view frame_id;
  Pose pose;
  Fixed32 point_stride;
  std::span<const PackedElementField> fields;
  PackedPoints data;
  TAILRACE_FIELDS("foxglove.PointCloud", timestamp, frame_id, pose, point_stride, fields, data);
};

enum class CovarianceType : uint8_t { unknown = 0, known = 3 };

constexpr auto covariance_types = std::to_array<EnumValue>({{"UNKNOWN", CovarianceType::unknown},
                                                            {"APPROXIMATED", 1},
                                                            {"DIAGONAL_KNOWN", 2},
                                                            {"KNOWN", CovarianceType::known}});
constexpr std::array<double, 9> no_covariance = {};

struct LocationFix {
  double latitude;
  double longitude;
  double altitude;
  std::span<const double> position_covariance;
  CovarianceType position_covariance_type;
  foxglove::Timestamp timestamp;
  std::string_view frame_id;
  std::optional<Color> color;
  std::span<const foxglove::KeyValuePair> metadata;
  std::optional<double> heading;
  std::optional<Vector3> velocity;
  TAILRACE_FIELDS("foxglove.LocationFix", latitude, longitude, altitude, position_covariance,
                  position_covariance_type, timestamp, frame_id, color, metadata, heading,
                  velocity);
};

Status check_degrees(std::string_view argument, double degrees, int limit) {
  if (std::isnan(degrees) || std::abs(degrees) <= limit) return {};
  return invalid_argument(argument, " is ", degrees, ", outside ", -limit, " to ", limit);
}

}  // namespace

template <>
constexpr EnumTable enum_table<NumericType> = foxglove::nested_enum("NumericType", numeric_types);
template <>
constexpr EnumTable enum_table<CovarianceType> =
    foxglove::nested_enum("PositionCovarianceType", covariance_types);

namespace detail {

template <>
struct Codec<PackedPoints> {
  static constexpr ProtoType type = ProtoType::bytes;
  static constexpr WireType wire_type = WireType::delimited;

  static size_t size(const PackedPoints& points) {
    return points.positions.size() * points.stride();
  }
  static std::byte* write(std::byte* out, const PackedPoints& points) {
    const auto [positions, colors] = points;
    if (colors.empty()) return put_bytes(out, positions.data(), positions.size_bytes());
    const size_t color_step = colors.size() == 1 ? 0 : 1;
    for (size_t i = 0; i < positions.size(); ++i) {
      out = put_bytes(out, &positions[i], sizeof(Float3));
      out = put_bytes(out, &colors[i * color_step], sizeof(Color));
    }
    return out;
  }
};

template <>
struct Adapter<Transform3D> {
  static constexpr std::string_view name = "Transform3D";

  static Status check(const Transform3D& transform) {
    if (transform.parent_frame_id.empty()) return invalid_argument("parent_frame_id is empty");
    if (transform.child_frame_id.empty()) return invalid_argument("child_frame_id is empty");
    if (transform.child_frame_id == transform.parent_frame_id) {
      return invalid_argument("child_frame_id and parent_frame_id are both \"",
                              printable(transform.child_frame_id), '"');
    }
    TR_TRY(check_finite("translation", transform.translation));
    return check_rotation("rotation", transform.rotation);
  }

  static FrameTransform to_wire(const Transform3D& transform, int64_t time_ns) {
    return {foxglove::timestamp_of(transform, time_ns), transform.parent_frame_id,
            transform.child_frame_id, transform.translation, transform.rotation};
  }
};

template <>
struct Adapter<Points3D> {
  static constexpr std::string_view name = "Points3D";

  static Status check(const Points3D& points) {
    TR_TRY(check_one_or_each("colors", points.colors.size(), points.positions.size(), "position"));
    return check_pose(points.pose);
  }

  static PointCloud to_wire(const Points3D& points, int64_t time_ns) {
    const PackedPoints packed = {points.positions, points.colors};
    return {
        .timestamp = foxglove::timestamp_of(points, time_ns),
        .frame_id = points.frame_id,
        .pose = points.pose,
        .point_stride = Fixed32{packed.stride()},
        .fields = std::span(point_layout).first(points.colors.empty() ? 3 : point_layout.size()),
        .data = packed};
  }
};

template <>
struct Adapter<GpsFix> {
  static constexpr std::string_view name = "GpsFix";

  static Status check(const GpsFix& fix) {
    TR_TRY(check_degrees("latitude", fix.latitude, 90));
    TR_TRY(check_degrees("longitude", fix.longitude, 180));
    const size_t count = fix.position_covariance.size();
    if (count == 0 || count == no_covariance.size()) return {};
    return invalid_argument("position_covariance has ", count_of(count, "value"), ", not 9");
  }

  static LocationFix to_wire(const GpsFix& fix, int64_t time_ns) {
    const bool is_known = !fix.position_covariance.empty();
    return {.latitude = fix.latitude,
            .longitude = fix.longitude,
            .altitude = fix.altitude,
            .position_covariance = is_known ? fix.position_covariance : no_covariance,
            .position_covariance_type = is_known ? CovarianceType::known : CovarianceType::unknown,
            .timestamp = foxglove::timestamp_of(fix, time_ns),
            .frame_id = fix.frame_id,
            .color = fix.color,
            .heading = fix.heading,
            .velocity = fix.velocity};
  }
};

template struct BuiltinEncoder<Transform3D>;
template struct BuiltinEncoder<Points3D>;
template struct BuiltinEncoder<GpsFix>;

}  // namespace detail
}  // namespace tailrace
