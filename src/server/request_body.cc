#include "server/request_body.h"

#include "base/errors.h"

namespace tailrace::server {

using simdjson::SUCCESS;

Status RequestBody::parse(const std::string& body) {
  if (parser_.parse(body).get(object_) == SUCCESS) return {};
  return invalid_argument("the request's body is not a JSON object");
}

bool RequestBody::lacks(std::string_view key) const {
  return object_[key].error() != SUCCESS || object_[key].is_null();
}

Result<std::string> RequestBody::text(std::string_view key,
                                      std::optional<std::string_view> fallback) const {
  if (fallback && lacks(key)) return std::string(*fallback);
  if (std::string_view value; object_[key].get(value) == SUCCESS) return std::string(value);
  return invalid_argument("\"", key, "\" must be a string");
}

Result<int64_t> RequestBody::integer(std::string_view key, std::optional<int64_t> fallback) const {
  if (fallback && lacks(key)) return *fallback;
  if (int64_t value = 0; object_[key].get(value) == SUCCESS) return value;
  if (std::string_view digits; object_[key].get(digits) == SUCCESS) {
    if (const auto value = parse_integer<int64_t>(digits)) return *value;
  }
  return invalid_argument("\"", key, "\" must be a 64-bit integer");
}

Result<double> RequestBody::number(std::string_view key) const {
  if (double value = 0; object_[key].get(value) == SUCCESS) return value;
  return invalid_argument("\"", key, "\" must be a number");
}

Result<std::vector<std::string>> RequestBody::texts(std::string_view key) const {
  const Status wrong = invalid_argument("\"", key, "\" must be an array of strings");
  simdjson::dom::array items;
  if (object_[key].get(items) != SUCCESS) return wrong;
  std::vector<std::string> all;
  for (const simdjson::dom::element item : items) {
    std::string_view value;
    if (item.get(value) != SUCCESS) return wrong;
    all.emplace_back(value);
  }
  return all;
}

Result<std::vector<RequestBody>> RequestBody::objects(std::string_view key, size_t most) const {
  std::vector<RequestBody> all;
  if (lacks(key)) return all;
  const Status wrong =
      invalid_argument('"', key, "\" must be an array of at most ", most, " objects");
  simdjson::dom::array elements;
  if (object_[key].get(elements) != SUCCESS || elements.size() > most) return wrong;
  all.reserve(elements.size());
  for (const simdjson::dom::element element : elements) {
    if (element.get(all.emplace_back().object_) != SUCCESS) return wrong;
  }
  return all;
}

Result<bool> RequestBody::flag(std::string_view key) const {
  bool value = false;
  if (lacks(key) || object_[key].get(value) == simdjson::SUCCESS) return value;
  return invalid_argument('"', key, "\" must be true or false");
}

Result<store::FieldPath> RequestBody::path(std::string_view key) const {
  const Status wrong = invalid_argument("\"", key, "\" must be an array of names and indexes");
  simdjson::dom::array steps;
  if (object_[key].get(steps) != SUCCESS) return wrong;
  store::FieldPath path;
  for (const simdjson::dom::element step : steps) {
    if (std::string_view name; step.get(name) == SUCCESS) {
      path.emplace_back(std::string(name));
    } else if (int64_t index = 0; step.get(index) == SUCCESS) {
      path.emplace_back(index);
    } else {
      return wrong;
    }
  }
  return path;
}

}  // namespace tailrace::server
