#pragma once

#include <vector>

#include "columns/cell.h"
#include "tailrace/status.h"
#include "tailrace/types/geometry.h"

// Reads the values of Rerun's components.

namespace tailrace::archetypes {

/// As element_or_last(). 0 if there is none.
double number_at(const columns::Cell& list, int64_t index);

Vector3 to_vector(const columns::Cell& list);
Float3 to_floats(const columns::Cell& list, double factor = 1);
std::vector<Float3> to_positions(const columns::Cell& list);

/// From 0xRRGGBBAA. White if there is none.
Color to_color(const columns::Cell& cell);
/// None, one for all, or one for each of `count`.
std::vector<Color> to_colors(const columns::Cell& list, size_t count);

/// `b`, and then `a`.
Quaternion multiply(const Quaternion& a, const Quaternion& b);
Quaternion conjugate(const Quaternion& q);

// Each of these three gives no rotation for a null.

Quaternion from_xyzw(const columns::Cell& list);
Quaternion from_axis_angle(const columns::Cell& rotation);
/// Of a column-major matrix, less the scale of each column.
Quaternion from_matrix(const columns::Cell& matrix);

/// ROS's name for an ImageFormat. In media.cc.
Result<std::string_view> encoding_of(const columns::Cell& format, bool is_depth);

}  // namespace tailrace::archetypes
