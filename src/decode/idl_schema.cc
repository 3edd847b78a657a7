#include "decode/idl_schema.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/errors.h"
#include "decode/excerpt.h"
#include "decode/idl_symbols.h"
#include "decode/struct_type.h"

namespace tailrace::decode::idl {
namespace {

using xcdr::Extensibility;
using xcdr::Node;

/// None if IDL has no such type of its own.
std::optional<Node> built_in_type(std::string_view name) {
  static const std::map<std::string_view, ColumnType> primitives = {
      {"boolean", arrow::boolean()}, {"octet", arrow::uint8()},
      {"char", arrow::uint8()},      {"wchar", arrow::uint16()},
      {"int8", arrow::int8()},       {"uint8", arrow::uint8()},
      {"int16", arrow::int16()},     {"uint16", arrow::uint16()},
      {"int32", arrow::int32()},     {"uint32", arrow::uint32()},
      {"int64", arrow::int64()},     {"uint64", arrow::uint64()},
      {"short", arrow::int16()},     {"unsigned short", arrow::uint16()},
      {"long", arrow::int32()},      {"unsigned long", arrow::uint32()},
      {"long long", arrow::int64()}, {"unsigned long long", arrow::uint64()},
      {"float", arrow::float32()},   {"double", arrow::float64()}};
  if (name == "string") return Node{.kind = Node::Kind::string, .type = arrow::utf8()};
  if (name == "wstring") return Node{.kind = Node::Kind::wstring, .type = arrow::utf8()};
  if (name == "long double") return Node{.kind = Node::Kind::long_double, .type = arrow::binary()};
  const auto primitive = primitives.find(name);
  if (primitive == primitives.end()) return std::nullopt;
  const auto width = static_cast<uint32_t>(std::max(primitive->second->byte_width(), 1));
  return Node{.kind = Node::Kind::primitive, .width = width, .type = primitive->second};
}

/// The narrowest unsigned integer that has `bits` bits.
Result<Node> holder_of(const Symbol& symbol, uint64_t bits, uint64_t max_bits) {
  if (bits == 0 || bits > max_bits) return damaged(excerpt(symbol.first), " has ", bits, " bits");
  Node node =
      built_in_type(concat("uint", std::bit_ceil(std::max<uint64_t>(bits, 8)))).value_or(Node{});
  node.kind = Node::Kind::bitmask;
  return node;
}

Node collection_of(Node::Kind kind, Node item, uint32_t count = 0) {
  const bool is_blob = item.kind == Node::Kind::primitive && item.type->id() == arrow::Type::UINT8;
  Node node{
      .kind = kind, .count = count, .type = is_blob ? arrow::binary() : arrow::list(item.type)};
  node.members.push_back(std::move(item));
  return node;
}

/// Expands definitions into a tree of nodes. A `depth` counts the structs and lists around a value.
class Expander {
 public:
  explicit Expander(const Definitions& definitions) : symbols_(definitions) {}

  Result<Node> expand(const Symbol& symbol, int depth) {
    if (!enclosing_.insert(&symbol).second) {
      return unsupported(excerpt(symbol.first), " contains itself");
    }
    Result<Node> node = symbols_.descend([&] { return expand_by_kind(symbol, depth); });
    enclosing_.erase(&symbol);
    return node;
  }

 private:
  Result<Node> expand_by_kind(const Symbol& symbol, int depth) {
    switch (symbol.second.kind) {
      case Definition::Kind::alias: return resolve(symbol, symbol.second.members[0], depth);
      case Definition::Kind::structure: return expand_struct(symbol, depth);
      case Definition::Kind::choice: return expand_union(symbol, depth);
      case Definition::Kind::enumeration: return expand_enum(symbol);
      case Definition::Kind::bitmask: return bounded_holder(symbol, 64);
      case Definition::Kind::bitset: {
        TR_ASSIGN(const uint64_t bits, count_bits(symbol));
        return holder_of(symbol, bits, 64);
      }
      default: return damaged(excerpt(symbol.first), " is a constant, not a type");
    }
  }

  Status add_column(int depth) {
    if (++columns_ > max_columns) return unsupported("it has more than ", max_columns, " fields");
    if (depth > max_depth) return unsupported("it nests more than ", max_depth, " deep");
    return {};
  }

  Result<const Symbol*> find(const Symbol& user, std::string_view name) {
    if (const Symbol* symbol = symbols_.find(user.first, name)) return symbol;
    return damaged("it does not define ", excerpt(name), ", which ", excerpt(user.first), " uses");
  }

