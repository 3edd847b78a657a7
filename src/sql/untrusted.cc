#include "sql/untrusted.h"

#include <simdjson.h>

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "sql/scan.h"

namespace tailrace::sql {
namespace {

using Json = simdjson::dom::element;

/// Whatever a later DuckDB adds is refused. So are query() and its kind, which would run SQL that
/// was not checked.
constexpr auto allowed_table_functions = std::to_array<std::string_view>(
    {scan_function, "range", "generate_series", "unnest", "repeat", "repeat_row", "json_each",
     "json_tree", "summary", "duckdb_columns", "duckdb_functions", "duckdb_keywords",
     "duckdb_tables", "duckdb_types", "duckdb_views", "icu_calendar_names", "pg_timezone_names",
     "pragma_table_info", "pragma_version"});
/// They read settings, bind SQL that was not checked, log, or sleep through a stop.
constexpr auto refused_functions = std::to_array<std::string_view>(
    {"current_setting", "getenv", "json_serialize_plan", "write_log", "sleep_ms", "pg_sleep"});
constexpr std::string_view view_of_settings = "pg_settings";

/// Two levels of JSON for each of the 1,000 that DuckDB allows an expression, and some to spare.
constexpr size_t max_depth = 4096;

std::string_view text(simdjson::simdjson_result<Json> json) {
  std::string_view value;
  return json.get(value) == simdjson::SUCCESS ? value : "";
}

Status check_node(simdjson::dom::object node) {
  const auto refuse = [](std::string_view name) {
    return invalid_argument(name, " is not allowed here, where SQL sees only the topics");
  };
  if (text(node["type"]) == "TABLE_FUNCTION") {
    const std::string name = ascii_lower(text(node["function"]["function_name"]));
    if (std::ranges::count(allowed_table_functions, name) == 0) return refuse(name + "()");
  }
  const std::string function = ascii_lower(text(node["function_name"]));
  if (std::ranges::count(refused_functions, function) > 0) return refuse(function + "()");
  if (ascii_lower(text(node["table_name"])) == view_of_settings) return refuse(view_of_settings);
  return {};
}

Status check_tree(Json json) {
  if (simdjson::dom::array items; json.get(items) == simdjson::SUCCESS) {
    for (const Json item : items) TR_TRY(check_tree(item));
  } else if (simdjson::dom::object node; json.get(node) == simdjson::SUCCESS) {
    TR_TRY(check_node(node));
    for (const auto [key, value] : node) TR_TRY(check_tree(value));
  }
  return {};
}

}  // namespace

Status check_untrusted(const std::string& json) {
  simdjson::dom::parser parser;
  Json tree;
  if (parser.allocate(json.size(), max_depth) != simdjson::SUCCESS ||
      parser.parse(json).get(tree) != simdjson::SUCCESS) {
    return invalid_argument("the query nests too deeply, or has a number out of range");
  }
  if (tree["statements"].is_array()) return check_tree(tree);
  if (text(tree["error_type"]) != "parser") return invalid_argument("only SELECT is allowed here");
  return sql_error(concat("Parser Error: ", text(tree["error_message"])).c_str());
}

}  // namespace tailrace::sql
