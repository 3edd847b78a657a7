#include "native/shape.h"

#include "native/arguments.h"

namespace tailrace::python {
namespace {

// Both are in the order of Shape::Kind.
constexpr auto schema_types = std::to_array<std::string_view>(
    {"", "boolean", "integer", "number", "string", "array", "object"});
constexpr auto descriptions = std::to_array<std::string_view>(
    {"anything", "a bool", "an integer", "a number", "a str", "a list", "a dataclass", "bytes"});

}  // namespace

const Shape Shape::any{};

Shape Shape::of(nb::handle schema) {
  const auto keywords = nb::cast<nb::dict>(schema);
  Shape shape;
  if (keywords.contains("contentEncoding")) {
    shape.kind = Kind::bytes;
  } else if (keywords.contains("type")) {
    // A second type can only be "null", which any value may be.
    const nb::str type = to_python(to_texts(keywords["type"], "type").at(0));
    shape.kind = to_enum<Kind, schema_types>(type, "type");
  }
  if (keywords.contains("items")) shape.members.push_back(of(keywords["items"]));
  if (keywords.contains("properties")) {
    for (const auto [key, property] : nb::cast<nb::dict>(keywords["properties"])) {
      shape.members.push_back(of(property));
      shape.members.back().name = to_text(key, "a field's name");
    }
  }
  return shape;
}

std::string_view Shape::description() const { return descriptions.at(static_cast<size_t>(kind)); }

const Shape& Shape::member(std::string_view key, size_t index) const {
  if (index < members.size() && members[index].name == key) return members[index];
  const auto found = std::ranges::find(members, key, &Shape::name);
  return found == members.end() ? any : *found;
}

}  // namespace tailrace::python
