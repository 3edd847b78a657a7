#include "server/prometheus.h"

#include <cmath>

#include "base/text.h"

namespace tailrace::server {
namespace {

/// The format has an escape for a line feed, and none for the other control characters.
void append_label_value(std::string& out, std::string_view value) {
  while (true) {
    const size_t end = value.find('\n');
    for (const char c : printable(value.substr(0, end))) {
      if (c == '\\' || c == '"') out += '\\';
      out += c;
    }
    if (end == std::string_view::npos) return;
    out += "\\n";
    value.remove_prefix(end + 1);
  }
}

}  // namespace

std::string Exposition::Family::spell(Labels labels) {
  std::string out;
  for (const auto& [name, value] : labels) {
    append(out, out.empty() ? '{' : ',', name, "=\"");
    append_label_value(out, value);
    out += '"';
  }
  return out.empty() ? out : out + '}';
}

Exposition::Family& Exposition::family(std::string_view name, std::string_view type,
                                       std::string_view help) {
  Family& family = families_[name];
  family.type_ = type;
  family.help_ = help;
  return family;
}

std::string Exposition::text() const {
  std::string out;
  for (const auto& [name, family] : families_) {
    append(out, "# HELP ", name, ' ', family.help_, "\n# TYPE ", name, ' ', family.type_, '\n');
    for (const auto& [labels, value] : family.samples_) {
      // People read this too, and 1e+05 is a poor way to spell a count.
      const bool is_count = value == std::floor(value) && value < 0x1p63;
      append(out, name, labels, ' ', is_count ? concat(std::llround(value)) : concat(value), '\n');
    }
  }
  return out;
}

}  // namespace tailrace::server
