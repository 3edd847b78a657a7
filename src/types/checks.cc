#include "types/checks.h"

#include <cmath>

namespace tailrace::detail {

Status not_one_of(std::string_view argument, std::string_view given,
                  std::span<const std::string_view> known) {
  const std::vector<std::string> names(known.begin(), known.end());
  return invalid_argument(argument, " is \"", printable(given), "\", not one of ",
                          join(names, ", "));
}

Status check_one_or_each(std::string_view argument, size_t given, size_t count,
                         std::string_view thing) {
  if (given <= 1 || given == count) return {};
  return invalid_argument(argument, " has ", count_of(given, "value"), " for ",
                          count_of(count, thing), "; give one for all, or one for each");
}

Status check_finite(std::string_view argument, const Vector3& vector) {
  if (std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z)) return {};
  return invalid_argument(argument, " is not finite");
}

Status check_rotation(std::string_view argument, const Quaternion& rotation) {
  const auto [x, y, z, w] = rotation;
  if (std::isnormal(x * x + y * y + z * z + w * w)) return {};
  return invalid_argument(argument, " is a quaternion that is zero or not finite");
}

Status check_pose(const Pose& pose) {
  TR_TRY(check_finite("pose.position", pose.position));
  return check_rotation("pose.orientation", pose.orientation);
}

}  // namespace tailrace::detail
