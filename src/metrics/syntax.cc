#include "metrics/syntax.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "base/errors.h"

namespace tailrace::metrics {
namespace {

using Json = nlohmann::json;
using Functions = Syntax::Functions;

/// Null if it is missing.
const Json& at(const Json& node, const char* key) {
  static const Json missing;
  const auto found = node.find(key);
  return found == node.end() ? missing : *found;
}

std::string text(const Json& node) { return node.is_string() ? node.get<std::string>() : ""; }
std::string text(const Json& node, const char* key) { return text(at(node, key)); }
std::string function_of(const Json& node) { return ascii_lower(text(node, "function_name")); }

bool any_node(const Json& node, const std::function<bool(const Json&)>& test) {
  if (node.is_object() && test(node)) return true;
  return node.is_structured() &&
         std::ranges::any_of(node, [&](const Json& child) { return any_node(child, test); });
}

Result<std::string> call(Workspace& workspace, const char* function, std::string_view argument,
                         const std::stop_token& stop) {
  const std::string sql = concat("SELECT ", function, '(', enclose(argument, '\''), ")::VARCHAR");
  TR_ASSIGN(Rows rows, workspace.run(sql, {}, stop));
  return std::get<std::string>(std::move(rows.rows.at(0).at(0)));
}

/// The node of the only statement.
Result<Json> parse(Workspace& workspace, const std::string& select, const std::stop_token& stop) {
  TR_ASSIGN(const std::string spelled, call(workspace, "json_serialize_sql", select, stop));
  const Json tree = Json::parse(spelled, nullptr, /*allow_exceptions=*/false);
  if (at(tree, "error") == true) return invalid_argument(printable(text(tree, "error_message")));
  if (at(tree, "statements").size() != 1) return invalid_argument("expected one SELECT");
  return at(at(tree, "statements")[0], "node");
}

/// DuckDB spells the double 1e0 as 1.0, which reads back as a decimal.
void keep_doubles(Json& node) {
  if (text(node, "class") == "CONSTANT" && text(at(at(node, "value"), "type"), "id") == "DOUBLE") {
    node = {{"class", "CAST"},
            {"type", "OPERATOR_CAST"},
            {"alias", text(node, "alias")},
            {"cast_type", node["value"]["type"]},
            {"child", node}};
    node["child"]["alias"] = "";
  } else if (node.is_structured()) {
    for (Json& child : node) keep_doubles(child);
  }
}

Json column(const std::string& name) {
  return {{"class", "COLUMN_REF"}, {"type", "COLUMN_REF"}, {"column_names", Json::array({name})}};
}

bool looks_across_rows(const Json& expression, const Functions& functions) {
  return any_node(expression, [&](const Json& node) {
    const std::string kind = text(node, "class");
    return kind == "WINDOW" || kind == "SUBQUERY" ||
           functions.aggregates.contains(function_of(node));
  });
}

bool is_volatile(const Json& node, const Functions& functions) {
  if (!at(node, "sample").is_null() || functions.volatiles.contains(function_of(node))) return true;
  // The parser takes CURRENT_DATE and its kind for columns.
  const Json& names = at(node, "column_names");
  return names.size() == 1 && functions.volatiles.contains(ascii_lower(text(names[0]))) &&
         (ascii_lower(text(names[0])).starts_with("current_") ||
          ascii_lower(text(names[0])).starts_with("localtime"));
}

/// The texts in a constant, or in a list of constants.
std::optional<std::vector<std::string>> constant_texts(const Json& node) {
  const Json items = function_of(node) == "list_value" ? at(node, "children") : Json::array({node});
  std::vector<std::string> texts;
  for (const Json& item : items) {
    const Json& value = at(at(item, "value"), "value");
    if (!value.is_string()) return std::nullopt;
    texts.push_back(text(value));
  }
  return texts;
}

void note_table(const Json& node, Mentions& mentions) {
  if (text(node, "type") == "BASE_TABLE") {
    std::string name = text(node, "table_name");
    for (const char* key : {"schema_name", "catalog_name"}) {
      if (!text(node, key).empty()) name.insert(0, text(node, key) + '.');
    }
    mentions.tables.insert(std::move(name));
  }
  if (text(node, "type") != "TABLE_FUNCTION") return;
  const std::string function = function_of(at(node, "function"));
  if (function == "range" || function == "generate_series" || function == "unnest") return;
  const Json& arguments = at(at(node, "function"), "children");
  const bool reads_first =
      function == "tailrace_topic" || function == "parquet_scan" || function.starts_with("read_");
  const auto names =
      reads_first && !arguments.empty() ? constant_texts(arguments[0]) : std::nullopt;
  if (names) mentions.tables.insert(names->begin(), names->end());
  mentions.is_complete &= names.has_value();
}

std::optional<std::string> row_wise_topic(const Json& select, const Functions& functions) {
  const auto is_order = [](const Json& each) { return text(each, "type") == "ORDER_MODIFIER"; };
  const auto lacks = [&](const char* key) { return at(select, key).empty(); };
  const auto is_scalar = [&](const char* key) {
    return !looks_across_rows(at(select, key), functions);
  };
  const Json& from = at(select, "from_table");
  if (text(select, "type") != "SELECT_NODE" || !at(at(select, "cte_map"), "map").empty() ||
      text(select, "aggregate_handling") != "STANDARD_HANDLING" ||
      !std::ranges::all_of(at(select, "modifiers"), is_order) ||
      !std::ranges::all_of(std::array{"group_expressions", "group_sets", "having", "qualify"},
                           lacks) ||
      !std::ranges::all_of(std::array{"select_list", "where_clause", "modifiers"}, is_scalar)) {
    return std::nullopt;
  }
  if (text(from, "type") == "SUBQUERY")
    return row_wise_topic(at(at(from, "subquery"), "node"), functions);
  Mentions mentions;
  note_table(from, mentions);
  if (mentions.tables.size() != 1 || text(from, "with_ordinality") == "WITH_ORDINALITY")
    return std::nullopt;
  return *mentions.tables.begin();
}

class Splitter {
 public:
  Splitter(Workspace& workspace, const Functions& functions, std::vector<Part>& parts,
           const std::stop_token& stop)
      : workspace_(workspace), functions_(functions), parts_(parts), stop_(stop) {}

