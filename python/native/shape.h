#pragma once

#include <string>
#include <vector>

#include "native/gil.h"

namespace tailrace::python {

/// What a dataclass's schema promises of a value. A message that broke the promise would be stored,
/// but no reader could decode it.
struct Shape {
  enum class Kind { any, boolean, integer, number, string, array, object, bytes };

  /// From a JSON Schema that _json_schema.py made.
  static Shape of(nb::handle schema);

  bool allows(Kind given) const { return kind == Kind::any || kind == given; }
  /// Such as "an integer".
  std::string_view description() const;

  const Shape& item() const { return members.empty() ? any : members.front(); }
  /// `index` is where it is likely to be.
  const Shape& member(std::string_view key, size_t index) const;

  static const Shape any;

  Kind kind = Kind::any;
  std::string name;
  std::vector<Shape> members;  ///< An object's, or the one item of an array.
};

}  // namespace tailrace::python