  Result<Node> resolve(const Symbol& owner, const Declaration& declaration, int depth) {
    for (size_t i = 0; i < declaration.dimensions.size(); ++i) TR_TRY(add_column(++depth));
    TR_ASSIGN(Node node, resolve(owner, *declaration.type, depth));
    for (size_t i = declaration.dimensions.size(); i-- > 0;) {
      TR_ASSIGN(const uint64_t count, symbols_.evaluate(owner.first, declaration.dimensions[i]));
      if (count == 0 || count > UINT32_MAX) {
        return damaged("the array ", excerpt(declaration.name), " cannot have ",
                       static_cast<int64_t>(count), " items");
      }
      node = collection_of(Node::Kind::array, std::move(node), static_cast<uint32_t>(count));
    }
    node.name = declaration.name;
    return node;
  }

  Result<Node> resolve(const Symbol& owner, const TypeSpec& type, int depth) {
    if (type.kind == TypeSpec::Kind::named) {
      if (std::optional<Node> node = built_in_type(type.name)) return *std::move(node);
      TR_ASSIGN(const Symbol* symbol, find(owner, type.name));
      return expand(*symbol, depth);
    }
    TR_TRY(add_column(depth + 1));
    if (type.kind == TypeSpec::Kind::sequence) {
      TR_ASSIGN(Node item, resolve(owner, type.arguments[0], depth + 1));
      return collection_of(Node::Kind::sequence, std::move(item));
    }
    Node entry{.extensibility = Extensibility::fixed};
    for (const TypeSpec& part : type.arguments) {
      TR_TRY(add_column(depth + 2));
      TR_ASSIGN(Node member, resolve(owner, part, depth + 2));
      member.name = entry.members.empty() ? "key" : "value";
      entry.members.push_back(std::move(member));
    }
    TR_TRY(set_struct_type("map", entry));
    return collection_of(Node::Kind::map, std::move(entry));
  }

  Status add_member(const Symbol& owner, const Declaration& declaration, int depth, Node& node) {
    TR_TRY(add_column(depth + 1));
    TR_ASSIGN(Node member, resolve(owner, declaration, depth + 1));
    member.is_optional = declaration.annotations.is_optional;
    node.members.push_back(std::move(member));
    return {};
  }

  /// A struct with the members of `symbol`'s base, or with none.
  Result<Node> inherit(const Symbol& symbol, int depth) {
    if (symbol.second.base.empty()) return Node{};
    TR_ASSIGN(const Symbol* base, find(symbol, symbol.second.base));
    TR_ASSIGN(Node node, expand(*base, depth));
    if (node.kind != Node::Kind::structure) return damaged(excerpt(base->first), " is no struct");
    node.cost = cell_cost;
    return node;
  }

  Result<uint64_t> id_of(const Symbol& owner, const Declaration& member, uint64_t next_id) {
    const Annotations& marks = member.annotations;
    if (!marks.id.empty()) return symbols_.evaluate(owner.first, marks.id);
    if (!marks.hashed_as && !owner.second.annotations.hashes_ids) return next_id;
    const std::string_view name = marks.hashed_as.value_or("");
    if (name.size() > max_name_size) return damaged("the name ", excerpt(name), " is too long");
    return uint64_t{hashed_id(name.empty() ? member.name : name)};
  }

  Result<Node> expand_struct(const Symbol& symbol, int depth) {
    const auto& [name, definition] = symbol;
    TR_ASSIGN(Node node, inherit(symbol, depth));
    if (definition.annotations.extensibility != Extensibility::unmarked) {
      node.extensibility = definition.annotations.extensibility;
    }
    const auto last = std::ranges::max_element(node.places, {}, [](auto at) { return at.second; });
    uint64_t next_id = last == node.places.end() ? 0 : last->first + 1;
    for (const Declaration& member : definition.members) {
      if (!member.annotations.is_serialized) {
        TR_TRY(add_column(depth));
        continue;
      }
      TR_ASSIGN(const uint64_t id, id_of(symbol, member, next_id));
      if (!node.places.emplace(id, node.members.size()).second) {
        return damaged(excerpt(name), " has two members with the id ", id);
      }
      next_id = id + 1;
      TR_TRY(add_member(symbol, member, depth, node));
    }
    // This is how ROS 2 says in IDL that a message has no fields.
    if (node.members.size() == 1 && node.members[0].width == 1 &&
        node.members[0].name == "structure_needs_at_least_one_member") {
      node = {.extensibility = node.extensibility, .width = 1};
    }
    TR_TRY(set_struct_type(name, node));
    return node;
  }

  Result<Node> expand_union(const Symbol& symbol, int depth) {
    const auto& [name, definition] = symbol;
    Node node{.kind = Node::Kind::choice, .extensibility = definition.annotations.extensibility};
    for (const Declaration& member : definition.members) {
      TR_TRY(add_member(symbol, member, depth, node));
    }
    const Node& discriminator = node.members[0];
    if (discriminator.width == 0 || discriminator.kind == Node::Kind::structure ||
        arrow::is_floating(discriminator.type->id())) {
      return damaged("the discriminator of ", excerpt(name), " is not an integer");
    }
    for (size_t i = 1; i < node.members.size(); ++i) {
      for (const Tokens label : definition.members[i].labels) {
        TR_TRY(add_label(name, label, i, node));
      }
    }
    TR_TRY(set_struct_type(name, node));
    return node;
  }

