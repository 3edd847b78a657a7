#pragma once

#include <span>
#include <string>

#include "base/errors.h"
#include "base/utf8.h"

/// Errors made of what a server or its client library said.
namespace tailrace::metrics {

/// Of a server that could not be reached, refused the log-in or broke down.
Status unavailable(const auto&... parts) { return {StatusCode::io_error, concat(parts...)}; }

/// `text` with *** for each of the secrets.
inline std::string blot_out(std::string text, std::span<const std::string> secrets) {
  constexpr std::string_view blot = "***";
  for (const std::string& secret : secrets) {
    if (secret.empty()) continue;
    for (size_t at = text.find(secret); at != std::string::npos;
         at = text.find(secret, at + blot.size()))
      text.replace(at, secret.size(), blot);
  }
  return text;
}

/// As blot_out(), and as one line of valid UTF-8.
inline std::string fit_to_show(std::string text, std::span<const std::string> secrets = {}) {
  std::string line;
  for (const char c : valid_utf8(blot_out(std::move(text), secrets))) {
    const bool is_blank = static_cast<unsigned char>(c) <= ' ';
    if (!is_blank || !(line.empty() || line.ends_with(' '))) line += is_blank ? ' ' : c;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace tailrace::metrics
