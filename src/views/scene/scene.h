#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "views/mesh.h"
#include "views/message.h"

/// What a 3D panel draws of a topic, whatever its type. docs/scenes.md describes each member.
namespace tailrace::views::scene {

/// Laid out as a row of an (N, 4) array of float32.
struct Rotation {
  float x = 0;
  float y = 0;
  float z = 0;
  float w = 1;
};

/// A field's value at each point or cell, for the page to colour by.
struct Values {
  std::string field;
  std::vector<float> values;
  float least = 0;  ///< Of those that are finite.
  float greatest = 0;
};

struct Points {
  std::vector<Float3> positions;  ///< All finite.
  double size = 2;
  bool size_in_pixels = true;
  std::vector<std::string> fields;  ///< What `color_by` accepts.
  std::vector<Color> colors;        ///< One for all, or one for each. None if it has `values`.
  std::optional<Values> values;
};

struct Segments {
  std::vector<Float3> positions;  ///< Two for each segment.
  std::vector<Color> colors;      ///< One for all, or one for each position.
  double width = 2;
  bool width_in_pixels = true;
};

enum class Solid : uint8_t { box, sphere, cylinder, cone, arrow };

/// Instances of a unit solid. The lists are equally long.
struct Solids {
  static constexpr size_t instance_bytes = 2 * sizeof(Float3) + sizeof(Rotation) + sizeof(Color);

  Solid solid = Solid::box;
  bool is_wireframe = false;
  std::vector<Float3> positions;
  std::vector<Rotation> orientations;
  std::vector<Float3> sizes;  ///< Whole extents.
  std::vector<Color> colors;

  /// Leaves out one that is not finite.
  void add(const Pose& pose, const Vector3& size, Color color);
};

struct Poses {
  std::vector<Float3> positions;
  std::vector<Rotation> orientations;

  /// Leaves out one that is not finite.
  void add(const Pose& pose);
};

struct Triangles {
  /// Shared, so that one cached file can serve many shapes. Its own pose and scale are ignored.
  std::shared_ptr<const Mesh> mesh;
  std::optional<Color> color;  ///< Replaces the mesh's colours and texture.
};

struct Text {
  std::string text;
  double size = 1;
  bool size_in_pixels = false;
  Color color;
};

/// Has one of `occupancy`, `colors` and `values`, row after row.
struct Grid {
  uint32_t rows = 0;
  uint32_t columns = 0;
  std::array<double, 2> cell_size = {};
  std::vector<std::string> fields;  ///< What `color_by` accepts.
  std::vector<int8_t> occupancy;
  std::vector<Color> colors;
  std::optional<Values> values;
};

struct Frustum {
  uint32_t width = 0;
  uint32_t height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
};

struct Shape {
  std::variant<Points, Segments, Solids, Poses, Triangles, Text, Grid, Frustum> geometry;
  Pose pose;                  ///< In the item's frame.
  Vector3 scale = {1, 1, 1};  ///< Applied before `pose`.
};

using Shapes = std::vector<Shape>;

/// The costly part of an item, which is what the resolver keeps.
class Drawing {
 public:
  explicit Drawing(Shapes shapes);

  const Shapes& shapes() const { return shapes_; }
  /// A hash of all that the shapes hold.
  const std::string& revision() const { return revision_; }
  size_t bytes() const { return bytes_; }

 private:
  Shapes shapes_;
  std::string revision_;
  size_t bytes_ = 0;
};

/// One message, marker, scene entity or link of a robot.
struct Item {
  std::string id;
  std::optional<Time> time;  ///< Of its row. Nothing if that is static.
  std::string frame_id;
  std::optional<Time> stamp;  ///< When to look its frame up. Nothing for at the cursor.
  /// An error here, so that one damaged item does not hide the others. Never null.
  View<Drawing> drawing = nullptr;
};

using Items = std::vector<Item>;

struct SceneQuery : MessageQuery {
  std::string color_by;  ///< A field of a cloud, scan or grid. Empty for the default.
};

/// What a topic shows at a time. Fails if the topic is not spatial.
Result<Items> items(cache::Scope& scope, const SceneQuery& query);

}  // namespace tailrace::views::scene
