#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/protobuf_wire.h"
#include "columns/column.h"
#include "decode/enumeration.h"
#include "tailrace/status.h"

namespace tailrace::decode::protobuf {

/// A field, with its type resolved all the way down. A message type that is used twice is in the
/// tree twice.
struct Node {
  /// What becomes of the bits on the wire. A float or a fixed32 is `bits32`, and so is an int32.
  enum class Kind {
    boolean,
    bits32,
    bits64,
    zigzag32,
    zigzag64,
    enumeration,
    string,
    bytes,
    message,
    opaque,  ///< A message that is kept as its bytes.
  };
  /// What a field is when the wire does not have it.
  enum class Absence { null, zero, empty_list };

  std::string name;
  uint32_t number = 0;
  Kind kind = Kind::message;
  wire::Type wire_type = wire::Type::bytes;  ///< Of one value that is not packed.
  Absence absence = Absence::null;

  /// Nodes are numbered in preorder, from 0. This one and all below it are `id` up to `end_id`.
  uint32_t id = 0;
  uint32_t end_id = 0;
  /// Of a oneof's member, the id of its first member. Otherwise 0.
  uint32_t oneof = 0;

  std::shared_ptr<const Enumeration> names;  ///< Null if the schema lacks the enum.
  std::vector<Node> fields;
  std::vector<uint32_t> by_number;  ///< The indexes of `fields`, by ascending field number.

  ColumnType type;
  uint64_t item_cost = 0;  ///< Of one value, if its own repeated fields are empty.

  bool is_repeated() const { return absence == Absence::empty_list; }
};

/// Null for an unknown field.
inline const Node* find_field(const Node& message, uint32_t number) {
  const std::vector<Node>& fields = message.fields;
  if (number <= fields.size() && fields[number - 1].number == number) return &fields[number - 1];
  const auto index = std::ranges::lower_bound(message.by_number, number, {},
                                              [&](uint32_t i) { return fields[i].number; });
  return index != message.by_number.end() && fields[*index].number == number ? &fields[*index]
                                                                             : nullptr;
}

/// Reads the message type `name` from a serialized FileDescriptorSet.
Result<Node> parse_schema(std::string_view name, std::string_view descriptor_set);

}  // namespace tailrace::decode::protobuf
