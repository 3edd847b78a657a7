#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/encoder.h"
#include "tailrace/field_table.h"

// Field tables without their C++ types, from which the library builds protobuf descriptors.

namespace tailrace::detail {

/// The numbers are those of FieldDescriptorProto.Type.
enum class ProtoType : uint8_t {
  float64 = 1,
  float32 = 2,
  int64 = 3,
  uint64 = 4,
  int32 = 5,
  fixed32 = 7,
  boolean = 8,
  string = 9,
  message = 11,
  bytes = 12,
  uint32 = 13,
  enumeration = 14,
  sint32 = 17,
  sint64 = 18,
};

enum class Cardinality : uint8_t { one, optional, repeated };

struct MessageInfo;

struct FieldInfo {
  std::string_view name;
  uint32_t number;
  ProtoType type;
  Cardinality cardinality;
  MessageInfo (*message)() = nullptr;  ///< A function, so that a struct may hold its own kind.
  const EnumTable* enumeration = nullptr;
};

struct MessageInfo {
  std::string_view name;
  std::span<const FieldInfo> fields;
};

/// Protobuf keeps the next thousand numbers for itself.
inline constexpr uint32_t max_field_number = 18'999;

constexpr bool is_identifier_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

constexpr bool is_identifier(std::string_view name) {
  return !name.empty() && name.front() > '9' && std::ranges::all_of(name, is_identifier_character);
}

constexpr bool are_valid(std::span<const FieldInfo> fields) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!is_identifier(fields[i].name) || fields[i].number > max_field_number) return false;
    for (const FieldInfo& earlier : fields.first(i)) {
      if (earlier.name == fields[i].name || earlier.number == fields[i].number) return false;
    }
  }
  return true;
}

/// A FileDescriptorSet of `message` and all that it holds, with each file after its imports.
Schema protobuf_schema(const MessageInfo& message);

std::vector<std::string> field_names(const MessageInfo& message);

}  // namespace tailrace::detail
