#pragma once

#include "tailrace/types/scene.h"
#include "views/scene/scene.h"

// What the readers of several types build their shapes from.

namespace tailrace::views::scene {

/// Drops the points that are not finite, and finds the range of the others' values.
Points finish(Points points);

/// The values of the coordinate that `name` names, if it names one.
std::optional<Values> coordinate(std::string_view name, const std::vector<Float3>& positions);

/// Adds the segment unless an end is not finite. Returns whether it did.
bool add_segment(Segments& segments, Float3 from, Float3 to);

/// Joins the `points` of a line marker or primitive, by its `indices` if it has any, in its
/// `colors` or `color`.
Result<Segments> read_segments(const columns::Cell& line, LineType type, size_t room);

struct ArrowSize {
  double shaft_length = 0;
  double shaft_diameter = 0;
  double head_length = 0;
  double head_diameter = 0;
};

/// Arrows of stated proportions, which the unit arrow cannot take.
class Arrows {
 public:
  /// From the pose's position, along its +x.
  void add(const Pose& pose, const ArrowSize& size, Color color);
  void move_to(Shapes& shapes, const Pose& placement = {}) &&;

 private:
  Solids shafts_{Solid::cylinder};
  Solids heads_{Solid::cone};
};

/// Adds them as a shape, unless there is none.
void add_solids(Shapes& shapes, Solids solids, const Pose& placement = {});

/// Placed by its own pose and scale, and with one colour if all its vertices have the same.
Shape to_shape(Mesh mesh);

/// The meshes of a model's file, one for each texture, in the file's own axes.
Result<Shapes> import_shapes(Bytes file, std::string_view media_type, size_t room);

/// Stands a glTF model, whose y is up, on the xy plane. Other formats do not say which way is up.
void turn_upright(Shape& model);

/// Scales and then poses a shape, which so far is turned only about x, by quarter turns.
void place(Shape& model, const Pose& pose, const Vector3& scale);

/// Gives a mesh this one colour.
void paint(Shape& model, Color color);

}  // namespace tailrace::views::scene
