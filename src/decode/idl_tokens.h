#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "tailrace/status.h"

namespace tailrace::decode::idl {

/// A word, a number, a literal with its quotes, "::", or one character of punctuation.
using Token = std::string_view;
using Tokens = std::span<const Token>;

/// Splits IDL. Leaves out comments, the preprocessor's lines, and the rules and "IDL:" lines that
/// part the files of a ros2idl schema. The tokens point into `text`.
Result<std::vector<Token>> tokenize(std::string_view text);

bool is_word(Token token);

/// Takes the first of `tokens` if it is `token`.
bool accept(Tokens& tokens, Token token);

}  // namespace tailrace::decode::idl
