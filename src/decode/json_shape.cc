#include "decode/json_shape.h"

#include <limits>
#include <map>

#include "decode/limits.h"

namespace tailrace::decode::json {
namespace {

using Kind = Shape::Kind;

// An object with more members than this is more likely a map, whose keys are data.
constexpr size_t max_top_level_members = 2048;
constexpr size_t max_nested_members = 256;
constexpr size_t max_inferred_columns = 4096;

/// A Shape that is still growing.
struct Sketch {
  Kind kind = Kind::null;
  std::string name;
  std::vector<Sketch> members;
  std::map<std::string, size_t, std::less<>> places;  ///< Of the members, by name.
};

class Inference {
 public:
  void observe_message(const Value& message) {
    if (root_.kind != Kind::object) return;
    if (message.type == Value::Type::object) {
      observe(root_, message, 0);
    } else {
      observe_member(root_, value_field, message, 0);
    }
  }

  Shape finish() && { return to_shape(std::move(root_)); }

 private:
  void observe(Sketch& sketch, const Value& value, int depth) {
    const Kind kind = unify(sketch.kind, kind_of(value));
    if (kind == Kind::text) give_up(sketch);
    sketch.kind = kind;
    if (kind == Kind::array && sketch.members.empty()) add_member(sketch, "", depth);
    for (const Value& child : value) {
      if (sketch.kind == Kind::text) return;
      if (sketch.kind == Kind::array) {
        observe(sketch.members[0], child, depth + 1);
      } else {
        observe_member(sketch, child.key, child, depth);
      }
    }
  }

  void observe_member(Sketch& object, std::string_view name, const Value& value, int depth) {
    const auto known = object.places.find(name);
    const size_t place = known == object.places.end() ? object.members.size() : known->second;
    if (place < object.members.size() || add_member(object, name, depth)) {
      observe(object.members[place], value, depth + 1);
    }
  }

  /// At any limit, makes `parent` text instead.
  bool add_member(Sketch& parent, std::string_view name, int depth) {
    // The top level is exempt from the total, lest one member's excess cost the others theirs.
    const bool has_room =
        depth == 0 ? parent.members.size() < max_top_level_members
                   : parent.members.size() < max_nested_members && columns_ < max_inferred_columns;
    if (!has_room || depth >= max_depth || name.size() > max_name_size) {
      give_up(parent);
      return false;
    }
    parent.places.emplace(name, parent.members.size());
    parent.members.push_back({.name = std::string(name)});
    ++columns_;
    return true;
  }

  void give_up(Sketch& sketch) {
    for (Sketch& member : sketch.members) give_up(member);
    columns_ -= sketch.members.size();
    sketch.kind = Kind::text;
    sketch.members.clear();
    sketch.places.clear();
  }

  static Shape to_shape(Sketch sketch) {
    Shape shape{sketch.kind, std::move(sketch.name)};
    for (Sketch& member : sketch.members) shape.members.push_back(to_shape(std::move(member)));
    return shape;
  }

  Sketch root_{Kind::object};
  size_t columns_ = 0;
};

bool is_number(Kind kind) {
  return kind == Kind::integer || kind == Kind::large_integer || kind == Kind::real;
}

}  // namespace

Kind kind_of(const Value& value) {
  switch (value.type) {
    case Value::Type::null: return Kind::null;
    case Value::Type::boolean: return Kind::boolean;
    case Value::Type::integer: return Kind::integer;
    case Value::Type::large_integer: return Kind::large_integer;
    case Value::Type::real: return Kind::real;
    case Value::Type::string: return named_real(value.text) ? Kind::real : Kind::string;
    case Value::Type::bytes: return Kind::base64;
    case Value::Type::array: return Kind::array;
    case Value::Type::object: return Kind::object;
  }
  return Kind::null;
}

std::optional<double> named_real(std::string_view text) {
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text == "Infinity") return std::numeric_limits<double>::infinity();
  if (text == "-Infinity") return -std::numeric_limits<double>::infinity();
  return std::nullopt;
}

Kind unify(Kind a, Kind b) {
  if (a == b || b == Kind::null) return a;
  if (a == Kind::null) return b;
  return is_number(a) && is_number(b) ? Kind::real : Kind::text;
}

Shape infer_shape(Syntax syntax, std::span<const Bytes> payloads) {
  Document document(syntax);
  Inference inference;
  for (const Bytes payload : payloads) {
    if (const auto message = document.parse(to_text(payload)); message.ok()) {
      inference.observe_message(**message);
    }
  }
  return std::move(inference).finish();
}

}  // namespace tailrace::decode::json
