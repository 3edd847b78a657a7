#include "views/mesh.h"

#include <algorithm>
#include <cmath>

namespace tailrace::views {
namespace {

// Doubles hold the products of any floats.

Vector3 difference(Float3 a, Float3 b) {
  return {double{a.x} - b.x, double{a.y} - b.y, double{a.z} - b.z};
}

Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

std::optional<Float3> to_unit(const Vector3& v) {
  const double length = std::sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
  if (!std::isnormal(length)) return std::nullopt;
  const auto part = [inverse = 1 / length](double value) {
    return static_cast<float>(value * inverse);
  };
  return Float3{part(v.x), part(v.y), part(v.z)};
}

Status check_triangles(const Mesh& mesh) {
  if (mesh.indices.size() % 3 == 0) return check_indices(mesh.indices, mesh.positions.size());
  return damaged("it has ", count_of(mesh.indices.size(), "corner"),
                 ", which is not a multiple of 3");
}

std::optional<Bounds> find_bounds(std::span<const Float3> positions) {
  Float3 low{HUGE_VALF, HUGE_VALF, HUGE_VALF};
  Float3 high{-HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
  for (const auto& [x, y, z] : positions) {
    if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) continue;
    low = {std::min(low.x, x), std::min(low.y, y), std::min(low.z, z)};
    high = {std::max(high.x, x), std::max(high.y, y), std::max(high.z, z)};
  }
  return low.x <= high.x ? std::optional(Bounds{low, high}) : std::nullopt;
}

void add_normals(Mesh& mesh) {
  std::vector<Vector3> sums(mesh.positions.size());
  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    const auto corners = std::span(mesh.indices).subspan(first, 3);
    const Float3 origin = mesh.positions[corners[0]];
    const auto [x, y, z] = cross(difference(mesh.positions[corners[1]], origin),
                                 difference(mesh.positions[corners[2]], origin));
    if (!std::isfinite(x + y + z)) continue;
    for (const uint32_t corner : corners) {
      Vector3& sum = sums[corner];
      sum = {sum.x + x, sum.y + y, sum.z + z};
    }
  }
  mesh.normals.resize(sums.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    Float3& normal = mesh.normals[i];
    const std::optional<Float3> given = to_unit({normal.x, normal.y, normal.z});
    normal = given ? *given : to_unit(sums[i]).value_or(Float3());
  }
}

}  // namespace

Status check_indices(std::span<const uint32_t> indices, size_t points) {
  const auto wrong = std::ranges::find_if(indices, [points](uint32_t i) { return i >= points; });
  if (wrong == indices.end()) return {};
  return damaged("indices[", wrong - indices.begin(), "] is out of range for ",
                 count_of(points, "point"));
}

Status complete(Mesh& mesh) {
  TR_TRY(check_triangles(mesh));
  mesh.bounds = find_bounds(mesh.positions);
  add_normals(mesh);
  return {};
}

}  // namespace tailrace::views
