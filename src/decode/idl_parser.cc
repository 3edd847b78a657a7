// Reads the definitions of OMG IDL 4 that describe data, and passes over the others.

#include <algorithm>

#include "base/errors.h"
#include "decode/idl_syntax.h"

namespace tailrace::decode::idl {
namespace {

using Kind = Definition::Kind;

class Parser {
 public:
  Parser(Tokens tokens, Definitions& definitions) : rest_(tokens), definitions_(definitions) {}

  Status parse_file() {
    while (!rest_.empty()) TR_TRY(parse_definition());
    return {};
  }

 private:
  bool accept(Token token) { return idl::accept(rest_, token); }
  bool is_next(std::initializer_list<Token> choices) const {
    return !rest_.empty() && std::ranges::count(choices, rest_[0]) > 0;
  }
  Status expect(Token token) {
    return accept(token) ? Status() : expected(concat('\'', token, '\''), rest_);
  }

  Result<std::string_view> take_name() {
    if (rest_.empty() || !is_word(rest_[0]) || scope_.size() + rest_[0].size() > max_name_size) {
      return expected("a name", rest_);
    }
    const Token word = std::exchange(rest_, rest_.subspan(1))[0];
    return word.substr(word.starts_with('_') ? 1 : 0);
  }

  /// Takes an expression and `end`.
  Result<Tokens> take_expression(Token end) {
    if (is_next({end})) return expected("a value", rest_);
    TR_ASSIGN(const Tokens expression, take_until(rest_, end));
    accept(end);
    return expression;
  }

  void define(std::string_view name, Definition definition) {
    definitions_.emplace(concat(scope_, name), std::move(definition));
  }

  /// Calls `parse()` one level deeper, and inside the scope `name` unless that is empty.
  Status nested(std::string_view name, const auto& parse) {
    if (++depth_ > 2 * max_depth) return unsupported("it nests more than ", max_depth, " deep");
    const size_t outer = scope_.size();
    if (!name.empty()) append(scope_, name, "::");
    TR_TRY(parse());
    scope_.resize(outer);
    --depth_;
    return {};
  }

  /// Calls `parse()` for each entry between braces.
  Status parse_body(std::string_view scope, const auto& parse) {
    TR_TRY(expect("{"));
    return nested(scope, [&]() -> Status {
      while (!accept("}")) TR_TRY(rest_.empty() ? expect("}") : parse());
      return {};
    });
  }

  Status parse_definition() {
    if (accept(";")) return {};
    Annotations annotations;
    TR_TRY(take_annotations(rest_, annotations));
    if (accept("module")) {
      TR_ASSIGN(const std::string_view name, take_name());
      return parse_body(name, [&] { return parse_definition(); });
    }
    if (accept("typedef")) return parse_typedef(annotations);
    if (accept("const")) return parse_constant();
    if (starts_constructed_type()) return parse_constructed_type(annotations).status();
    if (is_next({"@", "interface", "exception", "valuetype", "native", "abstract", "local",
                 "import", "typeid", "typeprefix"})) {
      return take_until(rest_, ";").status();
    }
    return expected("a definition", rest_);
  }

  Status parse_typedef(const Annotations& annotations) {
    std::vector<Declaration> aliases;
    TR_TRY(parse_declarations({.annotations = annotations}, aliases));
    for (const Declaration& alias : aliases) define(alias.name, {Kind::alias, {}, {}, {alias}});
    return {};
  }

  Status parse_constant() {
    TR_TRY(parse_type({}).status());
    TR_ASSIGN(const std::string_view name, take_name());
    TR_TRY(expect("="));
    TR_ASSIGN(const Tokens expression, take_expression(";"));
    define(name, {.kind = Kind::constant, .constants = {{name, expression}}});
    return {};
  }

  bool starts_constructed_type() const {
    return is_next({"struct", "union", "enum", "bitmask", "bitset"});
  }

  /// Returns the type's name.
  Result<std::string_view> parse_constructed_type(const Annotations& annotations) {
    const Token keyword = std::exchange(rest_, rest_.subspan(1))[0];
    TR_ASSIGN(const std::string_view name, take_name());
    if (is_next({";"})) return name;
    Definition type{.annotations = annotations};
    if (accept(":")) {
      TR_ASSIGN(type.base, take_scoped_name(rest_));
    }
    if (keyword == "struct") {
      TR_TRY(parse_body(name, [&] { return parse_declarations({}, type.members); }));
    } else if (keyword == "union") {
      TR_TRY(parse_union(name, type));
    } else if (keyword == "bitset") {
      type.kind = Kind::bitset;
      TR_TRY(parse_body(name, [&] { return parse_bit_field(type); }));
    } else {
      type.kind = keyword == "enum" ? Kind::enumeration : Kind::bitmask;
      TR_TRY(parse_body("", [&] { return parse_enumerator(type); }));
    }
    define(name, std::move(type));
    return name;
  }

