#pragma once

#include "tailrace/element_type.h"
#include "views/scene/scene.h"

namespace tailrace::views::scene {

/// One number of each point or cell.
struct PackedField {
  std::string name;
  uint64_t offset = 0;
  ElementType type = ElementType::uint8;
};

/// Points or cells that lie in rows of bytes.
struct PackedLayout {
  uint64_t rows = 1;
  uint64_t columns = 0;
  uint64_t row_stride = 0;
  uint64_t stride = 0;
  bool is_big_endian = false;
  std::vector<PackedField> fields;
};

// Each leaves out the fields whose type it does not know.
std::vector<PackedField> read_ros_fields(const columns::Cell& list);
std::vector<PackedField> read_foxglove_fields(const columns::Cell& list);

/// How to colour points or cells: by one of the two.
struct Coloring {
  std::vector<Color> colors;
  std::optional<Values> values;
};

/// Reads the fields of a cloud or a grid, whose bytes it borrows.
class Packed {
 public:
  /// Fails unless every field of every element lies in `data`.
  static Result<Packed> open(PackedLayout layout, Bytes data);

  size_t size() const { return layout_.rows * layout_.columns; }
  std::vector<std::string> names() const;
  const PackedField* find(std::string_view name) const;

  /// A coordinate that has no field is 0.
  std::vector<Float3> positions() const;
  /// By the field `wanted`. By default: its own colours, or else the first of `fallbacks` that it
  /// has, or else its first field. The values' range is left to be found.
  Result<Coloring> coloring(std::string_view wanted,
                            std::initializer_list<std::string_view> fallbacks) const;

 private:
  Packed(PackedLayout layout, Bytes data) : layout_(std::move(layout)), data_(data) {}

  template <typename T>
  void visit_as(const PackedField& field, const auto& visit) const;
  void visit_values(const PackedField& field, const auto& visit) const;
  std::vector<Color> unpack_colors(const PackedField& field) const;
  std::optional<std::vector<Color>> own_colors() const;

  PackedLayout layout_;
  Bytes data_;
};

/// Sets `least` and `greatest`.
void find_range(Values& values);

}  // namespace tailrace::views::scene
