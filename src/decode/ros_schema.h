#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "columns/column.h"
#include "tailrace/status.h"

namespace tailrace::decode::ros {

enum class Version { ros1, ros2 };

/// A field, with its type resolved all the way down.
struct Member {
  enum class Kind { primitive, string, wstring, message };
  enum class Arity { single, array, sequence };

  std::string name;
  Kind kind = Kind::message;
  Arity arity = Arity::single;
  uint32_t count = 0;  ///< Of an array.
  uint32_t width = 0;  ///< Of a primitive, in bytes.
  std::vector<Member> members;

  ColumnType type;
  uint64_t item_cost = 0;  ///< Of one value, if its own lists are empty.
};

/// Reads the concatenated .msg definitions of the type `name`, as bags hold them.
Result<Member> parse_schema(Version version, std::string_view name, std::string_view text);

}  // namespace tailrace::decode::ros
