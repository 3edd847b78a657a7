#pragma once

#include "views/scene/scene.h"

// What each spatial type draws.

namespace tailrace::views::scene {

struct Reading {
  cache::Scope& scope;
  size_t room = SIZE_MAX;     ///< Shapes of more bytes are refused.
  std::string_view color_by;  ///< As in SceneQuery.
};

// For what has no colour of its own. Each stands out on a light and on a dark background.
inline constexpr Color default_blue = {59, 130, 246};
inline constexpr Color default_green = {34, 170, 94};
inline constexpr Color default_pink = {217, 70, 200};

using MessageReader = Result<Shapes>(const store::Latest& message, const Reading& reading);

// In clouds.cc.
MessageReader read_point_cloud2, read_point_cloud1, read_foxglove_cloud;
MessageReader read_ros_scan, read_foxglove_scan;

// In grids.cc.
MessageReader read_occupancy_grid, read_foxglove_grid;

// In poses.cc.
MessageReader read_one_pose, read_pose_list, read_path, read_point, read_polygon, read_camera;

Result<Shapes> read_marker(const columns::Cell& marker, const Reading& reading);
Result<Shapes> read_scene_entity(const columns::Cell& entity, const Reading& reading);

/// An item for each archetype.
Result<Items> rerun_items(cache::Scope& scope, const SceneQuery& query);

/// Refuses shapes whose placement or size is not finite, or which take more than `room` bytes.
Result<Drawing> to_drawing(Result<Shapes> shapes, size_t room);

/// An item, as the resolver keeps it.
struct KeptItem {
  Item item;

  /// Or an error in its place. False where what shows is not drawn.
  bool has_drawing() const { return !item.drawing.ok() || *item.drawing; }
  size_t bytes() const {
    return sizeof *this + heap_bytes(item.id, item.frame_id) +
           (item.drawing.ok() && *item.drawing ? (*item.drawing)->bytes() : 0);
  }
};

}  // namespace tailrace::views::scene
