#pragma once

#include <simdjson.h>

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "store/field_path.h"

namespace tailrace::server {

/// The JSON object in a request. Each error names the member that is wrong.
class RequestBody {
 public:
  Status parse(const std::string& body);

  /// Without `fallback`, the member is required.
  Result<std::string> text(std::string_view key,
                           std::optional<std::string_view> fallback = std::nullopt) const;
  /// A number, or a string of digits.
  Result<int64_t> integer(std::string_view key,
                          std::optional<int64_t> fallback = std::nullopt) const;
  Result<double> number(std::string_view key) const;
  Result<std::vector<std::string>> texts(std::string_view key) const;
  Result<store::FieldPath> path(std::string_view key) const;
  /// None if it is absent. They are valid as long as this body.
  Result<std::vector<RequestBody>> objects(std::string_view key, size_t most) const;
  /// False if it is absent.
  Result<bool> flag(std::string_view key) const;
  /// Whether it is absent or null.
  bool lacks(std::string_view key) const;

 private:
  simdjson::dom::parser parser_;
  simdjson::dom::object object_;
};

}  // namespace tailrace::server
