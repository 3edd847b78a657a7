#include "decode/idl_tokens.h"

#include <algorithm>

#include "base/errors.h"
#include "decode/excerpt.h"

namespace tailrace::decode::idl {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Two of them can make a definition, whose full name may take a kilobyte.
constexpr size_t max_tokens = 1 << 20;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

size_t line_size(std::string_view text) { return std::min(text.find('\n'), text.size()); }

/// Of what is no token at the start of `text`; 0 if there is none, npos if it has no end.
size_t filler_size(std::string_view text) {
  if (static_cast<uint8_t>(text[0]) <= ' ') return 1;
  if (text.starts_with("\xEF\xBB\xBF")) return 3;
  if (text.starts_with("//")) return line_size(text);
  if (text.starts_with("/*")) {
    const size_t end = text.find("*/", 2);
    return end == npos ? npos : end + 2;
  }
  if (text.starts_with("===")) {
    const size_t next = std::min(text.find_first_not_of("= \t\r\n"), text.size());
    return next + (text.substr(next).starts_with("IDL:") ? line_size(text.substr(next)) : 0);
  }
  if (text[0] != '#') return 0;
  size_t size = line_size(text);
  while (size < text.size() &&
         (text.substr(0, size).ends_with('\\') || text.substr(0, size).ends_with("\\\r"))) {
    size += 1 + line_size(text.substr(size + 1));
  }
  return size;
}

/// npos if a literal has no end.
size_t token_size(std::string_view text) {
  const char first = text[0];
  size_t size = 1;
  if (first == '"' || first == '\'') {
    while (size < text.size() && text[size] != first) size += text[size] == '\\' ? 2 : 1;
    return size < text.size() ? size + 1 : npos;
  }
  if (!is_letter(first) && !is_digit(first)) return text.starts_with("::") ? 2 : 1;
  while (size < text.size() && (is_letter(text[size]) || is_digit(text[size]))) ++size;
  return size;
}

}  // namespace

Result<std::vector<Token>> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    const size_t filler = filler_size(text);
    const size_t size = filler > 0 ? filler : token_size(text);
    if (size == npos) return damaged("a comment or literal has no end: ", excerpt(text));
    if (tokens.size() > max_tokens) return unsupported("it has more than ", max_tokens, " tokens");
    if (filler == 0) tokens.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return tokens;
}

bool is_word(Token token) { return !token.empty() && is_letter(token[0]); }

bool accept(Tokens& tokens, Token token) {
  if (tokens.empty() || tokens[0] != token) return false;
  tokens = tokens.subspan(1);
  return true;
}

}  // namespace tailrace::decode::idl
