#pragma once

#include <nlohmann/json.hpp>

#include "base/errors.h"

namespace tailrace::live {

using Json = nlohmann::json;

/// Calls `read` with the message's op and with the message. It may throw as Json's members do on
/// one that lacks what it looks for, which becomes an error.
auto read_operation(std::string_view text, const auto& read) -> decltype(read("", Json())) {
  // Json's own members recurse.
  constexpr int max_depth = 32;
  bool is_too_deep = false;
  const auto watch_depth = [&](int depth, Json::parse_event_t, Json&) {
    is_too_deep = is_too_deep || depth > max_depth;
    return !is_too_deep;
  };
  const Json message = Json::parse(text, watch_depth, /*allow_exceptions=*/false);
  if (is_too_deep) return damaged("a message nests deeper than ", max_depth);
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

/// Json's own conversion would take any number, and wrap it around.
inline uint32_t read_id(const Json& value) {
  if (value.is_number_unsigned() && value.get<uint64_t>() <= UINT32_MAX)
    return value.get<uint32_t>();
  return Json().get<uint32_t>();  // Throws.
}

inline const Json::array_t& read_list(const Json& message, const char* name) {
  return message.at(name).get_ref<const Json::array_t&>();
}

}  // namespace tailrace::live
