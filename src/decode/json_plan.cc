#include <arrow/type.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/base64.h"
#include "decode/batch.h"
#include "decode/encodings.h"
#include "decode/excerpt.h"
#include "decode/json_shape.h"
#include "decode/json_stencil.h"
#include "decode/learning_pace.h"

namespace tailrace::decode::json {
namespace {

using Kind = Shape::Kind;
using Type = Value::Type;

/// A Shape, ready to decode with.
struct Node {
  explicit Node(const Shape& shape) : kind(shape.kind), name(shape.name) {
    Fields fields;
    for (const Shape& member_shape : shape.members) {
      const Node& member = members.emplace_back(member_shape);
      fields.push_back(arrow::field(member.name, member.type));
      if (kind == Kind::object) cost += member.cost;
    }
    for (size_t i = 0; i < members.size(); ++i) places.emplace(members[i].name, i);
    type = type_of(fields);
  }
  Node(Node&&) = default;

  ColumnType type_of(const Fields& fields) const {
    switch (kind) {
      case Kind::null: return arrow::null();
      case Kind::boolean: return arrow::boolean();
      case Kind::integer: return arrow::int64();
      case Kind::large_integer: return arrow::uint64();
      case Kind::real: return arrow::float64();
      case Kind::base64: return arrow::binary();
      case Kind::array: return arrow::list(fields[0]->type());
      case Kind::object: return arrow::struct_(fields);
      default: return arrow::utf8();
    }
  }

  Kind kind;
  std::string name;
  std::vector<Node> members;
  std::unordered_map<std::string_view, size_t> places;  ///< Of the members, by name.
  ColumnType type;
  uint64_t cost = cell_cost;  ///< Of one value, if its arrays are empty.
};

/// Also takes a whole real, and digits in a string, which is how JavaScript keeps 64 bits.
template <typename T>
std::optional<T> to_integer(const Value& value) {
  const auto if_fits = [](auto number) {
    return std::in_range<T>(number) ? std::optional(static_cast<T>(number)) : std::nullopt;
  };
  switch (value.type) {
    case Type::integer: return if_fits(static_cast<int64_t>(value.integer));
    case Type::large_integer: return if_fits(value.integer);
    case Type::string: return parse_integer<T>(value.text);
    case Type::real:
      if (value.real != std::trunc(value.real) || value.real < -0x1p63 || value.real >= 0x1p64)
        break;
      return value.real < 0 ? if_fits(static_cast<int64_t>(value.real))
                            : if_fits(static_cast<uint64_t>(value.real));
    default: break;
  }
  return std::nullopt;
}

std::optional<double> to_real(const Value& value) {
  if (value.type == Type::integer || value.type == Type::large_integer ||
      value.type == Type::real) {
    return value.to_double();
  }
  return value.type == Type::string ? named_real(value.text) : std::nullopt;
}

std::optional<bool> to_bool(const Value& value) {
  return value.type == Type::boolean ? std::optional(value.integer != 0) : std::nullopt;
}

/// Reads values into builders. Where the builder is null, it only checks them.
class Reader {
 public:
  explicit Reader(Walk& walk) : walk_(walk) {}

  /// `value` is null where a key is missing.
  bool read(const Node& node, const Value* value, Builder* out) {
    if (!value || value->type == Type::null) {
      if (out) out->add_null();
      return true;
    }
    switch (node.kind) {
      case Kind::null: return mismatch("null", *value);
      case Kind::boolean: return put(to_bool(*value), out) || mismatch("true or false", *value);
      case Kind::integer:
        return put(to_integer<int64_t>(*value), out) || mismatch("an int64", *value);
      case Kind::large_integer:
        return put(to_integer<uint64_t>(*value), out) || mismatch("a uint64", *value);
      case Kind::real: return put(to_real(*value), out) || mismatch("a number", *value);
      case Kind::array: return read_array(node, *value, out);
      case Kind::object:
        if (!read_members(node, *value,
                          [&](size_t i) { return out ? &out->member(i) : nullptr; })) {
          return false;
        }
        if (out) out->close_struct();
        return true;
      default: return read_bytes(node.kind, *value, out);
    }
  }

