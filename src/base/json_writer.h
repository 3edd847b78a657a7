#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/text.h"

namespace tailrace {

/// Appends compact JSON to a string, placing commas and colons by itself.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return raw("null"); }
  JsonWriter& value(std::same_as<bool> auto flag) { return raw(flag ? "true" : "false"); }
  /// Bytes that are not valid UTF-8 become U+FFFD.
  JsonWriter& value(std::string_view text);
  /// A string in base64.
  JsonWriter& value(Bytes bytes);
  /// JSON has no spelling for some floats: they become "NaN", "Infinity" and "-Infinity".
  JsonWriter& value(Number auto number) {
    if constexpr (std::is_floating_point_v<decltype(number)>) {
      if (std::isnan(number)) return value("NaN");
      if (std::isinf(number)) return value(number > 0 ? "Infinity" : "-Infinity");
    }
    append(raw("").out_, number);
    return *this;
  }
  template <typename T>
  JsonWriter& value(const std::optional<T>& content) {
    return content ? value(*content) : null();
  }
  template <typename List = std::initializer_list<double>>
  JsonWriter& array(const List& items) {
    begin_array();
    for (const auto& item : items) value(item);
    return end_array();
  }
  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json) {
    if (needs_comma_) out_ += ',';
    out_ += json;
    needs_comma_ = true;
    return *this;
  }

  JsonWriter& member(std::string_view name, const auto& content) {
    return key(name).value(content);
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string& out_;
  bool needs_comma_ = false;
};

}  // namespace tailrace
