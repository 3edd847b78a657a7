#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "decode/json_document.h"

namespace tailrace::decode::json {

/// What to make of the values at one place in the messages. Null is welcome anywhere.
struct Shape {
  enum class Kind {
    null,
    boolean,
    integer,
    large_integer,
    real,
    string,
    base64,  ///< Or bytes, in a syntax that has them.
    json,    ///< Anything, as JSON text.
    text,    ///< Likewise, but a string stays as it is. This is what columns::conform() makes.
    array,
    object,
  };

  Kind kind = Kind::null;
  std::string name;            ///< Of an object's member.
  std::vector<Shape> members;  ///< Of an array, the one shape of its items.
};

/// The member that takes a message which is not an object.
inline constexpr std::string_view value_field = "value";

/// The kind that suits `value` alone.
Shape::Kind kind_of(const Value& value);

/// The number that "NaN", "Infinity" or "-Infinity" stands for.
std::optional<double> named_real(std::string_view text);

/// The kind that holds both, as columns::unify() would have it.
Shape::Kind unify(Shape::Kind a, Shape::Kind b);

/// The object that a JSON Schema describes; none if it lists no properties, or too many.
std::optional<Shape> shape_from_schema(const Value& schema);

/// An object with the members of all those `payloads` that are valid, or `text` if they have
/// too many.
Shape infer_shape(Syntax syntax, std::span<const Bytes> payloads);

}  // namespace tailrace::decode::json
