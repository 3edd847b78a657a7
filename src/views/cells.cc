#include "views/cells.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "base/time.h"
#include "columns/numbers.h"
#include "views/mesh.h"

namespace tailrace::views {
namespace {

using columns::Cell;

/// Calls `visit` with the index and value of each number.
Status visit_numbers(const Cell::Elements& list, std::string_view name, const auto& visit) {
  if (list.count == 0) return {};
  const auto read = [&]<typename T>(T) {
    const T* values = list.column->GetValues<T>(1) + list.first;
    const bool has_nulls = list.column->MayHaveNulls();
    for (int64_t i = 0; i < list.count; ++i) {
      const bool is_null = has_nulls && list.column->IsNull(list.first + i);
      visit(i, is_null ? 0 : static_cast<double>(values[i]));
    }
  };
  if (list.column && columns::visit_number_type(list.column->type->id(), read)) return {};
  return unsupported("it has no numbers in ", name);
}

/// That member of each struct in a list. Its column is null if they have none.
Cell::Elements member_of(const Cell::Elements& list, std::string_view name) {
  if (!list.column || list.column->type->id() != arrow::Type::STRUCT) return {.count = list.count};
  const std::optional<int> index = columns::find_field(list.column->type->fields(), name);
  return {index ? list.column->child_data[*index].get() : nullptr, list.column->offset + list.first,
          list.count};
}

template <typename Item, typename Value>
Result<std::vector<Item>> read_structs(
    const Cell& list, std::string_view name, const auto& convert,
    std::initializer_list<std::pair<std::string_view, Value Item::*>> members) {
  std::vector<Item> items(list.elements().count);
  for (const auto& member : members) {
    TR_TRY(
        visit_numbers(member_of(list.elements(), member.first), concat(name, '.', member.first),
                      [&](int64_t i, double value) { items[i].*member.second = convert(value); }));
  }
  return items;
}

}  // namespace

std::optional<Time> read_stamp(const Cell& stamp) {
  if (stamp.is_null() || stamp.integer()) return stamp.integer();
  const auto part = [&](std::span<const std::string_view> spellings) {
    for (const std::string_view name : spellings) {
      if (const std::optional<double> value = stamp[name].number()) return *value;
    }
    return 0.0;
  };
  const double seconds = part(seconds_names);
  const double nanos = part(nanos_names);
  constexpr double most = 9e9;  // So that the sum cannot overflow.
  const bool fits = std::abs(seconds) < most && std::abs(nanos) < most;
  if (!fits) return std::nullopt;
  return static_cast<Time>(seconds) * nanos_per_second + static_cast<Time>(nanos);
}

Vector3 read_vector(const Cell& vector) {
  return {number(vector["x"]), number(vector["y"]), number(vector["z"])};
}

Pose read_pose(const Cell& pose) {
  const Cell orientation = pose["orientation"];
  const auto [x, y, z] = read_vector(orientation);
  const double w = number(orientation["w"]);
  const bool is_unset = x == 0 && y == 0 && z == 0 && w == 0;
  return {read_vector(pose["position"]), {x, y, z, is_unset ? 1 : w}};
}

Color read_color(const Cell& color) {
  if (color.is_null()) return {};
  const auto level = [&](std::string_view name) { return to_color_level(number(color[name])); };
  return {level("r"), level("g"), level("b"), level("a")};
}

Result<std::vector<float>> read_floats(const Cell::Elements& list, std::string_view name) {
  std::vector<float> values(list.count);
  TR_TRY(visit_numbers(list, name,
                       [&](int64_t i, double value) { values[i] = static_cast<float>(value); }));
  return values;
}

Result<std::vector<uint32_t>> read_indices(const Cell::Elements& list, std::string_view name) {
  std::vector<uint32_t> indices(list.count);
  TR_TRY(visit_numbers(list, name, [&](int64_t i, double index) {
    indices[i] = index >= 0 && index < UINT32_MAX ? static_cast<uint32_t>(index) : UINT32_MAX;
  }));
  return indices;
}

Result<std::vector<Float3>> read_points(const Cell& list, std::string_view name) {
  return read_structs<Float3, float>(list, name,
                                     [](double value) { return static_cast<float>(value); },
                                     {{"x", &Float3::x}, {"y", &Float3::y}, {"z", &Float3::z}});
}

Result<std::vector<Color>> read_colors(const Cell& list, std::string_view name) {
  return read_structs<Color, uint8_t>(
      list, name, [](double value) { return to_color_level(value); },
      {{"r", &Color::r}, {"g", &Color::g}, {"b", &Color::b}, {"a", &Color::a}});
}

}  // namespace tailrace::views
