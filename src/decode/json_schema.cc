// Reads from a JSON Schema what decides a column's type. Nothing is validated against it.

#include <algorithm>
#include <set>

#include "decode/json_shape.h"
#include "decode/limits.h"

namespace tailrace::decode::json {
namespace {

using Kind = Shape::Kind;
using Type = Value::Type;

/// References can make a short schema expand without end, so its reading is metered.
constexpr size_t max_steps = 4'000'000;
/// Of schemas inside schemas. References and combinations count, though they add no column.
constexpr size_t max_nesting = 4 * size_t{max_depth};

std::string_view text_at(const Value& schema, std::string_view keyword) {
  const Value* value = schema.find(keyword);
  return value ? value->text : "";
}

/// Undoes the escapes of one part of a JSON Pointer in a URI.
std::string unescape_token(std::string_view token) {
  std::string name;
  while (!token.empty()) {
    const auto byte = token.size() >= 3 && token[0] == '%'
                          ? parse_integer<uint8_t>(token.substr(1, 2), 16)
                          : std::nullopt;
    if (byte) {
      name += static_cast<char>(*byte);
      token.remove_prefix(3);
    } else if (token.starts_with("~0") || token.starts_with("~1")) {
      name += token[1] == '0' ? '~' : '/';
      token.remove_prefix(2);
    } else {
      name += token[0];
      token.remove_prefix(1);
    }
  }
  return name;
}

/// The shape of a value that may be either.
Shape either(Shape a, Shape b) {
  if (a.kind == Kind::null) return b;
  if (b.kind == Kind::null) return a;
  const Kind kind = unify(a.kind, b.kind);
  return {kind == Kind::text || !a.members.empty() ? Kind::json : kind};
}

/// The shape of a value that is both. `json` says nothing about a value.
Shape both(Shape a, Shape b) {
  if (a.kind == Kind::json) return b;
  if (a.kind != Kind::object || b.kind != Kind::object) return a;
  std::set<std::string> names;
  for (const Shape& member : a.members) names.insert(member.name);
  for (Shape& member : b.members) {
    if (!names.contains(member.name)) a.members.push_back(std::move(member));
  }
  return a;
}

Shape shape_of_constant(const Value& constant) {
  if (constant.type == Type::array || constant.type == Type::object) return {Kind::json};
  return {constant.type == Type::string ? Kind::string : kind_of(constant)};
}

class SchemaReader {
 public:
  explicit SchemaReader(const Value& root) : root_(root) {}

  bool exhausted() const { return steps_ > max_steps || columns_ > max_columns; }

  Shape read(const Value& schema, int depth) {
    const bool recursive = std::ranges::find(enclosing_, &schema) != enclosing_.end();
    if (!afford(schema.count) || recursive || enclosing_.size() == max_nesting) return {Kind::json};
    enclosing_.push_back(&schema);
    Shape shape = read_own_keywords(schema, depth);
    if (const Value* target = follow(text_at(schema, "$ref"))) {
      shape = combine(std::move(shape), read(*target, depth));
    }
    if (const Value* parts = schema.find("allOf")) {
      for (const Value& part : *parts) shape = combine(std::move(shape), read(part, depth));
    }
    for (const std::string_view keyword : {"oneOf", "anyOf"}) {
      const Value* choices = schema.find(keyword);
      if (!choices || choices->count == 0 || shape.kind != Kind::json) continue;
      shape = {};
      for (const Value& choice : *choices) shape = either(std::move(shape), read(choice, depth));
    }
    enclosing_.pop_back();
    return shape;
  }

 private:
  bool afford(size_t steps) {
    steps_ += 1 + steps;
    return !exhausted();
  }

  Shape combine(Shape a, Shape b) {
    return afford(a.members.size()) ? both(std::move(a), std::move(b)) : Shape{Kind::json};
  }

  Shape read_own_keywords(const Value& schema, int depth) {
    const Value* type = schema.find("type");
    if (type && type->type == Type::string) return read_as(type->text, schema, depth);
    if (const Value* constant = schema.find("const")) return shape_of_constant(*constant);

    const Value* choices = type ? type : schema.find("enum");
    if (!choices) return read_as(schema.find("items") ? "array" : "object", schema, depth);
    Shape shape;
    for (const Value& choice : *choices) {
      if (!afford(schema.count)) break;
      shape = either(std::move(shape),
                     type ? read_as(choice.text, schema, depth) : shape_of_constant(choice));
    }
    return shape;
  }

  Shape read_as(std::string_view type, const Value& schema, int depth) {
    if (type == "null") return {Kind::null};
    if (type == "boolean") return {Kind::boolean};
    if (type == "number") return {Kind::real};
    if (type == "integer") return {is_uint64(schema) ? Kind::large_integer : Kind::integer};
    if (type == "string") {
      return {text_at(schema, "contentEncoding") == "base64" ? Kind::base64 : Kind::string};
    }
    if (depth >= max_depth) return {Kind::json};
    if (type == "array") return read_array(schema, depth);
    return type == "object" ? read_object(schema, depth) : Shape{Kind::json};
  }

  static bool is_uint64(const Value& schema) {
    const Value* maximum = schema.find("maximum");
    const Value* minimum = schema.find("minimum");
    return text_at(schema, "format") == "uint64" ||
           (maximum != nullptr && maximum->type == Type::large_integer && minimum != nullptr &&
            minimum->to_double() >= 0);
  }

  Shape read_array(const Value& schema, int depth) {
    ++columns_;
    const Value* items = schema.find("prefixItems") ? nullptr : schema.find("items");
    Shape array{Kind::array};
    array.members.push_back(items ? read(*items, depth + 1) : Shape{Kind::json});
    return array;
  }

  Shape read_object(const Value& schema, int depth) {
    const Value* properties = schema.find("properties");
    if (!properties || properties->type != Type::object || properties->count == 0 ||
        !afford(properties->count)) {
      return {Kind::json};
    }
    Shape object{Kind::object};
    std::set<std::string_view> names;
    for (const Value& property : *properties) {
      if (property.key.size() > max_name_size) return {Kind::json};
      if (!names.insert(property.key).second) continue;
      ++columns_;
      if (exhausted()) break;
      object.members.push_back(read(property, depth + 1));
      object.members.back().name = property.key;
    }
    return object;
  }

  /// What a reference such as "#/$defs/Pose" points to, if that is in this schema.
  const Value* follow(std::string_view reference) {
    if (!reference.starts_with('#') || !afford(reference.size())) return nullptr;
    reference.remove_prefix(1);
    const Value* target = &root_;
    while (target && reference.starts_with('/') && afford(target->count)) {
      const std::string_view token = reference.substr(1, reference.find('/', 1) - 1);
      target = target->find(unescape_token(token));
      reference.remove_prefix(1 + token.size());
    }
    return reference.empty() ? target : nullptr;
  }

  const Value& root_;
  std::vector<const Value*> enclosing_;
  size_t steps_ = 0;
  size_t columns_ = 0;
};

}  // namespace

std::optional<Shape> shape_from_schema(const Value& schema) {
  SchemaReader reader(schema);
  Shape shape = reader.read(schema, 0);
  if (shape.kind != Kind::object || reader.exhausted()) return std::nullopt;
  return shape;
}

}  // namespace tailrace::decode::json
