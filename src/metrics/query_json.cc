#include <simdjson.h>

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/time.h"
#include "metrics/filter.h"

namespace tailrace {
namespace {

using Json = simdjson::dom::element;
using Op = MetricsFilter::Op;
using simdjson::SUCCESS;

/// An object's members, less those that are null.
Result<std::vector<std::pair<std::string, Json>>> members(Json json) {
  simdjson::dom::object object;
  if (json.get(object) != SUCCESS) return invalid_argument("expected an object");
  std::vector<std::pair<std::string, Json>> all;
  for (const auto [key, value] : object) {
    if (!value.is_null()) all.emplace_back(key, value);
  }
  return all;
}

/// An array's items, or else the value alone.
std::vector<Json> items(Json json) {
  simdjson::dom::array array;
  if (json.get(array) != SUCCESS) return {json};
  std::vector<Json> all;
  for (const Json item : array) all.push_back(item);
  return all;
}

Status unknown_key(std::vector<std::string> known, std::string_view key) {
  return invalid_argument("unknown key; the nearest are ",
                          join(nearest_names(key, std::move(known), 3), ", "));
}

Status read(Json json, std::string& text) {
  std::string_view value;
  if (json.get(value) != SUCCESS) return invalid_argument("expected a string");
  text = value;
  return {};
}

Status read(Json json, bool& flag) {
  return json.get(flag) == SUCCESS ? Status() : invalid_argument("expected true or false");
}

Status read(Json json, int64_t& number) {
  return json.get(number) == SUCCESS ? Status() : invalid_argument("expected an integer");
}

Status read_time(Json json, std::optional<Time>& time) {
  if (json.is_number()) return read(json, time.emplace());
  std::string text;
  TR_TRY(read(json, text));
  TR_ASSIGN(time, parse_time(text));
  return {};
}

Status read(Json json, MetricsFilter::Operand& operand) {
  if (json.is_null()) return {};
  if (json.is_bool()) return read(json, operand.emplace<bool>());
  if (json.is_int64()) return read(json, operand.emplace<int64_t>());
  if (json.is_string()) return read(json, operand.emplace<std::string>());
  if (json.get(operand.emplace<double>()) == SUCCESS) return {};
  return invalid_argument("expected a string, a number, true, false or null");
}

Status read(Json json, MetricsFilter& filter);
Status read(Json json, MetricsSort& sort);

template <typename T>
Status read(Json json, std::vector<T>& list) {
  for (const Json item : items(json)) TR_TRY(read(item, list.emplace_back()));
  return {};
}

/// Calls `read_member` with each key and value, and names the key in its error.
Status read_members(Json json, const auto& read_member) {
  TR_ASSIGN(const auto all, members(json));
  for (const auto& [key, value] : all) {
    if (const Status status = read_member(key, value); !status.ok())
      return within(printable(key), status);
  }
  return {};
}

Status read_comparisons(const std::string& field, Json json, std::vector<MetricsFilter>& filters) {
  simdjson::dom::object object;
  if (json.get(object) != SUCCESS)
    return read(json, filters.emplace_back(field, json.is_array() ? Op::in : Op::eq).values);
  const std::vector<std::string> names = {"eq",  "neq", "lt",  "lte",   "gt",
                                          "gte", "in",  "nin", "ilike", "nilike"};
  constexpr std::array ops = {Op::eq,  Op::neq, Op::lt,  Op::lte,   Op::gt,
                              Op::gte, Op::in,  Op::nin, Op::ilike, Op::nilike};
  if (object.size() == 0) return invalid_argument("expected some of ", join(names, ", "));
  for (const auto [key, value] : object) {
    const auto name = std::ranges::find(names, key);
    if (name == names.end())
      return invalid_argument('"', printable(key), "\" is not one of ", join(names, ", "));
    TR_TRY(read(value, filters.emplace_back(field, ops.at(name - names.begin())).values));
  }
  return {};
}

Status read(Json json, MetricsFilter& filter) {
  if (json.is_array()) return read(json, filter.filters);
  simdjson::dom::object object;
  if (json.get(object) != SUCCESS)
    return invalid_argument(R"(expected an object, such as {"robot": "r7", "volts": {"lt": 22}})");
  for (const auto [key, value] : object) {
    const Status status =
        key == "and" || key == "or"
            ? read(value, filter.filters.emplace_back("", key == "or" ? Op::any : Op::all).filters)
            : read_comparisons(std::string(key), value, filter.filters);
    if (!status.ok()) return within(printable(key), status);
  }
  return {};
}

Status read(Json json, MetricsSort& sort) {
  if (json.is_string()) {
    TR_TRY(read(json, sort.name));
    sort.desc = sort.name.starts_with('-');
    if (sort.desc) sort.name.erase(0, 1);
    return {};
  }
  return read_members(json, [&](const std::string& key, Json value) {
    if (key == "name") return read(value, sort.name);
    if (key == "desc") return read(value, sort.desc);
    return unknown_key({"name", "desc"}, key);
  });
}

Status read(Json json, MetricsRange& range) {
  return read_members(json, [&](const std::string& key, Json value) {
    if (key == "start") return read_time(value, range.start);
    if (key == "end") return read_time(value, range.end);
    if (key == "last") return read(value, range.last);
    if (key == "offset") return read(value, range.offset);
    return unknown_key({"start", "end", "last", "offset"}, key);
  });
}

Status read_comparison(Json json, std::optional<MetricsRange>& range) {
  bool is_wanted = true;
  if (json.get(is_wanted) != SUCCESS) return read(json, range.emplace());
  if (is_wanted) range.emplace();
  return {};
}

Status read_member(const std::string& key, Json value, MetricsQuery& query) {
  if (key == "view") return read(value, query.view);
  if (key == "measures") return read(value, query.measures);
  if (key == "dimensions") return read(value, query.dimensions);
  if (key == "grain") return read(value, query.grain);
  if (key == "time_zone") return read(value, query.time_zone);
  if (key == "where") return read(value, query.where);
  if (key == "having") return read(value, query.having);
  if (key == "time_range") return read(value, query.time_range);
  if (key == "compare") return read_comparison(value, query.compare);
  if (key == "fill") return read(value, query.fill);
  if (key == "sort") return read(value, query.sort);
  if (key == "limit") return read(value, query.limit.emplace());
  if (key == "offset") return read(value, query.offset);
  if (key == "use_cache") return read(value, query.use_cache);
  return unknown_key({"view", "measures", "dimensions", "grain", "time_zone", "where", "having",
                      "time_range", "compare", "fill", "sort", "limit", "offset", "use_cache"},
                     key);
}

}  // namespace

Result<MetricsQuery> MetricsQuery::from_json(std::string_view json) {
  simdjson::dom::parser parser;
  Json root;
  if (parser.parse(json.data(), json.size()).get(root) != SUCCESS || !root.is_object())
    return invalid_argument("the query is not a JSON object");
  MetricsQuery query;
  TR_TRY(read_members(
      root, [&](const std::string& key, Json value) { return read_member(key, value, query); }));
  if (query.view.empty()) return invalid_argument("the query needs a \"view\"");
  return query;
}

Result<MetricsFilter> metrics::parse_filter(std::string_view json) {
  simdjson::dom::parser parser;
  Json root;
  if (parser.parse(json.data(), json.size()).get(root) != SUCCESS)
    return invalid_argument("the filter is not valid JSON");
  MetricsFilter filter;
  TR_TRY(read(root, filter));
  return filter;
}

}  // namespace tailrace
