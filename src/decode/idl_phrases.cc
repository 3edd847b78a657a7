// The parts of IDL that hold no definitions: names, annotations and expressions.

#include "base/errors.h"
#include "decode/excerpt.h"
#include "decode/idl_syntax.h"

namespace tailrace::decode::idl {
namespace {

using xcdr::Extensibility;

void note(const std::string& name, Tokens argument, Annotations& annotations) {
  if (argument.size() > 2 && argument[1] == "=") argument = argument.subspan(2);
  const std::string word = argument.empty() ? "" : ascii_lower(argument.back());
  const std::string& form = name == "extensibility" ? word : name;
  // The longer words are those of XTypes 1.1.
  if (form == "final" || form == "final_extensibility") {
    annotations.extensibility = Extensibility::fixed;
  } else if (form == "appendable" || form == "extensible_extensibility") {
    annotations.extensibility = Extensibility::appendable;
  } else if (form == "mutable" || form == "mutable_extensibility") {
    annotations.extensibility = Extensibility::by_id;
  } else if (name == "optional") {
    annotations.is_optional = word != "false";
  } else if (name == "non_serialized") {
    annotations.is_serialized = word == "false";
  } else if (name == "autoid") {
    annotations.hashes_ids = word != "sequential";
  } else if (name == "hashid") {
    annotations.hashed_as = word.size() < 2 ? "" : argument.back().substr(1, word.size() - 2);
  } else if (name == "id") {
    annotations.id = argument;
  } else if (name == "value" || name == "position") {
    annotations.value = argument;
  } else if (name == "bit_bound") {
    annotations.bit_bound = argument;
  }
}

/// Whether "::" follows the first token with no space between. That tells `@a::b T` from
/// `@a ::b::T`.
bool touches_scope_mark(Token word, Tokens rest) {
  return !rest.empty() && rest[0] == "::" && word.end() == rest[0].begin();
}

}  // namespace

Status expected(std::string_view wanted, Tokens tokens) {
  if (tokens.empty()) return damaged("expected ", wanted, " at its end");
  const std::string_view rest(tokens.front().begin(), tokens.back().end());
  return damaged("expected ", wanted, " at ", excerpt(rest.substr(0, rest.find_first_of("\r\n"))));
}

Result<std::string> take_scoped_name(Tokens& tokens) {
  std::string name = accept(tokens, "::") ? "::" : "";
  while (!tokens.empty() && is_word(tokens[0]) && name.size() + tokens[0].size() <= max_name_size) {
    // An underscore lets a keyword be a name, and is not part of it.
    name += tokens[0].substr(tokens[0].starts_with('_') ? 1 : 0);
    tokens = tokens.subspan(1);
    if (!accept(tokens, "::")) return name;
    name += "::";
  }
  return expected("a name", tokens);
}

Status take_annotations(Tokens& tokens, Annotations& annotations) {
  while (tokens.size() > 1 && tokens[0] == "@" && tokens[1] != "annotation") {
    Token name = tokens[1];
    tokens = tokens.subspan(2);
    for (; tokens.size() > 1 && touches_scope_mark(name, tokens); tokens = tokens.subspan(2)) {
      name = tokens[1];
    }
    Tokens argument;
    if (accept(tokens, "(")) {
      TR_ASSIGN(argument, take_until(tokens, ")"));
      accept(tokens, ")");
    }
    note(ascii_lower(name), argument, annotations);
  }
  return {};
}

Result<Tokens> take_until(Tokens& tokens, std::string_view ends) {
  int64_t depth = 0;
  for (size_t size = 0; size < tokens.size() && depth >= 0; ++size) {
    const Token token = tokens[size];
    if (token.size() > 1) continue;
    if (depth == 0 && ends.find(token) != std::string_view::npos) {
      return std::exchange(tokens, tokens.subspan(size)).first(size);
    }
    if (token == "(" || token == "{") ++depth;
    if (token == ")" || token == "}") --depth;
  }
  return expected(concat("a closing '", ends[0], '\''), tokens);
}

}  // namespace tailrace::decode::idl
