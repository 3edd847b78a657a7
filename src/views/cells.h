#pragma once

#include <span>
#include <vector>

#include "columns/cell.h"
#include "tailrace/status.h"
#include "tailrace/time_range.h"
#include "tailrace/types/geometry.h"

// The parts that ROS's and Foxglove's spatial messages share. A number that is null, as where JSON
// leaves a member out, is 0.

namespace tailrace::views {

inline double number(const columns::Cell& cell) { return cell.number().value_or(0); }
inline bool is_set(const columns::Cell& flag) { return number(flag) != 0; }

/// Of an integer, or of two parts however its encoding names them. Nothing if it is out of range.
std::optional<Time> read_stamp(const columns::Cell& stamp);
Vector3 read_vector(const columns::Cell& vector);
/// An orientation of zeros is none.
Pose read_pose(const columns::Cell& pose);
/// White if it is null.
Color read_color(const columns::Cell& color);

// These go straight through a list's column, since a Cell for each would be ten times slower.
// `name` is the list's, for an error.

Result<std::vector<float>> read_floats(const columns::Cell::Elements& list, std::string_view name);
/// One that is out of range becomes UINT32_MAX.
Result<std::vector<uint32_t>> read_indices(const columns::Cell::Elements& list,
                                           std::string_view name);
Result<std::vector<Float3>> read_points(const columns::Cell& list, std::string_view name);
Result<std::vector<Color>> read_colors(const columns::Cell& list, std::string_view name);

}  // namespace tailrace::views
