#include "decode/ros_schema.h"

#include <arrow/type.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/errors.h"
#include "decode/excerpt.h"
#include "decode/limits.h"

namespace tailrace::decode::ros {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr size_t npos = std::string_view::npos;

/// Takes what comes before the first of `delimiters`, and leaves the rest.
std::string_view take_until(std::string_view& text, std::string_view delimiters) {
  const std::string_view taken = text.substr(0, text.find_first_of(delimiters));
  text.remove_prefix(taken.size());
  return taken;
}

bool is_rule(std::string_view line, char stroke) {
  return line.size() >= 3 && line.find_first_not_of(stroke) == npos;
}

bool is_identifier(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  });
}

struct TypeName {
  std::string_view name;
  std::string_view package;

  auto operator<=>(const TypeName&) const = default;
};

/// Reads "T", "pkg/T" and "pkg/msg/T". Fast DDS's recorder puts "fastdds/" in front, which is
/// ignored.
TypeName parse_type_name(std::string_view path) {
  const auto take_last = [&] {
    const size_t slash = path.rfind('/');
    const std::string_view last = path.substr(slash + 1);
    path = path.substr(0, slash == npos ? 0 : slash);
    return last;
  };
  TypeName type;
  type.name = take_last();
  type.package = take_last();
  if (!path.empty() &&
      (type.package == "msg" || type.package == "srv" || type.package == "action")) {
    type.package = take_last();
  }
  return type;
}

/// A field as its line gives it.
struct Declaration {
  std::string_view type;
  std::string_view name;
  Member::Arity arity = Member::Arity::single;
  uint32_t count = 0;
};

using Definition = std::vector<Declaration>;
using Definitions = std::map<TypeName, Definition>;

/// Adds the field on `line`, unless that is a constant. Bounds and defaults do not affect how a
/// message is encoded, so they are passed over.
Status parse_line(std::string_view line, Definition& definition) {
  std::string_view rest = line;
  std::string_view type = take_until(rest, blanks);
  rest = trim(rest);
  Declaration field{.name = take_until(rest, " \t=")};
  if (trim(rest).starts_with('=')) return {};

  std::string_view element = take_until(type, "[");
  field.type = take_until(element, "<");
  bool sound = is_identifier(field.name) && field.name.size() <= max_name_size &&
               field.type.size() <= max_name_size;
  if (type == "[]" || (type.starts_with("[<=") && type.ends_with(']'))) {
    field.arity = Member::Arity::sequence;
  } else if (!type.empty()) {
    const auto count = parse_integer<uint32_t>(type.substr(1, type.size() - 2));
    sound = sound && count && type.ends_with(']');
    field.arity = Member::Arity::array;
    field.count = count.value_or(0);
  }
  if (!sound) return damaged("cannot read the line ", excerpt(line));
  definition.push_back(field);
  return {};
}

/// The types that ROS 2 makes of a service. A bag may hold the .srv text in place of any of them.
struct Service {
  /// `root` is the type of a schema.
  explicit Service(TypeName root) : package(root.package) {
    const size_t mark = root.name.rfind('_');
    const std::string_view part = mark == npos ? "" : root.name.substr(mark);
    if (part != "_Event" && part != "_Request" && part != "_Response") return;
    request = concat(root.name.substr(0, mark), "_Request");
    response = concat(root.name.substr(0, mark), "_Response");
    event = concat(root.name.substr(0, mark), "_Event");
  }

  /// Adds what the .srv text leaves unsaid. The definitions point into this.
  void define_event(Definitions& definitions) const {
    constexpr auto sequence = Member::Arity::sequence;
    definitions[{event, package}] = {{"service_msgs/ServiceEventInfo", "info"},
                                     {request, "request", sequence},
                                     {response, "response", sequence}};
    definitions[{"ServiceEventInfo", "service_msgs"}] = {
        {"uint8", "event_type"},
        {"builtin_interfaces/Time", "stamp"},
        {"char", "client_gid", Member::Arity::array, 16},
        {"int64", "sequence_number"}};
  }

  std::string_view package;
  // Empty if `root` belongs to no service.
  std::string request;
  std::string response;
  std::string event;
};

/// Adds the definitions in `text`, whose first is that of `root`. Of two with one name, the
/// earlier stays.
Status parse_definitions(TypeName root, const Service& service, std::string_view text,
                         Definitions& definitions) {
  TypeName type = root;
  Definition definition;
  bool expects_name = false;
  for (; !text.empty(); text.remove_prefix(text.empty() ? 0 : 1)) {
    std::string_view line = take_until(text, "\n");
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    if (is_rule(line, '-')) {
      if (service.event.empty() || !definitions.empty()) {
        return unsupported("it is the .srv or .action text of a service, which does not describe ",
                           "the messages that were recorded");
      }
      definitions[{service.request, service.package}] = std::exchange(definition, {});
      service.define_event(definitions);
      type = {service.response, service.package};
    } else if (is_rule(line, '=')) {
      expects_name = true;
    } else if (expects_name && line.starts_with("SRV:") && definitions.empty()) {
      expects_name = false;
    } else if (expects_name) {
      if (!line.starts_with("MSG:")) return damaged("expected 'MSG: <type>', not ", excerpt(line));
      definitions.emplace(type, std::exchange(definition, {}));
      type = parse_type_name(trim(line.substr(4)));
      expects_name = false;
    } else {
      TR_TRY(parse_line(line, definition));
    }
  }
  definitions.emplace(type, std::move(definition));
  return {};
}

