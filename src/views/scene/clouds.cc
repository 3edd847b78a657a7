// Point clouds and laser scans.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "views/cells.h"
#include "views/scene/packed.h"
#include "views/scene/parts.h"
#include "views/scene/readers.h"

namespace tailrace::views::scene {
namespace {

using columns::Cell;

constexpr double scan_pixels = 3;

Status check_room_for_points(uint64_t count, size_t room) {
  return check_room(concat("a cloud of ", count_of(count, "point")),
                    saturating_product({count, sizeof(Float3) + sizeof(Color)}), room);
}

Shapes only(Points points, const Pose& pose = {}) {
  Shapes shapes;
  shapes.push_back({finish(std::move(points)), pose});
  return shapes;
}

Result<Shapes> read_packed(PackedLayout layout, Bytes data, const Pose& pose,
                           const Reading& reading) {
  TR_ASSIGN(const Packed cloud, Packed::open(std::move(layout), data));
  TR_TRY(check_room_for_points(cloud.size(), reading.room));
  const auto is_there = [&](const char* axis) { return cloud.find(axis) != nullptr; };
  if (cloud.size() > 0 && std::ranges::count_if(std::array{"x", "y", "z"}, is_there) < 2) {
    return unsupported("it needs two of the fields x, y and z, but has ",
                       printable(join(cloud.names(), ", ")));
  }
  TR_ASSIGN(Coloring coloring, cloud.coloring(reading.color_by, {"intensity", "z"}));
  return only({.positions = cloud.positions(),
               .fields = cloud.names(),
               .colors = std::move(coloring.colors),
               .values = std::move(coloring.values)},
              pose);
}

struct Sweep {
  double first_angle = 0;
  double angle_step = 0;
  /// A reading beyond these is no return.
  double least_range = 0;
  double greatest_range = HUGE_VAL;
  Pose pose;
};

Result<Shapes> read_scan(const store::Latest& message, const Sweep& sweep, const Reading& reading) {
  const Cell::Elements readings = message["ranges"].elements();
  TR_TRY(check_room_for_points(readings.count, reading.room));
  TR_ASSIGN(std::vector<float> ranges, read_floats(readings, "ranges"));
  Points points{.size = scan_pixels, .fields = {"x", "y", "z", "range"}};
  points.positions.reserve(ranges.size());
  for (double index = 0; const double range : ranges) {
    const double angle = sweep.first_angle + index++ * sweep.angle_step;
    const bool is_return = range >= sweep.least_range && range <= sweep.greatest_range;
    points.positions.push_back({static_cast<float>(is_return ? range * std::cos(angle) : NAN),
                                static_cast<float>(range * std::sin(angle)), 0});
  }
  const Cell::Elements intensities = message["intensities"].elements();
  const bool has_intensities = intensities.count > 0 && intensities.count == readings.count;
  if (has_intensities) points.fields.emplace_back("intensity");

  const std::string_view field = reading.color_by.empty() ? points.fields.back() : reading.color_by;
  if (field == "range") {
    points.values = {"range", std::move(ranges)};
  } else if (field == "intensity" && has_intensities) {
    TR_ASSIGN(std::vector<float> values, read_floats(intensities, "intensities"));
    points.values = {"intensity", std::move(values)};
  } else {
    points.values = coordinate(field, points.positions);
    if (!points.values) return unknown_name("field", field, points.fields);
  }
  return only(std::move(points), sweep.pose);
}

}  // namespace

Result<Shapes> read_point_cloud2(const store::Latest& message, const Reading& reading) {
  const Members members(message, "a point cloud");
  PackedLayout layout{.is_big_endian = is_set(message["is_bigendian"]),
                      .fields = read_ros_fields(message["fields"])};
  TR_ASSIGN(const Bytes data, members.blob("data"));
  TR_ASSIGN(layout.rows, members.count("height"));
  TR_ASSIGN(layout.columns, members.count("width"));
  TR_ASSIGN(layout.stride, members.count("point_step"));
  TR_ASSIGN(layout.row_stride, members.count("row_step"));
  if (layout.row_stride == 0) layout.row_stride = layout.columns * layout.stride;
  return read_packed(std::move(layout), data, {}, reading);
}

Result<Shapes> read_foxglove_cloud(const store::Latest& message, const Reading& reading) {
  const Members members(message, "a point cloud");
  PackedLayout layout{.fields = read_foxglove_fields(message["fields"])};
  TR_ASSIGN(const Bytes data, members.blob("data"));
  TR_ASSIGN(layout.stride, members.count("point_stride"));
  if (!data.empty()) {
    if (layout.stride == 0 || data.size() % layout.stride != 0) {
      return damaged("its data has ", count_of(data.size(), "byte"),
                     ", which is not a multiple of its point_stride of ", layout.stride);
    }
    layout.columns = data.size() / layout.stride;
  }
  return read_packed(std::move(layout), data, read_pose(message["pose"]), reading);
}

Result<Shapes> read_point_cloud1(const store::Latest& message, const Reading& reading) {
  const int64_t count = message["points"].elements().count;
  TR_TRY(check_room_for_points(count, reading.room));
  Points points{.fields = {"x", "y", "z"}};
  TR_ASSIGN(points.positions, read_points(message["points"], "points"));
  std::map<std::string, Cell::Elements, std::less<>> channels;
  for (const Cell& channel : message["channels"].items()) {
    const Cell::Elements values = channel["values"].elements();
    if (values.count == count && channels.emplace(channel["name"].text(), values).second) {
      points.fields.push_back(channel["name"].text());
    }
  }
  std::string_view field = reading.color_by;
  for (const char* name : {"rgb", "intensity", "intensities"}) {
    if (field.empty() && channels.contains(name)) field = name;
  }
  const auto channel = channels.find(field);
  if (channel == channels.end()) {
    points.values = coordinate(field.empty() ? "z" : field, points.positions);
    if (!points.values) return unknown_name("field", field, points.fields);
    return only(std::move(points));
  }
  TR_ASSIGN(std::vector<float> values, read_floats(channel->second, "channels.values"));
  if (field == "rgb") {
    for (const float value : values) {
      const auto [blue, green, red, unused] = std::bit_cast<std::array<uint8_t, 4>>(value);
      points.colors.push_back({red, green, blue});
    }
  } else {
    points.values = {channel->first, std::move(values)};
  }
  return only(std::move(points));
}

Result<Shapes> read_ros_scan(const store::Latest& message, const Reading& reading) {
  const double greatest = number(message["range_max"]);
  return read_scan(message,
                   {.first_angle = number(message["angle_min"]),
                    .angle_step = number(message["angle_increment"]),
                    .least_range = number(message["range_min"]),
                    .greatest_range = greatest > 0 ? greatest : HUGE_VAL},
                   reading);
}

Result<Shapes> read_foxglove_scan(const store::Latest& message, const Reading& reading) {
  const double first = number(message["start_angle"]);
  const auto steps = static_cast<double>(message["ranges"].elements().count - 1);
  return read_scan(message,
                   {.first_angle = first,
                    .angle_step = steps > 0 ? (number(message["end_angle"]) - first) / steps : 0,
                    .pose = read_pose(message["pose"])},
                   reading);
}

}  // namespace tailrace::views::scene
