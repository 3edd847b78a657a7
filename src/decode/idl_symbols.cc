#include "decode/idl_symbols.h"

#include "base/errors.h"
#include "decode/excerpt.h"

namespace tailrace::decode::idl {
namespace {

/// Of the binary operator that starts with `token`; 0 if there is none.
int precedence_of(Token token) {
  constexpr std::array<std::string_view, 6> levels = {"|", "^", "&", "<>", "+-", "*/%"};
  for (size_t i = 0; token.size() == 1 && i < levels.size(); ++i) {
    if (levels[i].find(token) != std::string_view::npos) return static_cast<int>(i) + 1;
  }
  return 0;
}

Result<uint64_t> apply(char operation, uint64_t left, uint64_t right) {
  switch (operation) {
    case '|': return left | right;
    case '^': return left ^ right;
    case '&': return left & right;
    case '<': return right < 64 ? left << right : 0;
    case '>': return right < 64 ? left >> right : 0;
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    default: break;
  }
  const auto dividend = static_cast<int64_t>(left);
  const auto divisor = static_cast<int64_t>(right);
  if (divisor == 0) return damaged("a constant divides by zero");
  // The least int64 divided by -1 would trap.
  if (divisor == -1) return operation == '/' ? -left : 0;
  return static_cast<uint64_t>(operation == '/' ? dividend / divisor : dividend % divisor);
}

/// `text` is what stands between the quotes.
std::optional<uint64_t> character_value(std::string_view text) {
  if (text.size() == 1) return static_cast<uint8_t>(text[0]);
  if (!text.starts_with('\\')) return std::nullopt;
  if (text[1] == 'x' || text[1] == 'u') return parse_integer<uint64_t>(text.substr(2), 16);
  const size_t escape = std::string_view("ntvbrfa\\?'\"").find(text.substr(1));
  if (text.size() == 2 && escape != std::string_view::npos) return "\n\t\v\b\r\f\a\\?'\""[escape];
  return parse_integer<uint64_t>(text.substr(1), 8);
}

std::optional<uint64_t> literal_value(Token token) {
  if (token == "TRUE" || token == "true") return 1;
  if (token == "FALSE" || token == "false") return 0;
  if (token.size() > 32) return std::nullopt;
  if (token.starts_with('\'')) return character_value(token.substr(1, token.size() - 2));
  if (token.starts_with("0x") || token.starts_with("0X")) {
    return parse_integer<uint64_t>(token.substr(2), 16);
  }
  return parse_integer<uint64_t>(token, token.starts_with('0') ? 8 : 10);
}

std::string_view parent_of(std::string_view name) {
  const size_t mark = name.rfind("::");
  return name.substr(0, mark == std::string_view::npos ? 0 : mark);
}

}  // namespace

const Symbol* Symbols::find(std::string_view scope, std::string_view name) {
  if (name.starts_with("::")) return find("", name.substr(2));
  for (;; scope = parent_of(scope)) {
    steps_ += 1 + (scope.size() + name.size()) / 32;
    const auto symbol = definitions_.find(concat(scope, scope.empty() ? "" : "::", name));
    if (symbol != definitions_.end()) return &*symbol;
    if (scope.empty()) return nullptr;
  }
}

Result<uint64_t> Symbols::evaluate(std::string_view scope, Tokens expression) {
  TR_ASSIGN(const uint64_t value, take_operation(scope, expression, 1));
  if (!expression.empty()) return expected("an operator on integers", expression);
  return value;
}

Result<uint64_t> Symbols::evaluate(std::string_view scope, const Constant& constant) {
  if (constant.expression.empty()) return static_cast<uint64_t>(constant.offset);
  TR_ASSIGN(const uint64_t value, evaluate(scope, constant.expression));
  return value + constant.offset;
}

Status Symbols::too_involved() {
  return unsupported("its types or constants are defined by themselves, or by too many others");
}

Result<uint64_t> Symbols::take_operation(std::string_view scope, Tokens& tokens, int precedence) {
  TR_ASSIGN(uint64_t left, descend([&] { return take_operand(scope, tokens); }));
  while (!tokens.empty() && precedence_of(tokens[0]) >= precedence) {
    const Token operation = std::exchange(tokens, tokens.subspan(1))[0];
    // A shift is two tokens, since ">>" can also close two templates.
    if ((operation == "<" || operation == ">") && !accept(tokens, operation)) {
      return expected("a shift", tokens);
    }
    TR_ASSIGN(const uint64_t right,
              descend([&] { return take_operation(scope, tokens, precedence_of(operation) + 1); }));
    TR_ASSIGN(left, apply(operation[0], left, right));
  }
  return left;
}

Result<uint64_t> Symbols::take_operand(std::string_view scope, Tokens& tokens) {
  if (tokens.empty()) return damaged("an expression lacks an operand");
  const Token first = tokens[0];
  if (const std::optional<uint64_t> literal = literal_value(first)) {
    tokens = tokens.subspan(1);
    return *literal;
  }
  if (accept(tokens, "(")) {
    TR_ASSIGN(const uint64_t value, take_operation(scope, tokens, 1));
    if (!accept(tokens, ")")) return expected("')'", tokens);
    return value;
  }
  // An L marks a wide character.
  const bool is_wide = first == "L" && tokens.size() > 1 && tokens[1].starts_with('\'');
  if (first != "-" && first != "+" && first != "~" && !is_wide) return take_constant(scope, tokens);
  tokens = tokens.subspan(1);
  TR_ASSIGN(const uint64_t value, descend([&] { return take_operand(scope, tokens); }));
  if (first == "-") return -value;
  return first == "~" ? ~value : value;
}

Result<uint64_t> Symbols::take_constant(std::string_view scope, Tokens& tokens) {
  if (!is_word(tokens[0]) && tokens[0] != "::") return expected("an integer", tokens);
  TR_ASSIGN(const std::string name, take_scoped_name(tokens));
  const Symbol* symbol = find(scope, name);
  // An enumerator lives beside its enum, but is often named as if it were inside.
  const std::string_view owner = parent_of(name);
  if (const Symbol* type = symbol || owner.empty() ? nullptr : find(scope, owner)) {
    symbol = find(parent_of(type->first), std::string_view(name).substr(owner.size() + 2));
  }
  if (!symbol || symbol->second.kind != Definition::Kind::constant) {
    return damaged("it does not define the constant ", excerpt(name));
  }
  return evaluate(symbol->first, symbol->second.constants[0]);
}

}  // namespace tailrace::decode::idl
