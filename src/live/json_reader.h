#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/errors.h"

namespace tailrace::live {

using Json = nlohmann::json;

/// Json's parser could tell it through a callback, but then takes quadratic time.
inline size_t depth_of(std::string_view text) {
  size_t depth = 0;
  size_t deepest = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      deepest = std::max(deepest, ++depth);
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return deepest;
}

/// Calls `read` with the message's op and with the message. It may throw as Json's members do on
/// one that lacks what it looks for, which becomes an error.
auto read_operation(std::string_view text, const auto& read) -> decltype(read("", Json())) {
  constexpr size_t max_depth = 32;  // Json's own members recurse.
  if (depth_of(text) > max_depth) return damaged("a message nests deeper than ", max_depth);
  const Json message = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!message.is_object() || !message.contains("op") || !message["op"].is_string()) {
    return damaged("a text message is no JSON object with an op");
  }
  const auto& op = message["op"].get_ref<const std::string&>();
  try {
    return read(op, message);
  } catch (const Json::exception&) {
    return damaged("a member is missing or wrong in the message ", printable(op.substr(0, 40)));
  }
}

// Json's own conversions would take any number, even one that their type cannot hold.

inline uint64_t read_count(const Json& value) {
  return (value.is_number_unsigned() ? value : Json()).get<uint64_t>();
}

inline uint32_t read_id(const Json& value) {
  if (read_count(value) <= UINT32_MAX) return value.get<uint32_t>();
  return Json().get<uint32_t>();  // Throws.
}

inline const Json::array_t& read_list(const Json& message, const char* name) {
  return message.at(name).get_ref<const Json::array_t&>();
}

}  // namespace tailrace::live