  /// Returns whether every aggregate in it could be replaced.
  Result<bool> rewrite(Json& node) {
    const std::string kind = text(node, "class");
    if (functions_.aggregates.contains(function_of(node)) && kind == "FUNCTION")
      return replace(node);
    if (kind == "WINDOW" || kind == "SUBQUERY" || kind == "COLUMN_REF" || kind == "STAR")
      return false;
    if (!node.is_structured()) return true;
    for (Json& child : node) {
      TR_ASSIGN(const bool is_done, rewrite(child));
      if (!is_done) return false;
    }
    return true;
  }

  Result<std::string> spell(Json expression) {
    keep_doubles(expression);
    const Json select = {{"type", "SELECT_NODE"},
                         {"cte_map", {{"map", Json::array()}}},
                         {"from_table", {{"type", "EMPTY"}}},
                         {"aggregate_handling", "STANDARD_HANDLING"},
                         {"select_list", Json::array({expression})}};
    const Json tree = {{"error", false}, {"statements", Json::array({{{"node", select}}})}};
    TR_ASSIGN(const std::string sql, call(workspace_, "json_deserialize_sql", tree.dump(), stop_));
    return sql.substr(std::string_view("SELECT ").size());
  }

 private:
  Result<bool> replace(Json& node) {
    static const std::map<std::string, std::string, std::less<>> merges = {
        {"sum", "sum"},         {"count", "sum"},   {"count_star", "sum"},
        {"count_if", "sum"},    {"countif", "sum"}, {"min", "min"},
        {"max", "max"},         {"avg", ""},        {"bool_and", "bool_and"},
        {"bool_or", "bool_or"}, {"mean", ""}};
    const auto merge = merges.find(function_of(node));
    if (merge == merges.end() || at(node, "distinct") == true || at(node, "export_state") == true ||
        at(node, "children").size() > 1 || !at(at(node, "order_bys"), "orders").empty() ||
        looks_across_rows(at(node, "children"), functions_) ||
        looks_across_rows(at(node, "filter"), functions_)) {
      return false;
    }
    const std::string alias = std::exchange(node["alias"], "").get<std::string>();
    if (merge->second.empty()) {
      TR_ASSIGN(const Json sum, add_part(node, "sum", "sum"));
      TR_ASSIGN(const Json count, add_part(node, "count", "sum"));
      node = {{"class", "FUNCTION"},
              {"type", "FUNCTION"},
              {"function_name", "/"},
              {"is_operator", true},
              {"order_bys", node["order_bys"]},
              {"children", Json::array({sum, count})}};
    } else {
      TR_ASSIGN(node, add_part(node, merge->first, merge->second));
    }
    node["alias"] = alias;
    return true;
  }

