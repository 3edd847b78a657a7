#include "sql/outline.h"

#include <simdjson.h>

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/stop.h"
#include "base/text.h"

namespace tailrace::sql {
namespace {

/// Each costs two statements of DuckDB's. Leaving one out only prunes less.
constexpr size_t max_conditions = 100;

/// A place in the syntax tree, or a missing one, all of whose parts are missing too.
using Node = simdjson::simdjson_result<simdjson::dom::element>;

Node node_of(simdjson::dom::element element) { return {simdjson::dom::element{element}}; }

std::string_view text(const Node& node) {
  std::string_view value;
  return node.get(value) == simdjson::SUCCESS ? value : "";
}

std::vector<Node> items(const Node& node) {
  std::vector<Node> all;
  if (simdjson::dom::array array; node.get(array) == simdjson::SUCCESS) {
    for (simdjson::dom::element item : array) all.push_back(node_of(item));
  }
  return all;
}

bool is_absent(const Node& node) { return !node.is_object(); }

/// Literals, and casts and arithmetic of them: what gives the same value whenever it is computed.
bool is_constant(const Node& node) {
  constexpr auto pure = std::to_array<std::string_view>(
      {"+", "-", "*", "/", "//", "trunc", "epoch_ms", "epoch_ns", "make_timestamp",
       "make_timestamp_ns", "to_days", "to_hours", "to_minutes", "to_seconds", "to_milliseconds",
       "to_microseconds"});
  const std::string_view kind = text(node["class"]);
  if (kind == "CAST") return is_constant(node["child"]);
  if (kind != "FUNCTION") return kind == "CONSTANT";
  return std::ranges::count(pure, text(node["function_name"])) > 0 &&
         std::ranges::all_of(items(node["children"]), is_constant);
}

/// Collects the conditions in one SELECT's WHERE.
class WhereReader {
 public:
  /// `room` is how many more conditions the whole query may have.
  WhereReader(const Database& database, std::string_view alias, size_t& room)
      : database_(database), alias_(ascii_lower(alias)), room_(room) {}

  void read(const Node& node) {
    if (room_ == 0) return;
    const std::string_view type = text(node["type"]);
    const bool greater = type.starts_with("COMPARE_GREATERTHAN");
    const bool less = type.starts_with("COMPARE_LESSTHAN");
    if (type == "CONJUNCTION_AND") {
      for (const Node& child : items(node["children"])) read(child);
    } else if (type == "COMPARE_BETWEEN") {
      add(node["input"], node["lower"], true, false);
      add(node["input"], node["upper"], false, true);
    } else if (greater || less || type == "COMPARE_EQUAL") {
      add(node["left"], node["right"], !less, !greater);
      add(node["right"], node["left"], !greater, !less);
    }
  }

  std::vector<Condition> conditions;

 private:
  void add(const Node& operand, const Node& constant, bool is_lower_bound, bool is_upper_bound) {
    const std::vector<Node> arguments = items(operand["children"]);
    const bool as_epoch_ns = text(operand["function_name"]) == "epoch_ns" &&
                             arguments.size() == 1 && text(operand["schema"]).empty();
    const std::vector<Node> names = items((as_epoch_ns ? arguments[0] : operand)["column_names"]);
    const bool is_own_column =
        names.size() == 1 || (names.size() == 2 && ascii_lower(text(names[0])) == alias_);
    if (room_ == 0 || !is_own_column || !is_constant(constant)) return;
    --room_;
    if (const auto sql = to_sql(constant)) {
      conditions.push_back(
          {ascii_lower(text(names.back())), as_epoch_ns, is_lower_bound, is_upper_bound, *sql});
    }
  }

  std::optional<std::string> to_sql(const Node& expression) const {
    const std::string tree = concat(
        R"({"error":false,"statements":[{"node":{"type":"SELECT_NODE","cte_map":{"map":[]},)",
        R"("from_table":{"type":"EMPTY"},"aggregate_handling":"STANDARD_HANDLING","select_list":[)",
        simdjson::minify(expression.value_unsafe()), "]}}]}");
    auto sql = database_.fetch_text(concat("SELECT json_deserialize_sql(", quote_text(tree), ")"));
    return sql.ok() ? *std::move(sql) : std::nullopt;
  }

  const Database& database_;
  std::string alias_;
  size_t& room_;
};

class TreeReader {
 public:
  TreeReader(const Database& database, std::stop_token stop)
      : database_(database), stop_(std::move(stop)) {}

  Result<Outline> read(const Node& root) && {
    visit(root);
    TR_TRY(check_running(stop_));
    if (may_scan_unseen_ || items(root["statements"]).size() != 1) outline_.conditions.clear();
    std::erase_if(outline_.conditions,
                  [&](const auto& entry) { return uses_[ascii_lower(entry.first)] != 1; });
    return std::move(outline_);
  }

 private:
  void visit(const Node& node) {
    if (stop_.stop_requested()) return;
    for (const Node& item : items(node)) visit(item);
    simdjson::dom::object object;
    if (node.get(object) != simdjson::SUCCESS) return;
    inspect(node);
    for (auto [key, value] : object) visit(node_of(value));
  }

  void inspect(const Node& node) {
    const std::string_view type = text(node["type"]);
    if (type == "BASE_TABLE") {
      outline_.tables.emplace(text(node["table_name"]));
      outline_.lists_tables |= ascii_lower(text(node["schema_name"])) == "information_schema";
      ++uses_[ascii_lower(text(node["table_name"]))];
    } else if (type == "SHOW_REF") {
      outline_.lists_tables |= is_absent(node["query"]);
    } else if (type == "TABLE_FUNCTION") {
      may_scan_unseen_ = true;
    } else if (type == "SELECT_NODE") {
      read_where(node);
    }
    // A WITH may give a topic's name to something else.
    for (const Node& entry : items(node["cte_map"]["map"]))
      ++uses_[ascii_lower(text(entry["key"]))];
    ++uses_[ascii_lower(text(node["cte_name"]))];
  }

  void read_where(const Node& select) {
    const Node from = select["from_table"];
    // A sample is drawn before WHERE applies, and aliases can give log_time's name to any column.
    if (text(from["type"]) != "BASE_TABLE" || !is_absent(select["sample"]) ||
        !is_absent(from["sample"]) || !items(from["column_name_alias"]).empty() ||
        !text(from["schema_name"]).empty()) {
      return;
    }
    const std::string_view table = text(from["table_name"]);
    const std::string_view alias = text(from["alias"]);
    WhereReader where(database_, alias.empty() ? table : alias, room_for_conditions_);
    where.read(select["where_clause"]);
    outline_.conditions[std::string(table)] = std::move(where.conditions);
  }

  const Database& database_;
  const std::stop_token stop_;
  Outline outline_;
  size_t room_for_conditions_ = max_conditions;
  std::map<std::string, int> uses_;
  bool may_scan_unseen_ = false;  ///< As query_table() can.
};

}  // namespace

Result<Outline> outline(const Database& database, const std::string& tree,
                        const std::stop_token& stop) {
  simdjson::dom::parser parser;
  return TreeReader(database, stop).read(parser.parse(tree));
}

}  // namespace tailrace::sql
