#include "source/text/json_line.h"

#include <simdjson.h>

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "source/text/lines.h"

namespace tailrace::source::text {
namespace {

namespace json = simdjson::ondemand;

constexpr int max_depth = 3;

/// `members` are those of one object, whose paths begin with `prefix`.
std::optional<std::string> spell_stamp(std::span<const JsonScalar> members,
                                       std::string_view prefix) {
  if (members.size() != 2) return std::nullopt;
  std::optional<uint32_t> seconds;
  std::optional<uint32_t> nanos;
  for (const JsonScalar& member : members) {
    const std::string_view key = std::string_view(member.path).substr(prefix.size());
    const auto value = parse_integer<uint32_t>(member.text);
    if (std::ranges::count(seconds_names, key) > 0) seconds = value;
    if (std::ranges::count(nanos_names, key) > 0) nanos = value;
  }
  if (!seconds || !nanos) return std::nullopt;
  return concat(*seconds * nanos_per_second + *nanos, "e-9");
}

// The parser that reads on demand keeps a number's digits, and passes over NaN.
class Collector {
 public:
  explicit Collector(std::string_view wanted) : wanted_(wanted) {}

  bool add_members(json::object object, const std::string& prefix, int depth) {
    for (auto member : object) {
      std::string_view key;
      json::value value;
      if (member.unescaped_key().get(key) != simdjson::SUCCESS ||
          member.value().get(value) != simdjson::SUCCESS) {
        return false;
      }
      std::string path = concat(prefix, key);
      const bool matters = wanted_.starts_with(path) || prefix.starts_with(wanted_);
      if (matters && !add(value, std::move(path), depth)) return false;
    }
    return true;
  }

  std::vector<JsonScalar> scalars;

 private:
  bool add(json::value value, std::string path, int depth) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      std::string_view text;
      if (value.get_string().get(text) != simdjson::SUCCESS) return false;
      scalars.push_back({std::move(path), std::string(text)});
    } else if (token.starts_with('{') && depth < max_depth) {
      const std::string prefix = path + ".";
      const size_t first = scalars.size();
      json::object object;
      if (value.get_object().get(object) != simdjson::SUCCESS) return false;
      if (!add_members(object, prefix, depth + 1)) return false;
      if (auto stamp = spell_stamp(std::span(scalars).subspan(first), prefix)) {
        scalars.resize(first);
        scalars.push_back({std::move(path), *std::move(stamp), true});
      }
    } else if (!token.starts_with('{') && !token.starts_with('[')) {
      scalars.push_back({std::move(path), std::string(trim_blanks(token))});
    }
    return true;
  }

  std::string_view wanted_;
};

}  // namespace

std::optional<std::vector<JsonScalar>> read_scalars(std::string_view line,
                                                    std::string_view wanted) {
  thread_local json::parser parser;
  const simdjson::padded_string padded(line);
  json::document document;
  json::object object;
  Collector collector(wanted);
  if (parser.iterate(padded).get(document) != simdjson::SUCCESS ||
      document.get_object().get(object) != simdjson::SUCCESS ||
      !collector.add_members(object, "", 1) || !document.at_end()) {
    return std::nullopt;
  }
  if (!wanted.empty()) {
    std::erase_if(collector.scalars, [&](const JsonScalar& each) { return each.path != wanted; });
  }
  return std::move(collector.scalars);
}

}  // namespace tailrace::source::text
