#include "base/json_writer.h"

#include <algorithm>

#include "base/base64.h"
#include "base/steering.h"
#include "base/utf8.h"

namespace tailrace {
namespace {

bool needs_care(char c) {
  const auto byte = static_cast<uint8_t>(c);
  return byte < 0x20 || byte >= 0x7F || c == '"' || c == '\\';
}

/// Appends the first character of `text`, escaped if need be, and returns its length.
size_t append_with_care(std::string& out, std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  const size_t length = utf8_length(text);
  const char c = text[0];
  if (length != 1) {
    append_unless_steering(out, length == 0 ? "\uFFFD" : text.substr(0, length));
  } else if (c == '"' || c == '\\') {
    append(out, '\\', c);
  } else if (c == '\n') {
    out += "\\n";
  } else {
    append(out, "\\u00", hex[c >> 4], hex[c & 15]);
  }
  return std::max<size_t>(length, 1);
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  raw("\"");
  while (!text.empty()) {
    const size_t plain = std::ranges::find_if(text, needs_care) - text.begin();
    out_ += text.substr(0, plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(append_with_care(out_, text));
  }
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(Bytes bytes) {
  raw("\"");
  append_base64(out_, bytes);
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  raw({&bracket, 1});
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  needs_comma_ = true;
  return *this;
}

}  // namespace tailrace
