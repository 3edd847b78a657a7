#include "decode/flatbuffer_schema.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "base/utf8.h"
#include "decode/excerpt.h"
#include "decode/flatbuffer_verifier.h"
#include "decode/struct_type.h"

namespace tailrace::decode::flatbuffer {
namespace {

using Kind = Node::Kind;
using reflection::BaseType;

/// None if it is unknown. The generated accessors would cast any byte to the enum.
BaseType base_of(const reflection::Type& type,
                 flatbuffers::voffset_t slot = reflection::Type::VT_BASE_TYPE) {
  const auto number = reinterpret_cast<const flatbuffers::Table&>(type).GetField<uint8_t>(slot, 0);
  return number < reflection::MaxBaseType ? static_cast<BaseType>(number) : reflection::None;
}

/// Null if `base` is not a number or bool.
ColumnType scalar_type(BaseType base) {
  switch (base) {
    case reflection::Bool: return arrow::boolean();
    case reflection::Byte: return arrow::int8();
    case reflection::UType:
    case reflection::UByte: return arrow::uint8();
    case reflection::Short: return arrow::int16();
    case reflection::UShort: return arrow::uint16();
    case reflection::Int: return arrow::int32();
    case reflection::UInt: return arrow::uint32();
    case reflection::Long: return arrow::int64();
    case reflection::ULong: return arrow::uint64();
    case reflection::Float: return arrow::float32();
    case reflection::Double: return arrow::float64();
    default: return nullptr;
  }
}

uint64_t default_bits(const reflection::Field& field) {
  switch (base_of(*field.type())) {
    case reflection::Float:
      return std::bit_cast<uint32_t>(static_cast<float>(field.default_real()));
    case reflection::Double: return std::bit_cast<uint64_t>(field.default_real());
    default: return field.default_integer();
  }
}

/// Foxglove's types have twins in protobuf, and one query should serve for both.
void match_protobuf_twin(std::string_view owner, Node& field) {
  if (!owner.starts_with("foxglove.")) return;
  if (field.kind == Kind::string || field.kind == Kind::vector) {
    field.absence = Node::Absence::empty;
  }
  if (owner == "foxglove.CameraCalibration" && field.name.size() == 1) {
    const size_t matrix = std::string_view("dkrp").find(field.name);
    if (matrix != std::string_view::npos) field.name = "DKRP"[matrix];
  }
  if (owner != "foxglove.Time" && owner != "foxglove.Duration") return;
  if (field.kind != Kind::scalar || !arrow::is_integer(field.type->id())) return;
  if (field.name == "sec") {
    field.name = "seconds";
    field.type = arrow::int64();
  } else if (field.name == "nsec") {
    field.name = "nanos";
    field.type = arrow::int32();
  }
  field.column_width = field.type->byte_width();
}

/// How far to unroll recursive types.
struct Reach {
  int occurrences;  ///< Of one type, on a path from the top.
  size_t columns;   ///< With more than these, a shorter reach is tried.
};
constexpr std::array<Reach, 5> reaches = {
    {{8, 1024}, {4, 1024}, {3, 1024}, {2, 1024}, {1, max_columns}}};

/// Expands a verified schema into a tree of nodes. Verification vouches for the schema's offsets,
/// but not for the indexes and sizes in it. Fails as `unsupported` only at a limit.
class Expander {
 public:
  Expander(const reflection::Schema& schema, Reach reach) : schema_(schema), reach_(reach) {}

  Status expand(const reflection::Object& object, int depth, Node& node) {
    const std::string_view owner = object.name()->string_view();
    if (std::ranges::count(enclosing_, &object) == reach_.occurrences) {
      if (object.is_struct()) return damaged(excerpt(owner), " contains itself");
      node.kind = Kind::too_deep;
      node.type = arrow::null();
      return {};
    }
    node.kind = object.is_struct() ? Kind::structure : Kind::table;
    if (object.is_struct()) node.width = object.bytesize();

    TR_TRY(afford(object.fields()->size()));
    std::vector<const reflection::Field*> fields(object.fields()->begin(), object.fields()->end());
    std::erase_if(fields, [](const auto* field) { return field->deprecated(); });
    std::ranges::sort(fields, {}, &reflection::Field::id);
    enclosing_.push_back(&object);
    for (const reflection::Field* field : fields) {
      Node& member = node.members.emplace_back();
      TR_TRY(resolve_field(*field, depth + 1, member));
      match_protobuf_twin(owner, member);
    }
    enclosing_.pop_back();
    return set_struct_type(owner, node);
  }

 private:
  /// Bounds the work on entries that make no column.
  Status afford(size_t entries) {
    entries_ += entries;
    if (entries_ > 64 * max_columns) return unsupported("it has too many fields and enum values");
    return {};
  }

  static Result<std::string> name_of(const auto& entry) {
    const std::string_view name = entry.name()->string_view();
    if (name.size() > max_name_size) return damaged("the name ", excerpt(name), " is too long");
    return valid_utf8(name);
  }

