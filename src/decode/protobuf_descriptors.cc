// upb is protobuf's own small C runtime. libprotobuf would load some fifty libraries of Abseil's at
// each start, and clash with the copy in a user's program.

#include "decode/protobuf_descriptors.h"

#include <google/protobuf/descriptor.upb.h>

#include <memory>
#include <span>

#include "base/errors.h"

namespace tailrace::decode::protobuf {
namespace {

/// Calls one of upb's getters of a repeated field.
template <typename Item, typename Owner>
std::span<const Item* const> items(const Item* const* (*get)(const Owner*, size_t*),
                                   const Owner* owner) {
  size_t count = 0;
  const Item* const* first = get(owner, &count);
  return {first, count};
}

std::string text(upb_StringView view) {
  return std::string(std::string_view(view.data, view.size));
}

struct Features {
  bool has_explicit_presence = true;
  bool is_delimited = false;

  /// `set` may be null.
  void override_by(const google_protobuf_FeatureSet* set) {
    if (set == nullptr) return;
    if (google_protobuf_FeatureSet_has_field_presence(set)) {
      has_explicit_presence =
          google_protobuf_FeatureSet_field_presence(set) != google_protobuf_FeatureSet_IMPLICIT;
    }
    if (google_protobuf_FeatureSet_has_message_encoding(set)) {
      is_delimited =
          google_protobuf_FeatureSet_message_encoding(set) == google_protobuf_FeatureSet_DELIMITED;
    }
  }
};

FieldDescriptor convert(const google_protobuf_FieldDescriptorProto* field, size_t oneofs,
                        Features features) {
  if (const auto* options = google_protobuf_FieldDescriptorProto_options(field))
    features.override_by(google_protobuf_FieldOptions_features(options));
  FieldDescriptor out{.name = text(google_protobuf_FieldDescriptorProto_name(field)),
                      .number = google_protobuf_FieldDescriptorProto_number(field),
                      .type_name = text(google_protobuf_FieldDescriptorProto_type_name(field)),
                      .is_repeated = google_protobuf_FieldDescriptorProto_label(field) ==
                                     google_protobuf_FieldDescriptorProto_LABEL_REPEATED,
                      .has_explicit_presence = features.has_explicit_presence,
                      .is_delimited = features.is_delimited};
  if (google_protobuf_FieldDescriptorProto_has_type(field))
    out.type = static_cast<FieldType>(google_protobuf_FieldDescriptorProto_type(field));
  const int32_t oneof = google_protobuf_FieldDescriptorProto_oneof_index(field);
  if (google_protobuf_FieldDescriptorProto_has_oneof_index(field) && std::cmp_less(oneof, oneofs))
    out.oneof = oneof;
  return out;
}

EnumDescriptor convert(const google_protobuf_EnumDescriptorProto* enumeration) {
  EnumDescriptor out{text(google_protobuf_EnumDescriptorProto_name(enumeration))};
  for (const auto* value : items(google_protobuf_EnumDescriptorProto_value, enumeration)) {
    out.values.emplace_back(google_protobuf_EnumValueDescriptorProto_number(value),
                            text(google_protobuf_EnumValueDescriptorProto_name(value)));
  }
  return out;
}

MessageDescriptor convert(const google_protobuf_DescriptorProto* message, Features features) {
  MessageDescriptor out{text(google_protobuf_DescriptorProto_name(message))};
  if (const auto* options = google_protobuf_DescriptorProto_options(message))
    out.is_map_entry = google_protobuf_MessageOptions_map_entry(options);
  const size_t oneofs = items(google_protobuf_DescriptorProto_oneof_decl, message).size();
  for (const auto* field : items(google_protobuf_DescriptorProto_field, message))
    out.fields.push_back(convert(field, oneofs, features));
  for (const auto* nested : items(google_protobuf_DescriptorProto_nested_type, message))
    out.messages.push_back(convert(nested, features));
  for (const auto* enumeration : items(google_protobuf_DescriptorProto_enum_type, message))
    out.enums.push_back(convert(enumeration));
  return out;
}

FileDescriptor convert(const google_protobuf_FileDescriptorProto* file) {
  Features features{text(google_protobuf_FileDescriptorProto_syntax(file)) != "proto3"};
  if (const auto* options = google_protobuf_FileDescriptorProto_options(file))
    features.override_by(google_protobuf_FileOptions_features(options));
  FileDescriptor out{text(google_protobuf_FileDescriptorProto_package(file))};
  for (const auto* message : items(google_protobuf_FileDescriptorProto_message_type, file))
    out.messages.push_back(convert(message, features));
  for (const auto* enumeration : items(google_protobuf_FileDescriptorProto_enum_type, file))
    out.enums.push_back(convert(enumeration));
  return out;
}

}  // namespace

Result<std::vector<FileDescriptor>> read_descriptors(std::string_view descriptor_set) {
  const std::unique_ptr<upb_Arena, decltype(&upb_Arena_Free)> arena(upb_Arena_New(),
                                                                    upb_Arena_Free);
  const google_protobuf_FileDescriptorSet* set =
      descriptor_set.size() > INT32_MAX
          ? nullptr
          : google_protobuf_FileDescriptorSet_parse(descriptor_set.data(), descriptor_set.size(),
                                                    arena.get());
  if (set == nullptr) return damaged("it is not a FileDescriptorSet");
  std::vector<FileDescriptor> files;
  for (const auto* file : items(google_protobuf_FileDescriptorSet_file, set))
    files.push_back(convert(file));
  return files;
}

const std::vector<FileDescriptor>& well_known_files() {
  using namespace std::string_view_literals;
  static const std::vector<FileDescriptor> files = *read_descriptors(
#include "decode/well_known_types.inc"
  );
  return files;
}

}  // namespace tailrace::decode::protobuf