  Status add_label(std::string_view name, Tokens label, size_t place, Node& node) {
    bool is_new = !node.default_place;
    if (label.empty()) {
      node.default_place = place;
    } else {
      TR_ASSIGN(const uint64_t value, symbols_.evaluate(name, label));
      const uint64_t mask = UINT64_MAX >> (64 - 8 * node.members[0].width);
      is_new = node.places.emplace(value & mask, place).second;
    }
    return is_new ? Status() : damaged(excerpt(name), " has two cases with one label");
  }

  Result<Node> bounded_holder(const Symbol& symbol, uint64_t max_bits) {
    const Tokens bound = symbol.second.annotations.bit_bound;
    if (bound.empty()) return holder_of(symbol, 32, max_bits);
    TR_ASSIGN(const uint64_t bits, symbols_.evaluate(symbol.first, bound));
    return holder_of(symbol, bits, max_bits);
  }

  Result<Node> expand_enum(const Symbol& symbol) {
    std::shared_ptr<Enumeration>& names = names_[&symbol];
    if (!names) {
      names = std::make_shared<Enumeration>();
      for (const Constant& constant : symbol.second.constants) {
        TR_ASSIGN(const uint64_t value, symbols_.evaluate(symbol.first, constant));
        names->add(static_cast<int32_t>(value), constant.name);
      }
    }
    TR_ASSIGN(Node node, bounded_holder(symbol, 32));
    node.kind = Node::Kind::enumeration;
    node.names = names;
    node.type = arrow::utf8();
    node.cost += names->longest_name();
    return node;
  }

  Result<uint64_t> count_bits(const Symbol& bitset) {
    if (bitset.second.kind != Definition::Kind::bitset) {
      return damaged(excerpt(bitset.first), " is no bitset");
    }
    uint64_t total = 0;
    if (!bitset.second.base.empty()) {
      TR_ASSIGN(const Symbol* base, find(bitset, bitset.second.base));
      TR_ASSIGN(total, symbols_.descend([&] { return count_bits(*base); }));
    }
    for (const Declaration& field : bitset.second.members) {
      TR_ASSIGN(const uint64_t bits, symbols_.evaluate(bitset.first, field.dimensions[0]));
      total += bits;
    }
    return total;
  }

  Symbols symbols_;
  std::set<const Symbol*> enclosing_;
  std::map<const Symbol*, std::shared_ptr<Enumeration>> names_;
  size_t columns_ = 0;
};

std::string scoped(std::string_view name) {
  std::string result;
  for (const char c : name.substr(name.starts_with("::") ? 2 : 0)) {
    result += c == '/' ? "::" : std::string(1, c);
  }
  return result;
}

/// What ROS 2 makes of a service for its event topic, and leaves out of the schema. Empty if `name`
/// is not such a type.
std::string service_event(std::string_view name, const Definitions& definitions) {
  constexpr std::string_view suffix = "_Event";
  if (!name.ends_with(suffix) || definitions.contains(name)) return "";
  name.remove_suffix(suffix.size());
  if (!definitions.contains(concat(name, "_Request"))) return "";
  return concat(
      "struct ServiceEvent {",
      "  struct Info { uint8 event_type; struct Time { int32 sec; uint32 nanosec; } stamp;",
      "                uint8 client_gid[16]; int64 sequence_number; } info;", "  sequence<::", name,
      "_Request> request;", "  sequence<::", name, "_Response> response;", "};");
}

}  // namespace

Result<Node> parse_schema(std::string_view name, std::string_view text) {
  Definitions definitions;
  TR_ASSIGN(const std::vector<Token> tokens, tokenize(text));
  TR_TRY(parse_definitions(tokens, definitions));

  const std::string event = service_event(scoped(name), definitions);
  TR_ASSIGN(const std::vector<Token> event_tokens, tokenize(event));
  TR_TRY(parse_definitions(event_tokens, definitions));

  const auto root = definitions.find(event.empty() ? scoped(name) : "ServiceEvent");
  if (root == definitions.end()) return damaged("it defines no type of that name");
  TR_ASSIGN(Node node, Expander(definitions).expand(*root, 0));
  if (node.kind != Node::Kind::structure && node.kind != Node::Kind::choice) {
    return damaged("the type of that name is no struct or union");
  }
  node.name.clear();
  return node;
}

}  // namespace tailrace::decode::idl
