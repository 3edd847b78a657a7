#pragma once

#include <initializer_list>
#include <span>

#include "tailrace/element_type.h"
#include "views/scene/scene.h"

namespace tailrace::views::scene {

/// Takes a shape's members, under the names that docs/scenes.md gives them.
class ShapeWriter {
 public:
  virtual ~ShapeWriter() = default;

  virtual void flag(std::string_view name, bool value) = 0;
  virtual void number(std::string_view name, double value) = 0;
  virtual void numbers(std::string_view name, std::initializer_list<double> values) = 0;
  virtual void text(std::string_view name, std::string_view value) = 0;
  virtual void texts(std::string_view name, std::span<const std::string> values) = 0;
  /// `data` is the shape's own.
  virtual void array(std::string_view name, ElementType type,
                     std::initializer_list<uint64_t> extents, Bytes data) = 0;
};

/// Both the answer and its revision are made by this, so that neither can miss a member.
void describe(const Shape& shape, ShapeWriter& out);

}  // namespace tailrace::views::scene
