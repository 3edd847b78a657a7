#include "tailrace/detail/descriptor.h"

#include <set>

#include "base/protobuf_wire.h"
#include "base/text.h"

namespace tailrace::detail {
namespace {

// The field numbers of descriptor.proto.
namespace set_proto {
constexpr uint32_t file = 1;
}
namespace file_proto {
constexpr uint32_t name = 1, package = 2, dependency = 3, message_type = 4, syntax = 12;
}
namespace message_proto {
constexpr uint32_t name = 1, field = 2, enum_type = 4, oneof_decl = 8;
}
namespace field_proto {
constexpr uint32_t name = 1, number = 3, label = 4, type = 5, type_name = 6, oneof_index = 9,
                   proto3_optional = 17;
constexpr uint32_t label_optional = 1, label_repeated = 3;
}  // namespace field_proto
namespace oneof_proto {
constexpr uint32_t name = 1;
}
namespace enum_proto {
constexpr uint32_t name = 1, value = 2, value_name = 1, value_number = 2;
}

/// The names of an enum's values belong to the scope around it, where two enums could not both
/// have an `unknown`. So each enum stands, under this name, in a message of its own.
constexpr std::string_view wrapped_enum_name = "Value";

/// "rover::Pair<int>" as "rover.Pair_int_".
std::string dotted(std::string_view name) {
  std::string out;
  for (const char c : name) {
    if (c != ':' && c != '.') {
      out += is_identifier_character(c) ? c : '_';
    } else if (!out.empty() && out.back() != '.') {
      out += '.';
    }
  }
  return out;
}

/// The names that protoc gives, so that a reader can pool our files with Foxglove's and Google's.
std::string file_name(std::string full_name) {
  if (full_name.starts_with("google.protobuf.")) full_name = ascii_lower(full_name);
  std::ranges::replace(full_name, '.', '/');
  return full_name + ".proto";
}

std::string_view last_part(std::string_view full_name) {
  return full_name.substr(full_name.rfind('.') + 1);
}

/// proto3 wants zero first, and no number twice.
wire::Writer describe_enum(std::string_view name, std::span<const EnumValue> values) {
  wire::Writer out;
  out.text(enum_proto::name, name);
  std::set<int32_t> seen;
  const auto add = [&](const EnumValue& value) {
    if (!seen.insert(value.number).second) return;
    out.message(enum_proto::value, wire::Writer()
                                       .text(enum_proto::value_name, value.name)
                                       .integer(enum_proto::value_number, value.number));
  };
  const auto zero = std::ranges::find(values, 0, &EnumValue::number);
  add(zero == values.end() ? EnumValue("UNNAMED_0", 0) : *zero);
  std::ranges::for_each(values, add);
  return out;
}

/// Builds a FileDescriptorSet, with a file for each message.
class FileSet {
 public:
  explicit FileSet(const MessageInfo& root) {
    collect_names(root);
    root_name_ = add_message(root);
  }

  Schema schema() const { return {root_name_, "protobuf", std::string(to_text(files_.encoded()))}; }

 private:
  /// A message while it is being described.
  struct Draft {
    std::string name;
    wire::Writer proto;
    std::set<std::string> imports;
    std::set<std::string_view> nested_enums;
    uint32_t oneofs = 0;
  };

  void collect_names(const MessageInfo& message) {
    if (!message_names_.insert(dotted(message.name)).second) return;
    for (const FieldInfo& field : message.fields) {
      if (field.message) collect_names(field.message());
    }
  }

  /// A message cannot also be a package, so Robot::Leg beside Robot becomes Robot_Leg.
  std::string full_name(std::string_view given) const {
    std::string name = dotted(given);
    for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      if (message_names_.contains(name.substr(0, dot))) {
        std::ranges::replace(std::span(name).subspan(dot), '.', '_');
      }
    }
    return name;
  }

  // Each of these returns the full name of what it has added.

  std::string add_message(const MessageInfo& message) {
    Draft draft{full_name(message.name)};
    if (added_.insert(draft.name).second) {
      for (const FieldInfo& field : message.fields) add_field(field, draft);
      add_file(draft);
    }
    return draft.name;
  }

  std::string add_enum(const EnumTable& table, Draft& user) {
    if (table.is_nested) {
      if (user.nested_enums.insert(table.name).second) {
        user.proto.message(message_proto::enum_type, describe_enum(table.name, table.values));
      }
      return concat(user.name, '.', table.name);
    }
    Draft wrapper{full_name(table.name)};
    if (added_.insert(wrapper.name).second) {
      wrapper.proto.message(message_proto::enum_type,
                            describe_enum(wrapped_enum_name, table.values));
      add_file(wrapper);
    }
    user.imports.insert(wrapper.name);
    return concat(wrapper.name, '.', wrapped_enum_name);
  }

  void add_field(const FieldInfo& field, Draft& owner) {
    const bool is_repeated = field.cardinality == Cardinality::repeated;
    wire::Writer out;
    out.text(field_proto::name, field.name)
        .integer(field_proto::number, field.number)
        .integer(field_proto::label,
                 is_repeated ? field_proto::label_repeated : field_proto::label_optional)
        .integer(field_proto::type, static_cast<uint64_t>(field.type));
    if (field.message) {
      const std::string type = add_message(field.message());
      if (type != owner.name) owner.imports.insert(type);
      out.text(field_proto::type_name, concat('.', type));
    } else if (field.enumeration) {
      out.text(field_proto::type_name, concat('.', add_enum(*field.enumeration, owner)));
    }
    if (field.cardinality == Cardinality::optional) {
      // proto3 spells an optional field as the only member of a oneof.
      out.integer(field_proto::oneof_index, owner.oneofs++)
          .integer(field_proto::proto3_optional, 1);
      owner.proto.message(message_proto::oneof_decl,
                          wire::Writer().text(oneof_proto::name, concat('_', field.name)));
    }
    owner.proto.message(message_proto::field, out);
  }

  void add_file(Draft& message) {
    wire::Writer file;
    file.text(file_proto::name, file_name(message.name));
    if (const size_t dot = message.name.rfind('.'); dot != std::string::npos) {
      file.text(file_proto::package, message.name.substr(0, dot));
    }
    for (const auto& type : message.imports) file.text(file_proto::dependency, file_name(type));
    message.proto.text(message_proto::name, last_part(message.name));
    file.message(file_proto::message_type, message.proto).text(file_proto::syntax, "proto3");
    files_.message(set_proto::file, file);
  }

  std::set<std::string> message_names_;
  std::set<std::string> added_;
  wire::Writer files_;
  std::string root_name_;
};

}  // namespace

Schema protobuf_schema(const MessageInfo& message) { return FileSet(message).schema(); }

std::vector<std::string> field_names(const MessageInfo& message) {
  std::vector<std::string> names;
  names.reserve(message.fields.size());
  for (const FieldInfo& field : message.fields) names.emplace_back(field.name);
  return names;
}

}  // namespace tailrace::detail
