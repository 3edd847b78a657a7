// What scene.h's types do.

#include <functional>

#include "views/scene/describe.h"
#include "views/scene/geometry.h"
#include "views/scene/readers.h"

namespace tailrace::views::scene {
namespace {

/// Hashes and measures shapes.
class Digest : public ShapeWriter {
 public:
  void flag(std::string_view name, bool value) override { number(name, value ? 1 : 0); }
  void number(std::string_view name, double value) override { numbers(name, {value}); }
  void numbers(std::string_view name, std::initializer_list<double> values) override {
    text(name, to_text(std::as_bytes(std::span(values))));
  }
  void text(std::string_view name, std::string_view value) override {
    mix(name);
    mix(value);
    bytes += value.size();
  }
  void texts(std::string_view name, std::span<const std::string> values) override {
    for (const std::string& value : values) text(name, value);
    bytes += values.size_bytes();
  }
  void array(std::string_view name, ElementType /*type*/, std::initializer_list<uint64_t> extents,
             Bytes data) override {
    mix(to_text(std::as_bytes(std::span(extents))));
    text(name, to_text(data));
  }

  uint64_t hash = 0;
  size_t bytes = 0;

 private:
  void mix(std::string_view part) {
    const std::array<uint64_t, 2> both = {hash, std::hash<std::string_view>()(part)};
    hash = std::hash<std::string_view>()(to_text(std::as_bytes(std::span(both))));
  }
};

/// Finds the first single number that is not finite, which JSON could not hold.
class FiniteCheck : public ShapeWriter {
 public:
  void flag(std::string_view /*name*/, bool /*value*/) override {}
  void number(std::string_view name, double value) override {
    if (status.ok() && !std::isfinite(value)) status = damaged("its ", name, " is not finite");
  }
  void numbers(std::string_view name, std::initializer_list<double> values) override {
    for (const double value : values) number(name, value);
  }
  void text(std::string_view /*name*/, std::string_view /*value*/) override {}
  void texts(std::string_view /*name*/, std::span<const std::string> /*values*/) override {}
  void array(std::string_view /*name*/, ElementType /*type*/,
             std::initializer_list<uint64_t> /*extents*/, Bytes /*data*/) override {}

  Status status;
};

/// Nothing unless all of the pose is finite.
std::optional<std::pair<Float3, Rotation>> to_floats(const Pose& pose) {
  const Float3 position = narrow(pose.position);
  const auto [x, y, z, w] = to_unit(pose.orientation);
  if (!is_finite(position) || !std::isfinite(x + y + z + w)) return std::nullopt;
  const Float3 axis = narrow({x, y, z});
  return std::pair(position, Rotation{axis.x, axis.y, axis.z, static_cast<float>(w)});
}

}  // namespace

void Solids::add(const Pose& pose, const Vector3& size, Color color) {
  const auto placed = to_floats(pose);
  if (!placed || !is_finite(narrow(size))) return;
  positions.push_back(placed->first);
  orientations.push_back(placed->second);
  sizes.push_back(narrow(size));
  colors.push_back(color);
}

void Poses::add(const Pose& pose) {
  const auto placed = to_floats(pose);
  if (!placed) return;
  positions.push_back(placed->first);
  orientations.push_back(placed->second);
}

Drawing::Drawing(Shapes shapes) : shapes_(std::move(shapes)) {
  Digest digest;
  for (Shape& shape : shapes_) {
    shape.pose.orientation = to_unit(shape.pose.orientation);
    describe(shape, digest);
    const auto* triangles = std::get_if<Triangles>(&shape.geometry);
    if (triangles && triangles->color) {
      const Mesh& mesh = *triangles->mesh;
      digest.bytes += heap_bytes(mesh.colors, mesh.uvs, mesh.texture.data);
    }
  }
  revision_ = to_hex(digest.hash);
  bytes_ = sizeof *this + heap_bytes(shapes_, revision_) + digest.bytes;
}

Result<Drawing> to_drawing(Result<Shapes> shapes, size_t room) {
  TR_TRY(shapes.status());
  FiniteCheck check;
  for (const Shape& shape : *shapes) describe(shape, check);
  TR_TRY(check.status);
  Drawing drawing(*std::move(shapes));
  TR_TRY(check_room("it", drawing.bytes(), room));
  return drawing;
}

}  // namespace tailrace::views::scene
