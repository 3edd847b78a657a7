#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/status.h"

/// What decoding needs of a FileDescriptorSet. Nothing is checked or resolved yet.
namespace tailrace::decode::protobuf {

/// With the numbers of descriptor.proto.
enum class FieldType {
  float64 = 1,
  float32,
  int64,
  uint64,
  int32,
  fixed64,
  fixed32,
  boolean,
  string,
  group,
  message,
  bytes,
  uint32,
  enumeration,
  sfixed32,
  sfixed64,
  sint32,
  sint64,
};

struct FieldDescriptor {
  std::string name;
  int32_t number = 0;
  std::optional<FieldType> type;  ///< May be left to `type_name`.
  std::string type_name;
  std::optional<int32_t> oneof;
  bool is_repeated = false;
  // These two follow from its file's syntax or edition, unless it overrides them.
  bool has_explicit_presence = true;
  bool is_delimited = false;
};

struct EnumDescriptor {
  std::string name;
  std::vector<std::pair<int32_t, std::string>> values;
};

struct MessageDescriptor {
  std::string name;
  bool is_map_entry = false;
  std::vector<FieldDescriptor> fields;
  std::vector<MessageDescriptor> messages;
  std::vector<EnumDescriptor> enums;
};

struct FileDescriptor {
  std::string package;
  std::vector<MessageDescriptor> messages;
  std::vector<EnumDescriptor> enums;
};

Result<std::vector<FileDescriptor>> read_descriptors(std::string_view descriptor_set);

/// The types of the package google.protobuf, such as Timestamp.
const std::vector<FileDescriptor>& well_known_files();

}  // namespace tailrace::decode::protobuf
