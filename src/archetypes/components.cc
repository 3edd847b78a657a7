#include "archetypes/components.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "archetypes/entity.h"

namespace tailrace::archetypes {
namespace {

using columns::Cell;

bool is_whole(const arrow::ArrayData& column, arrow::Type::type type) {
  return column.type->id() == type && column.GetNullCount() == 0;
}

/// The elements of a column of lists of floats. Null if it is anything else, or has a null.
const float* floats_of(const arrow::ArrayData& lists) {
  if (!is_whole(lists, arrow::Type::LIST)) return nullptr;
  const arrow::ArrayData& elements = *lists.child_data[0];
  return is_whole(elements, arrow::Type::FLOAT) ? elements.GetValues<float>(1) : nullptr;
}

Color unpack(uint32_t rgba) {
  return {static_cast<uint8_t>(rgba >> 24), static_cast<uint8_t>(rgba >> 16),
          static_cast<uint8_t>(rgba >> 8), static_cast<uint8_t>(rgba)};
}

Quaternion normalize(const Quaternion& q) {
  const double length = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return {q.x / length, q.y / length, q.z / length, q.w / length};
}

}  // namespace

double number_at(const Cell& list, int64_t index) {
  return element_or_last(list, index).number().value_or(0);
}

Vector3 to_vector(const Cell& list) {
  return {number_at(list, 0), number_at(list, 1), number_at(list, 2)};
}

Float3 to_floats(const Cell& list, double factor) {
  const auto [x, y, z] = to_vector(list);
  return {static_cast<float>(x * factor), static_cast<float>(y * factor),
          static_cast<float>(z * factor)};
}

std::vector<Float3> to_positions(const Cell& list) {
  const auto [column, first, count] = list.elements();
  std::vector<Float3> positions(count);
  const float* floats = count > 0 ? floats_of(*column) : nullptr;
  const int32_t* starts = floats ? column->GetValues<int32_t>(1) + first : nullptr;
  for (int64_t i = 0; i < count; ++i) {
    // A Cell for each number would be twenty times slower.
    if (starts && starts[i + 1] - starts[i] == 3) {
      positions[i] = {floats[starts[i]], floats[starts[i] + 1], floats[starts[i] + 2]};
    } else {
      positions[i] = to_floats({*column, first + i});
    }
  }
  return positions;
}

Color to_color(const Cell& cell) {
  return unpack(static_cast<uint32_t>(cell.integer().value_or(UINT32_MAX)));
}

std::vector<Color> to_colors(const Cell& list, size_t count) {
  const auto [column, first, given] = list.elements();
  std::vector<Color> colors(given <= 1 ? given : count);
  const bool is_plain = given > 0 && is_whole(*column, arrow::Type::UINT32);
  const uint32_t* packed = is_plain ? column->GetValues<uint32_t>(1) + first : nullptr;
  for (int64_t i = 0; i < std::ssize(colors); ++i) {
    colors[i] = packed && i < given ? unpack(packed[i]) : to_color(element_or_last(list, i));
  }
  return colors;
}

Quaternion multiply(const Quaternion& a, const Quaternion& b) {
  return {
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

Quaternion conjugate(const Quaternion& q) { return {-q.x, -q.y, -q.z, q.w}; }

Quaternion from_xyzw(const Cell& list) {
  if (list.is_null()) return {};
  return normalize(
      {number_at(list, 0), number_at(list, 1), number_at(list, 2), number_at(list, 3)});
}

Quaternion from_axis_angle(const Cell& rotation) {
  const double angle = rotation["angle"].number().value_or(0);
  if (angle == 0) return {};
  const auto [x, y, z] = to_vector(rotation["axis"]);
  const double factor = std::sin(angle / 2) / std::hypot(x, y, z);
  return {x * factor, y * factor, z * factor, std::cos(angle / 2)};
}

Quaternion from_matrix(const Cell& matrix) {
  if (matrix.is_null()) return {};
  const auto m = [&](int64_t row, int64_t column) {
    const auto in_column = [&](int64_t i) { return number_at(matrix, 3 * column + i); };
    return in_column(row) / std::hypot(in_column(0), in_column(1), in_column(2));
  };
  // Each is the quaternion times one of its own parts. The largest loses the least precision.
  const std::array<Quaternion, 4> multiples = {{
      {1 + m(0, 0) - m(1, 1) - m(2, 2), m(0, 1) + m(1, 0), m(0, 2) + m(2, 0), m(2, 1) - m(1, 2)},
      {m(0, 1) + m(1, 0), 1 - m(0, 0) + m(1, 1) - m(2, 2), m(1, 2) + m(2, 1), m(0, 2) - m(2, 0)},
      {m(0, 2) + m(2, 0), m(1, 2) + m(2, 1), 1 - m(0, 0) - m(1, 1) + m(2, 2), m(1, 0) - m(0, 1)},
      {m(2, 1) - m(1, 2), m(0, 2) - m(2, 0), m(1, 0) - m(0, 1), 1 + m(0, 0) + m(1, 1) + m(2, 2)},
  }};
  const std::array squares = {multiples[0].x, multiples[1].y, multiples[2].z, multiples[3].w};
  return normalize(multiples.at(std::ranges::max_element(squares) - squares.begin()));
}

}  // namespace tailrace::archetypes
