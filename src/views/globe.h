#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

// Places as points in space, where neither the antimeridian nor a pole is a special case.

namespace tailrace::views {

/// In degrees, on WGS 84.
struct Place {
  double latitude = 0;
  double longitude = 0;

  /// NaN is not. Some receivers count longitude from 0 to 360.
  bool is_valid() const { return std::abs(latitude) <= 90 && std::abs(longitude) <= 360; }
  bool operator==(const Place&) const = default;
};

/// Metres from the earth's centre.
struct Spot {
  double x = 0;
  double y = 0;
  double z = 0;

  Spot operator-(const Spot& other) const { return {x - other.x, y - other.y, z - other.z}; }
  Spot operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  double dot(const Spot& other) const { return x * other.x + y * other.y + z * other.z; }
  double length() const { return std::sqrt(dot(*this)); }
  bool operator==(const Spot&) const = default;
};

namespace wgs84 {
inline constexpr double radius = 6'378'137;
inline constexpr double eccentricity_squared = 6.69437999014e-3;
inline constexpr double degree = std::numbers::pi / 180;
}  // namespace wgs84

/// At altitude 0.
inline Spot spot_of(Place place) {
  const double sine = std::sin(place.latitude * wgs84::degree);
  const double normal = wgs84::radius / std::sqrt(1 - wgs84::eccentricity_squared * sine * sine);
  const double from_axis = normal * std::cos(place.latitude * wgs84::degree);
  return {from_axis * std::cos(place.longitude * wgs84::degree),
          from_axis * std::sin(place.longitude * wgs84::degree),
          normal * (1 - wgs84::eccentricity_squared) * sine};
}

/// Undoes spot_of().
inline Place place_of(const Spot& spot) {
  const double from_axis = std::hypot(spot.x, spot.y) * (1 - wgs84::eccentricity_squared);
  return {std::atan2(spot.z, from_axis) / wgs84::degree,
          std::atan2(spot.y, spot.x) / wgs84::degree};
}

/// Empty by default.
struct SpotBounds {
  static constexpr double far = std::numeric_limits<double>::infinity();
  Spot min{far, far, far};
  Spot max{-far, -far, -far};

  void include(const SpotBounds& other) {
    min = {std::min(min.x, other.min.x), std::min(min.y, other.min.y),
           std::min(min.z, other.min.z)};
    max = {std::max(max.x, other.max.x), std::max(max.y, other.max.y),
           std::max(max.z, other.max.z)};
  }
  void include(const Spot& spot) { include({spot, spot}); }
  double diagonal() const { return min.x > max.x ? 0 : (max - min).length(); }
  double distance_to(const Spot& spot) const {
    return Spot{std::max({min.x - spot.x, spot.x - max.x, 0.0}),
                std::max({min.y - spot.y, spot.y - max.y, 0.0}),
                std::max({min.z - spot.z, spot.z - max.z, 0.0})}
        .length();
  }
};

}  // namespace tailrace::views