  Status resolve_field(const reflection::Field& field, int depth, Node& node) {
    TR_ASSIGN(node.name, name_of(field));
    TR_TRY(resolve(*field.type(), base_of(*field.type()), depth, node));
    node.place = field.offset();
    const bool is_scalar = node.kind == Kind::scalar || node.kind == Kind::enumeration;
    if (is_scalar && !field.optional()) {
      node.absence = Node::Absence::fallback;
      node.fallback = default_bits(field);
    }
    if (field.offset64() && (node.kind == Kind::string || node.kind == Kind::vector))
      node.width = 8;
    return {};
  }

  /// `base` is that of `type`, or of its items.
  Status resolve(const reflection::Type& type, BaseType base, int depth, Node& node) {
    if (++columns_ > reach_.columns)
      return unsupported("it has more than ", max_columns, " fields");
    if (depth > max_depth) return unsupported("it nests more than ", max_depth, " deep");
    const auto index = static_cast<uint32_t>(type.index());
    switch (base) {
      case reflection::String:
        node.kind = Kind::string;
        node.type = arrow::utf8();
        return {};
      case reflection::Obj:
        if (index >= schema_.objects()->size()) return bad_type();
        return expand(*schema_.objects()->Get(index), depth, node);
      case reflection::Vector:
      case reflection::Vector64:
      case reflection::Array: return resolve_list(type, depth, node);
      default: break;
    }
    if (type.index() < 0) return resolve_scalar(base, node);
    if (index >= schema_.enums()->size()) return bad_type();
    const reflection::Enum& enumeration = *schema_.enums()->Get(index);
    TR_TRY(resolve_scalar(base_of(*enumeration.underlying_type()), node));
    if (base == reflection::Union) return resolve_union(enumeration, depth, node);
    return resolve_enum(enumeration, node);
  }

  static Status bad_type() { return damaged("a field has a type that it does not define"); }

  static Status resolve_scalar(BaseType base, Node& node) {
    node.kind = Kind::scalar;
    node.type = scalar_type(base);
    if (!node.type) return bad_type();
    node.width = std::max(node.type->byte_width(), 1);
    node.column_width = node.width;
    node.is_signed = arrow::is_signed_integer(node.type->id());
    return {};
  }

  Status resolve_list(const reflection::Type& type, int depth, Node& node) {
    Node& item = node.members.emplace_back();
    TR_TRY(resolve(type, base_of(type, reflection::Type::VT_ELEMENT), depth + 1, item));
    node.kind = base_of(type) == reflection::Array ? Kind::array : Kind::vector;
    node.count = type.fixed_length();
    if (base_of(type) == reflection::Vector64) node.length_width = 8;
    node.type = item.type->id() == arrow::Type::UINT8 ? arrow::binary() : arrow::list(item.type);
    return {};
  }

  Status resolve_enum(const reflection::Enum& enumeration, Node& node) {
    std::shared_ptr<Enumeration>& names = names_[&enumeration];
    if (!names) {
      TR_TRY(afford(enumeration.values()->size()));
      names = std::make_shared<Enumeration>();
      for (const reflection::EnumVal* value : *enumeration.values()) {
        // Many values can point to one long name.
        TR_TRY(afford(value->name()->size() / 32));
        TR_ASSIGN(const std::string name, name_of(*value));
        names->add(value->value(), name);
      }
    }
    node.kind = Kind::enumeration;
    node.names = names;
    node.type = arrow::utf8();
    node.cost += names->longest_name();
    return {};
  }

  /// `node` comes as the scalar that is the union's tag.
  Status resolve_union(const reflection::Enum& choices, int depth, Node& node) {
    node.kind = Kind::choice;
    node.tag_width = std::exchange(node.width, 4);
    TR_TRY(afford(choices.values()->size()));
    for (const reflection::EnumVal* choice : *choices.values()) {
      if (choice->value() == 0) continue;
      const reflection::Type* type = choice->union_type();
      if (!type || (base_of(*type) != reflection::Obj && base_of(*type) != reflection::String))
        return bad_type();
      Node& member = node.members.emplace_back();
      TR_ASSIGN(member.name, name_of(*choice));
      TR_TRY(resolve(*type, base_of(*type), depth + 1, member));
      member.tag = choice->value() & UINT64_MAX >> (64 - 8 * node.tag_width);
    }
    return set_struct_type(choices.name()->string_view(), node);
  }

  const reflection::Schema& schema_;
  Reach reach_;
  std::vector<const reflection::Object*> enclosing_;
  std::map<const reflection::Enum*, std::shared_ptr<Enumeration>> names_;
  size_t columns_ = 0;
  size_t entries_ = 0;
};

}  // namespace

Result<Node> parse_schema(std::string_view name, std::string_view bfbs) {
  // The library reads in place, which needs aligned memory.
  const std::vector<uint8_t> aligned(bfbs.begin(), bfbs.end());
  const reflection::Schema* schema = verified_schema(aligned);
  if (!schema) return damaged("it is not a binary FlatBuffers schema (.bfbs)");
  const reflection::Object* root = schema->root_table();
  for (const reflection::Object* object : *schema->objects()) {
    if (object->name()->string_view() == name) root = object;
  }
  if (!root || root->is_struct()) return damaged("it defines no table of that name");

  Status status;
  for (const Reach reach : reaches) {
    Node message;
    status = Expander(*schema, reach).expand(*root, 0, message);
    if (status.ok()) return message;
    if (status.code() != StatusCode::unsupported) break;
  }
  return status;
}

}  // namespace tailrace::decode::flatbuffer