  /// `column(i)` is the builder of member `i`.
  bool read_members(const Node& node, const Value& object, const auto& column) {
    if (object.type != Type::object) return mismatch("an object", object);
    const size_t first = found_.size();
    found_.resize(first + node.members.size());
    size_t next = 0;
    for (const Value& member : object) {
      // Keys tend to come in the same order every time.
      if (next == node.members.size() || node.members[next].name != member.key) {
        const auto place = node.places.find(member.key);
        if (place == node.places.end()) continue;
        next = place->second;
      }
      found_[first + next++] = &member;
    }
    bool sound = true;
    for (size_t i = 0; sound && i < node.members.size(); ++i) {
      const Node& member = node.members[i];
      sound = read(member, found_[first + i], column(i)) || walk_.inside(member.name);
    }
    found_.resize(first);
    return sound;
  }

 private:
  template <typename T>
  static bool put(std::optional<T> value, Builder* out) {
    if (value && out) out->values().put(*value);
    return value.has_value();
  }

  bool read_array(const Node& node, const Value& array, Builder* out) {
    if (array.type != Type::array) return mismatch("an array", array);
    if (!walk_.charge(array.count, node.members[0].cost)) return false;
    for (const Value& item : array) {
      if (!read(node.members[0], &item, out ? &out->items() : nullptr)) return false;
    }
    if (out) out->close_list();
    return true;
  }

  bool read_bytes(Kind kind, const Value& value, Builder* out) {
    const bool is_string = value.type == Type::string;
    if (value.type == Type::bytes && (kind == Kind::base64 || kind == Kind::text)) {
      if (out) out->values().append(to_bytes(kind == Kind::text ? base64(value) : value.text));
    } else if (kind == Kind::base64) {
      if (!is_string || !decode_base64(value.text, out ? &out->values() : nullptr)) {
        return mismatch("base64", value);
      }
    } else if (is_string && kind != Kind::json) {
      if (out) out->values().append(to_bytes(value.text));
    } else if (kind == Kind::string) {
      return mismatch("a string", value);
    } else if (out) {
      out->values().append(to_bytes(spell(value)));
    }
    if (out) out->close_bytes();
    return true;
  }

  std::string_view base64(const Value& bytes) {
    text_.clear();
    append_base64(text_, to_bytes(bytes.text));
    return text_;
  }

  std::string_view spell(const Value& value) {
    text_.clear();
    JsonWriter json(text_);
    write(json, value);
    return text_;
  }

  bool mismatch(std::string_view expected, const Value& value) {
    return walk_.fail("expected ", expected, ", not ", excerpt(spell(value)));
  }

  Walk& walk_;
  /// For each object that is being read, the value of each of its node's members.
  std::vector<const Value*> found_;
  std::string text_;
};

/// What else `value` could be, and still be as sound for a node of this kind.
Stencil::Freedom freedom_of(Kind kind, const Value& value) {
  using enum Stencil::Freedom;
  if (kind == Kind::json || kind == Kind::text) return any;
  if (value.type == Type::string) return kind == Kind::string ? any : none;
  if (kind == Kind::integer) return int64;
  return kind == Kind::large_integer ? uint64 : any;
}

/// Reads the objects that fit a stencil, which it cuts from those that did not.
class StencilReader {
 public:
  StencilReader(const Node& root, Batch& batch, Reader& reader, size_t messages)
      : root_(root), batch_(batch), reader_(reader), pace_(messages) {}

  /// False, having added nothing, if the message has to be parsed.
  bool read(std::string_view message) {
    if (cost_ > allowance(message.size()) || !stencil_.fit(message)) return false;
    pace_.note_fit();
    // None can fail, since none did for the stencil's own message.
    for (const auto& [node, value, column] : wanted_) reader_.read(*node, value, column);
    return true;
  }

  /// For a message that has just been parsed and read, and was sound.
  void learn_from(std::string_view message) {
    if (!pace_.should_learn(message.size())) return;
    cost_ = batch_.walk().cost();
    stencil_.cut(message, std::bind_front(&StencilReader::set_rules, this));
  }

 private:
  struct Wanted {
    const Node* node;
    const Value* value;
    Builder* column;
  };

  void set_rules(const Value& message, std::span<Stencil::Rule> rules) {
    set_freedoms(root_, message, rules);
    wanted_.clear();
    for (size_t i = 0; i < root_.members.size(); ++i) {
      if (batch_.column(i) == nullptr) continue;
      const Value* value = message.find(root_.members[i].name);
      wanted_.push_back({&root_.members[i], value, batch_.column(i)});
      if (value == nullptr) continue;
      for (auto& rule : rules.subspan(value - &message, value->extent)) rule.is_wanted = true;
    }
  }

