#pragma once

#include <span>
#include <string_view>

#include "base/errors.h"
#include "tailrace/types/geometry.h"

// Checks that several built-in types share. `argument` is the member's name, for the error.

namespace tailrace::detail {

/// Such as: format is "gif", not one of jpeg, png.
Status not_one_of(std::string_view argument, std::string_view given,
                  std::span<const std::string_view> known);

/// The entry of `table` with this `name`, or null.
template <typename Entry, size_t Size>
const Entry* find_named(const std::array<Entry, Size>& table, std::string_view name) {
  const auto entry = std::ranges::find(table, name, &Entry::name);
  return entry == table.end() ? nullptr : &*entry;
}

/// The error for a name that find_named() does not find.
template <typename Entry, size_t Size>
Status not_in_table(std::string_view argument, std::string_view given,
                    const std::array<Entry, Size>& table) {
  std::array<std::string_view, Size> names;
  std::ranges::transform(table, names.begin(), &Entry::name);
  return not_one_of(argument, given, names);
}

/// Accepts no values, one for all, or one for each of `count` things, such as "position".
Status check_one_or_each(std::string_view argument, size_t given, size_t count,
                         std::string_view thing);

Status check_finite(std::string_view argument, const Vector3& vector);
Status check_rotation(std::string_view argument, const Quaternion& rotation);
Status check_pose(const Pose& pose);

/// The value for thing `index`, from values that have passed check_one_or_each().
template <typename T>
T one_or_each(std::span<const T> values, size_t index) {
  if (values.empty()) return {};
  return values[values.size() == 1 ? 0 : index];
}

}  // namespace tailrace::detail
