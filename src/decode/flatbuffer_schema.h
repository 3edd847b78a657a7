#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "columns/column.h"
#include "decode/enumeration.h"
#include "decode/limits.h"
#include "tailrace/status.h"

namespace tailrace::decode::flatbuffer {

/// A field or a vector's item, with its type resolved all the way down.
struct Node {
  enum class Kind {
    scalar,
    enumeration,
    string,
    vector,
    array,  ///< Of a fixed length, inside a struct.
    structure,
    table,
    choice,    ///< A union.
    too_deep,  ///< A table of a recursive type, where the columns end.
  };
  /// What a field is when its table does not have it.
  enum class Absence { null, empty, fallback };

  std::string name;
  Kind kind = Kind::table;
  Absence absence = Absence::null;
  uint64_t fallback = 0;  ///< The bits of a default.

  uint32_t place = 0;  ///< The field's offset in its struct, or that of its slot in a vtable.
  /// The bytes that it takes in its table, struct or vector: its own, or those of an offset to it.
  uint32_t width = 4;
  uint32_t count = 0;         ///< Of an array.
  uint32_t length_width = 4;  ///< Of a vector.
  uint32_t tag_width = 1;     ///< Of a union.
  uint64_t tag = 0;           ///< Of a union's member.

  bool is_signed = false;     ///< Of an integer or enum.
  uint32_t column_width = 0;  ///< Of a scalar. An integer's column may be wider than it is.
  std::shared_ptr<const Enumeration> names;
  std::vector<Node> members;  ///< Of a vector or array, its one item.

  ColumnType type;
  uint64_t cost = cell_cost;  ///< Of one value, if its vectors are empty.
};

/// Reads the table `name`, or else the root type, from a binary schema.
Result<Node> parse_schema(std::string_view name, std::string_view bfbs);

}  // namespace tailrace::decode::flatbuffer
