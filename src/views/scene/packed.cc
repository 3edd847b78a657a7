#include "views/scene/packed.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "views/cells.h"
#include "views/elements.h"

namespace tailrace::views::scene {
namespace {

using columns::Cell;
using enum ElementType;

// By their numbers, from 1. The two disagree on which comes first, signed or unsigned.
constexpr std::array ros_types = {int8,    uint8,   int16, uint16, int32,  uint32,
                                  float32, float64, int64, uint64, boolean};
constexpr std::array foxglove_types = {uint8, int8, uint16, int16, uint32, int32, float32, float64};

std::vector<PackedField> read_fields(const Cell& list, std::string_view type_member,
                                     std::span<const ElementType> types) {
  std::vector<PackedField> fields;
  for (const Cell& field : list.items()) {
    const Cell given = field[type_member];
    // Protobuf and FlatBuffers give an enum's name.
    std::optional<ElementType> type = find_element_type(ascii_lower(given.text()));
    const double code = number(given);
    if (code >= 1 && code <= static_cast<double>(types.size())) {
      type = types[static_cast<size_t>(code) - 1];
    }
    const double offset = number(field["offset"]);
    const bool is_size = offset >= 0 && offset <= UINT32_MAX;
    if (type) {
      fields.push_back(
          {field["name"].text(), is_size ? static_cast<uint64_t>(offset) : UINT32_MAX, *type});
    }
  }
  return fields;
}

template <typename T>
T load_reversed(const std::byte* at) {
  std::array<std::byte, sizeof(T)> bytes;
  std::reverse_copy(at, at + sizeof(T), bytes.begin());
  return std::bit_cast<T>(bytes);
}

/// As PCL packs it: 0xAARRGGBB, in a field that may claim to be a float.
bool is_packed_color(const PackedField& field) {
  return (field.name == "rgb" || field.name == "rgba") && element_size(field.type) == 4;
}

/// What a colour's channel of this type holds at its brightest.
double full_level(ElementType type) {
  if (type == float32 || type == float64) return 1;
  return type == uint16 ? UINT16_MAX : UINT8_MAX;
}

}  // namespace

std::vector<PackedField> read_ros_fields(const Cell& list) {
  return read_fields(list, "datatype", ros_types);
}

std::vector<PackedField> read_foxglove_fields(const Cell& list) {
  return read_fields(list, "type", foxglove_types);
}

Result<Packed> Packed::open(PackedLayout layout, Bytes data) {
  if (layout.rows == 0 || layout.columns == 0) {
    layout.rows = layout.columns = 0;
    return Packed(std::move(layout), data);
  }
  if (layout.fields.empty()) return damaged("it has no field of a known type");
  for (const PackedField& field : layout.fields) {
    if (field.offset + element_size(field.type) <= layout.stride) continue;
    return damaged("its field \"", printable(field.name), "\" at offset ", field.offset,
                   " does not fit in a stride of ", count_of(layout.stride, "byte"));
  }
  const uint64_t row_bytes = saturating_product({layout.columns, layout.stride});
  if (layout.rows > 1 && layout.row_stride < row_bytes) {
    return damaged("its rows are ", count_of(layout.row_stride, "byte"), " apart, but each takes ",
                   row_bytes);
  }
  const uint64_t last_row = saturating_product({layout.rows - 1, layout.row_stride});
  if (row_bytes > data.size() || last_row > data.size() - row_bytes) {
    return damaged("its data has ", count_of(data.size(), "byte"), ", too few for ", layout.columns,
                   " by ", layout.rows, " elements of ", layout.stride);
  }
  return Packed(std::move(layout), data);
}

std::vector<std::string> Packed::names() const {
  std::vector<std::string> all;
  for (const PackedField& field : layout_.fields) {
    // PCL's name for padding.
    if (!field.name.empty() && field.name != "_") all.push_back(field.name);
  }
  return all;
}

const PackedField* Packed::find(std::string_view name) const {
  const auto found = std::ranges::find(layout_.fields, name, &PackedField::name);
  return found == layout_.fields.end() ? nullptr : &*found;
}

/// Calls `visit` with each element's index, and the field's bytes there as a T.
template <typename T>
void Packed::visit_as(const PackedField& field, const auto& visit) const {
  const auto walk = [&, columns = layout_.columns, stride = layout_.stride](const auto& read) {
    for (size_t row = 0; row < layout_.rows; ++row) {
      const std::byte* first = &data_[row * layout_.row_stride + field.offset];
      for (size_t i = 0; i < columns; ++i) visit(row * columns + i, read(first + i * stride));
    }
  };
  if (layout_.is_big_endian) {
    walk([](const std::byte* at) { return load_reversed<T>(at); });
  } else {
    walk([](const std::byte* at) { return load<T>(at); });
  }
}

void Packed::visit_values(const PackedField& field, const auto& visit) const {
  visit_element_type(field.type, [&]<typename T>(T) {
    if constexpr (std::is_arithmetic_v<T>) {
      visit_as<T>(field, [&](size_t i, T value) { visit(i, static_cast<float>(value)); });
    }
  });
}

std::vector<Float3> Packed::positions() const {
  std::vector<Float3> all(size());
  for (const auto& axis : {std::pair("x", &Float3::x), {"y", &Float3::y}, {"z", &Float3::z}}) {
    if (const PackedField* field = find(axis.first)) {
      visit_values(*field, [&](size_t i, float value) { all[i].*axis.second = value; });
    }
  }
  return all;
}

std::vector<Color> Packed::unpack_colors(const PackedField& field) const {
  std::vector<Color> colors(size());
  uint32_t any_bits = 0;
  visit_as<uint32_t>(field, [&](size_t i, uint32_t argb) {
    any_bits |= argb;
    colors[i] = {static_cast<uint8_t>(argb >> 16), static_cast<uint8_t>(argb >> 8),
                 static_cast<uint8_t>(argb), static_cast<uint8_t>(argb >> 24)};
  });
  // Many drivers call the field "rgba", and leave its alpha at 0.
  if (field.name == "rgb" || any_bits >> 24 == 0) {
    for (Color& color : colors) color.a = UINT8_MAX;
  }
  return colors;
}

std::optional<std::vector<Color>> Packed::own_colors() const {
  const auto packed = std::ranges::find_if(layout_.fields, is_packed_color);
  if (packed != layout_.fields.end()) return unpack_colors(*packed);
  constexpr std::array channels = {&Color::r, &Color::g, &Color::b, &Color::a};
  for (const auto& names :
       {std::array{"red", "green", "blue", "alpha"}, std::array{"r", "g", "b", "a"}}) {
    if (!find(names[0]) || !find(names[1]) || !find(names[2])) continue;
    std::vector<Color> colors(size());
    for (size_t channel = 0; channel < channels.size(); ++channel) {
      const PackedField* field = find(names.at(channel));
      if (!field) continue;
      visit_values(
          *field, [&, member = channels.at(channel), unit = 1 / full_level(field->type)](
                      size_t i, float value) { colors[i].*member = to_color_level(value * unit); });
    }
    return colors;
  }
  return std::nullopt;
}

Result<Coloring> Packed::coloring(std::string_view wanted,
                                  std::initializer_list<std::string_view> fallbacks) const {
  if (layout_.fields.empty()) return Coloring();
  const PackedField* field = nullptr;
  if (wanted.empty()) {
    if (std::optional<std::vector<Color>> own = own_colors()) return Coloring{*std::move(own)};
    const auto* known = std::ranges::find_if(fallbacks, [&](auto name) { return find(name); });
    field = known == fallbacks.end() ? &layout_.fields.front() : find(*known);
  } else {
    field = find(wanted);
    if (!field) return unknown_name("field", wanted, names());
  }
  if (is_packed_color(*field)) return Coloring{unpack_colors(*field)};
  Values values{field->name, std::vector<float>(size())};
  visit_values(*field, [&](size_t i, float value) { values.values[i] = value; });
  return Coloring{.values = std::move(values)};
}

void find_range(Values& values) {
  float least = HUGE_VALF;
  float greatest = -HUGE_VALF;
  for (const float value : values.values) {
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  values.least = least <= greatest ? least : 0;
  values.greatest = least <= greatest ? greatest : 0;
}

}  // namespace tailrace::views::scene
