#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace tailrace::live {

/// `text` with *** for the token of each address or flag in it. For a message that quotes what a
/// user typed, or what a server answered.
inline std::string blot_tokens(std::string text) {
  for (const std::string_view key : {"?token=", "&token=", "--token="}) {
    for (size_t at = text.find(key); at != std::string::npos; at = text.find(key, at)) {
      at += key.size();
      const size_t word_end = std::min(text.find_first_of(" &", at), text.size());
      // The message's own punctuation may follow.
      const size_t end = text.find_last_not_of(":;'\"", word_end - 1) + 1;
      if (end > at) text.replace(at, end - at, "***");
    }
  }
  return text;
}

}  // namespace tailrace::live