  Result<Json> add_part(Json aggregate, const std::string& function, const std::string& merge) {
    aggregate["function_name"] = function;
    TR_ASSIGN(std::string sql, spell(std::move(aggregate)));
    const Part part{std::move(sql), merge, function == "count" || function == "count_star"};
    const size_t index = std::ranges::find(parts_, part) - parts_.begin();
    if (index == parts_.size()) parts_.push_back(part);
    return column(part_name(index));
  }

  Workspace& workspace_;
  const Functions& functions_;
  std::vector<Part>& parts_;
  const std::stop_token& stop_;
};

/// Whether a macro's definition has one of the names, as a whole word that is called.
bool calls_any(const std::string& definition, const std::set<std::string, std::less<>>& names) {
  constexpr std::string_view word = "abcdefghijklmnopqrstuvwxyz0123456789_";
  for (size_t start = definition.find_first_of(word); start != std::string::npos;) {
    const size_t end = std::min(definition.find_first_not_of(word, start), definition.size());
    const std::string_view name = std::string_view(definition).substr(start, end - start);
    if ((definition[end] == '(' || name.starts_with("current_")) && names.contains(name))
      return true;
    start = definition.find_first_of(word, end);
  }
  return false;
}

Functions classify(const Rows& listed) {
  // These read the clock, though the list does not say so.
  Functions functions{.volatiles = {"age", "current_timestamp", "current_time", "localtime",
                                    "localtimestamp", "current_localtime",
                                    "current_localtimestamp"}};
  for (size_t known = 0; known != functions.aggregates.size() + functions.volatiles.size();) {
    known = functions.aggregates.size() + functions.volatiles.size();
    for (const Row& row : listed.rows) {
      const auto& name = std::get<std::string>(row[0]);
      const auto& definition = std::get<std::string>(row[3]);
      if (std::get<bool>(row[1]) || calls_any(definition, functions.aggregates))
        functions.aggregates.insert(name);
      if (std::get<bool>(row[2]) || calls_any(definition, functions.volatiles))
        functions.volatiles.insert(name);
    }
  }
  return functions;
}

}  // namespace

std::string part_name(size_t index) { return concat("_part_", index); }

Result<const Functions*> Syntax::functions(const std::stop_token& stop) {
  {
    const std::scoped_lock lock(mutex_);
    if (functions_) return &*functions_;
  }
  constexpr const char* list =
      "SELECT DISTINCT lower(function_name), function_type = 'aggregate', "
      "coalesce(stability <> 'CONSISTENT', false), coalesce(lower(macro_definition), '') "
      "FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')";
  TR_ASSIGN(const Rows listed, workspace_.run(list, {}, stop));
  const std::scoped_lock lock(mutex_);
  if (!functions_) functions_ = classify(listed);
  return &*functions_;
}

Status Syntax::add_mentions(const std::string& select, Mentions& mentions,
                            const std::stop_token& stop) {
  TR_ASSIGN(const Json tree, parse(workspace_, select, stop));
  any_node(tree, [&](const Json& node) {
    note_table(node, mentions);
    mentions.has_subquery |= text(node, "class") == "SUBQUERY";
    return false;
  });
  return {};
}

Result<Traits> Syntax::traits(const std::string& select, const std::stop_token& stop) {
  TR_ASSIGN(const Functions* known, functions(stop));
  TR_ASSIGN(const Json tree, parse(workspace_, select, stop));
  return Traits{any_node(tree, [&](const Json& node) { return is_volatile(node, *known); }),
                row_wise_topic(tree, *known)};
}

Result<std::optional<std::string>> Syntax::split(const std::string& expression,
                                                 std::vector<Part>& parts,
                                                 const std::stop_token& stop) {
  TR_ASSIGN(const Functions* known, functions(stop));
  TR_ASSIGN(Json tree, parse(workspace_, "SELECT " + expression, stop));
  if (at(tree, "select_list").size() != 1) return std::nullopt;
  Json& root = tree["select_list"][0];
  Splitter splitter(workspace_, *known, parts, stop);
  TR_ASSIGN(const bool is_split, splitter.rewrite(root));
  if (!is_split) return std::nullopt;
  TR_ASSIGN(std::string sql, splitter.spell(root));
  return sql;
}

}  // namespace tailrace::metrics