  /// `rules` start with that of `value`.
  static void set_freedoms(const Node& node, const Value& value, std::span<Stencil::Rule> rules) {
    rules[0].freedom = freedom_of(node.kind, value);
    for (const Value& inner : value) {
      const Node* own = node.kind == Kind::array ? node.members.data() : nullptr;
      if (const auto place = node.places.find(inner.key);
          node.kind == Kind::object && place != node.places.end()) {
        own = &node.members[place->second];
      }
      if (own) set_freedoms(*own, inner, rules.subspan(&inner - &value));
    }
  }

  const Node& root_;
  Batch& batch_;
  Reader& reader_;
  LearningPace pace_;
  Stencil stencil_;
  uint64_t cost_ = 0;  ///< Of the stencil's message, and so of all that fit it.
  std::vector<Wanted> wanted_;
};

class JsonPlan final : public Plan {
 public:
  enum class Origin { schema, inference, unknown };

  /// A `shape` that is not an object is that of the field `value`, which then takes all messages.
  JsonPlan(Syntax syntax, Origin origin, const Shape& shape)
      : syntax_(syntax),
        origin_(origin),
        wraps_objects_(shape.kind != Kind::object),
        root_(wraps_objects_ ? Shape{Kind::object, "", {{shape.kind, std::string(value_field)}}}
                             : shape) {}

  const Fields& fields() const override { return root_.type->fields(); }
  bool needs_inference() const override { return origin_ == Origin::unknown; }

  std::shared_ptr<const Plan> infer(std::span<const Bytes> payloads) const override {
    if (!needs_inference()) return nullptr;
    return std::make_shared<const JsonPlan>(syntax_, Origin::inference,
                                            infer_shape(syntax_, payloads));
  }

  Result<Decoded> decode(std::span<const Bytes> payloads,
                         std::span<const int> wanted) const override {
    TR_ASSIGN(Batch batch, Batch::open(fields(), payloads, wanted));
    Document document(syntax_);
    Reader reader(batch.walk());
    StencilReader stencil(root_, batch, reader, payloads.size());
    return batch.run(root_.cost, [&](Bytes payload) {
      if (stencil.read(to_text(payload))) return true;
      const Result<const Value*> parsed = document.parse(to_text(payload));
      if (!parsed.ok()) return batch.walk().fail(parsed.status().message());
      const Value& message = **parsed;
      if (origin_ == Origin::schema || (message.type == Type::object && !wraps_objects_)) {
        const auto column = [&](size_t i) { return batch.column(i); };
        if (!reader.read_members(root_, message, column)) return false;
        if (syntax_ == Syntax::json) stencil.learn_from(to_text(payload));
        return true;
      }
      for (size_t i = 0; i < root_.members.size(); ++i) {
        const Node& field = root_.members[i];
        if (!reader.read(field, field.name == value_field ? &message : nullptr, batch.column(i))) {
          return batch.walk().inside(field.name);
        }
      }
      return true;
    });
  }

 private:
  Syntax syntax_;
  Origin origin_;
  bool wraps_objects_;
  Node root_;
};

PlanResult compile(Syntax syntax, std::string_view schema) {
  if (!schema.empty()) {
    Document document;
    const Result<const Value*> root = document.parse(schema);
    if (!root.ok()) return damaged("it is ", root.status().message());
    if (const std::optional<Shape> shape = shape_from_schema(**root)) {
      return std::make_shared<const JsonPlan>(syntax, JsonPlan::Origin::schema, *shape);
    }
  }
  return std::make_shared<const JsonPlan>(syntax, JsonPlan::Origin::unknown, Shape{Kind::object});
}

}  // namespace
}  // namespace tailrace::decode::json

namespace tailrace::decode {

PlanResult compile_json(std::string_view schema) {
  return json::compile(json::Syntax::json, schema);
}

PlanResult compile_cbor(std::string_view schema) {
  return json::compile(json::Syntax::cbor, schema);
}

PlanResult compile_msgpack(std::string_view schema) {
  return json::compile(json::Syntax::msgpack, schema);
}

}  // namespace tailrace::decode