/// Adds the types that a schema may use without defining them. `time` and `duration` are
/// primitives to ROS 1; here they are messages, whose fields are named as in ROS 2.
void add_built_in_types(Version version, Definitions& definitions) {
  const Definition time = {{"int32", "sec"}, {"uint32", "nanosec"}};
  definitions.emplace(TypeName{"Time", "builtin_interfaces"}, time);
  definitions.emplace(TypeName{"Duration", "builtin_interfaces"}, time);
  Definition header = {{"time", "stamp"}, {"string", "frame_id"}};
  if (version == Version::ros1) {
    definitions[{"time"}] = {{"uint32", "sec"}, {"uint32", "nanosec"}};
    definitions[{"duration"}] = {{"int32", "sec"}, {"int32", "nanosec"}};
    header.insert(header.begin(), {"uint32", "seq"});
  } else {
    definitions[{"time"}] = time;
    definitions[{"duration"}] = time;
  }
  definitions.emplace(TypeName{"Header", "std_msgs"}, header);
}

/// Null if `name` is not a number or bool.
ColumnType primitive_type(Version version, std::string_view name) {
  static const std::map<std::string_view, ColumnType> types = {
      {"bool", arrow::boolean()},    {"int8", arrow::int8()},       {"uint8", arrow::uint8()},
      {"int16", arrow::int16()},     {"uint16", arrow::uint16()},   {"int32", arrow::int32()},
      {"uint32", arrow::uint32()},   {"int64", arrow::int64()},     {"uint64", arrow::uint64()},
      {"float32", arrow::float32()}, {"float64", arrow::float64()}, {"char", arrow::uint8()}};
  if (name == "byte") return version == Version::ros1 ? arrow::int8() : arrow::uint8();
  const auto type = types.find(name);
  return type == types.end() ? nullptr : type->second;
}

/// Expands definitions into a tree of members.
class Resolver {
 public:
  Resolver(Version version, const Definitions& definitions)
      : version_(version), definitions_(definitions) {}

  Status expand(const Definitions::value_type& definition, int depth, Member& message) {
    const auto& [type, declarations] = definition;
    if (!enclosing_.insert(type).second) return damaged(excerpt(type.name), " contains itself");
    std::set<std::string_view> names;
    Fields fields;
    message.item_cost = cell_cost;
    for (const Declaration& field : declarations) {
      if (!names.insert(field.name).second) {
        return damaged(excerpt(type.name), " has two fields named ", excerpt(field.name));
      }
      Member& member = message.members.emplace_back();
      TR_TRY(resolve(field, type.package, depth + 1, member));
      fields.push_back(arrow::field(member.name, member.type));
      message.item_cost += member.arity == Member::Arity::single ? member.item_cost : cell_cost;
    }
    message.type = arrow::struct_(fields);
    enclosing_.erase(type);
    return {};
  }

 private:
  Status resolve(const Declaration& field, std::string_view package, int depth, Member& member) {
    const int lists = field.arity == Member::Arity::single ? 0 : 1;
    columns_ += 1 + lists;
    if (columns_ > max_columns) return unsupported("it has more than ", max_columns, " fields");
    if (depth + lists > max_depth) return unsupported("it nests more than ", max_depth, " deep");

    member = {.name = std::string(field.name),
              .arity = field.arity,
              .count = field.count,
              .type = primitive_type(version_, field.type),
              .item_cost = cell_cost};
    if (member.type) {
      member.kind = Member::Kind::primitive;
      member.width = std::max(member.type->byte_width(), 1);
    } else if (field.type == "string" || field.type == "wstring") {
      member.kind = field.type == "string" ? Member::Kind::string : Member::Kind::wstring;
      member.type = arrow::utf8();
    } else if (const auto definition = find(field.type, package);
               definition != definitions_.end()) {
      TR_TRY(expand(*definition, depth + lists, member));
    } else {
      return damaged("it does not define ", excerpt(field.type), ", the type of ",
                     excerpt(field.name));
    }
    if (lists > 0) {
      const bool is_blob = field.type == "uint8" || field.type == "byte" || field.type == "char";
      member.type = is_blob ? arrow::binary() : arrow::list(member.type);
    }
    return {};
  }

  Definitions::const_iterator find(std::string_view path,
                                   std::string_view enclosing_package) const {
    const auto [name, package] = parse_type_name(path);
    // ROS 1 reserves the bare name Header. In ROS 2 a package's own type comes first.
    if (path == "Header" && version_ == Version::ros1) return definitions_.find({name, "std_msgs"});
    auto found = definitions_.find({name, package.empty() ? enclosing_package : package});
    if (found == definitions_.end()) found = definitions_.find({name});
    if (found != definitions_.end() || !package.empty()) return found;
    if (name == "Header") return definitions_.find({name, "std_msgs"});

    // A bare name that just one package defines can mean nothing else.
    const auto has_name = [&](auto at) {
      return at != definitions_.end() && at->first.name == name;
    };
    found = definitions_.lower_bound({name});
    return has_name(found) && !has_name(std::next(found)) ? found : definitions_.end();
  }

  Version version_;
  const Definitions& definitions_;
  std::set<TypeName> enclosing_;
  size_t columns_ = 0;
};

}  // namespace

Result<Member> parse_schema(Version version, std::string_view name, std::string_view text) {
  const TypeName root = parse_type_name(name);
  Definitions definitions;
  const Service service(root);
  TR_TRY(parse_definitions(root, service, text, definitions));
  add_built_in_types(version, definitions);
  Member message;
  TR_TRY(Resolver(version, definitions).expand(*definitions.find(root), 0, message));
  return message;
}

}  // namespace tailrace::decode::ros
