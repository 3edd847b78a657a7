#pragma once

#include <simdjson.h>

#include <stdexcept>
#include <string>

#include "base/errors.h"
#include "base/json_writer.h"
#include "engine/export/lake.h"

/// The JSON files in which an export keeps what it has done.
namespace tailrace::engine::exporting {

inline constexpr uint64_t state_version = 1;

/// An object with the version, and the members that `fill` writes.
std::string write_state(const auto& fill) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().member("version", state_version);
  fill(json);
  json.end_object();
  return text + '\n';
}

/// Gives `take` the file's object, if there is such a file. It may throw on one of the wrong shape.
Status read_state(const Lake& lake, const std::string& name, const auto& take) {
  TR_ASSIGN(const std::optional<std::string> text, lake.read(name));
  if (!text) return {};
  const std::string path = lake.root() / name;
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::element json = parser.parse(*text);
    if (const uint64_t version = json["version"]; version != state_version)
      return unsupported(path, " has version ", version, ": a later Tailrace wrote it");
    take(json);
    return {};
  } catch (const std::exception& error) {
    return damaged(path, " is damaged: ", error.what());
  }
}

/// Of what to_hex() wrote. For use inside read_state().
inline uint64_t read_hex(std::string_view text) {
  if (const auto value = parse_integer<uint64_t>(text, 16)) return *value;
  throw std::invalid_argument(concat("'", text, "' is not hexadecimal"));
}

}  // namespace tailrace::engine::exporting