  Status parse_union(std::string_view name, Definition& type) {
    type.kind = Kind::choice;
    Annotations ignored;
    TR_TRY(expect("switch"));
    TR_TRY(expect("("));
    TR_TRY(take_annotations(rest_, ignored));
    TR_ASSIGN(TypeSpec discriminator, parse_type({}));
    TR_TRY(expect(")"));
    type.members.push_back({"_d", std::make_shared<TypeSpec>(std::move(discriminator))});
    return parse_body(name, [&] { return parse_case(type); });
  }

  Status parse_case(Definition& type) {
    Declaration member;
    std::vector<Tokens> labels;
    TR_TRY(take_annotations(rest_, member.annotations));
    do {
      Tokens& label = labels.emplace_back();
      if (accept("default")) {
        TR_TRY(expect(":"));
      } else {
        TR_TRY(expect("case"));
        TR_ASSIGN(label, take_expression(":"));
      }
    } while (is_next({"case", "default"}));
    TR_TRY(parse_declarations(member, type.members));
    type.members.back().labels = std::move(labels);
    return {};
  }

  Status parse_bit_field(Definition& type) {
    Annotations ignored;
    TR_TRY(take_annotations(rest_, ignored));
    TR_TRY(expect("bitfield"));
    TR_TRY(expect("<"));
    TR_ASSIGN(const Tokens bits, take_until(rest_, ">,"));
    TR_TRY(take_until(rest_, ">").status());
    TR_ASSIGN(const Tokens names, take_expression(";"));
    type.members.resize(type.members.size() + 1 + std::ranges::count(names, ","),
                        {.dimensions = {bits}});
    return {};
  }

  Status parse_enumerator(Definition& type) {
    Annotations annotations;
    TR_TRY(take_annotations(rest_, annotations));
    TR_ASSIGN(const std::string_view name, take_name());
    if (accept("=")) {
      TR_ASSIGN(annotations.value, take_until(rest_, "},"));
    }
    Constant value{name, annotations.value};
    if (value.expression.empty() && !type.constants.empty()) {
      value = {name, type.constants.back().expression, type.constants.back().offset + 1};
    }
    type.constants.push_back(value);
    if (type.kind == Kind::enumeration)
      define(name, {.kind = Kind::constant, .constants = {value}});
    return is_next({"}"}) ? Status() : expect(",");
  }

  /// Reads a line such as `@key long a, b[2];`, as additions to `common`.
  Status parse_declarations(Declaration common, std::vector<Declaration>& declarations) {
    TR_TRY(take_annotations(rest_, common.annotations));
    TR_ASSIGN(TypeSpec type, parse_type(common.annotations));
    common.type = std::make_shared<TypeSpec>(std::move(type));
    do {
      Declaration& declaration = declarations.emplace_back(common);
      TR_ASSIGN(declaration.name, take_name());
      while (accept("[")) {
        TR_ASSIGN(declaration.dimensions.emplace_back(), take_expression("]"));
      }
    } while (accept(","));
    return expect(";");
  }

  /// `annotations` are for a type that is defined on the spot.
  Result<TypeSpec> parse_type(const Annotations& annotations) {
    TypeSpec type;
    if (starts_constructed_type()) {
      TR_ASSIGN(type.name, parse_constructed_type(annotations));
    } else if (is_next({"sequence", "map"}) && rest_.size() > 1 && rest_[1] == "<") {
      type.kind = rest_[0] == "map" ? TypeSpec::Kind::map : TypeSpec::Kind::sequence;
      rest_ = rest_.subspan(2);
      TR_TRY(nested("", [&] { return parse_arguments(type); }));
    } else if (is_next({"unsigned", "long"})) {
      type.name = take_long_name();
    } else {
      TR_ASSIGN(type.name, take_scoped_name(rest_));
      if (accept("<")) TR_TRY(take_expression(">").status());
    }
    return type;
  }

  std::string take_long_name() {
    std::string name(std::exchange(rest_, rest_.subspan(1))[0]);
    for (int i = 0; i < 2 && is_next({"short", "long", "double"}); ++i) {
      append(name, ' ', std::exchange(rest_, rest_.subspan(1))[0]);
    }
    return name;
  }

  Status parse_arguments(TypeSpec& type) {
    const size_t count = type.kind == TypeSpec::Kind::map ? 2 : 1;
    while (type.arguments.size() < count) {
      Annotations ignored;
      if (!type.arguments.empty()) TR_TRY(expect(","));
      TR_TRY(take_annotations(rest_, ignored));
      TR_ASSIGN(type.arguments.emplace_back(), parse_type({}));
    }
    return accept(",") ? take_expression(">").status() : expect(">");
  }

  Tokens rest_;
  Definitions& definitions_;
  std::string scope_;  ///< Such as "a::b::".
  int depth_ = 0;
};

}  // namespace

Status parse_definitions(Tokens tokens, Definitions& definitions) {
  return Parser(tokens, definitions).parse_file();
}

}  // namespace tailrace::decode::idl
