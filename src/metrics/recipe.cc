#include "metrics/recipe.h"

#include <algorithm>
#include <array>

#include "store/chunk.h"

namespace tailrace::metrics {
namespace {

/// Whether Rows holds its values without loss. All others travel as text.
bool is_plain(std::string_view type) {
  constexpr auto plain = std::to_array<std::string_view>(
      {"BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER",
       "DOUBLE", "VARCHAR", "TIMESTAMP_NS"});
  return std::ranges::count(plain, type) > 0;
}

std::string cast(std::string_view sql, std::string_view type) {
  return concat("CAST(", sql, " AS ", type, ')');
}

Result<std::vector<std::string>> types_of(const std::string& sql, const Relation::Run& describe) {
  TR_ASSIGN(const Rows described, describe("DESCRIBE " + sql));
  std::vector<std::string> types;
  types.reserve(described.rows.size());
  for (const Row& row : described.rows) types.push_back(std::get<std::string>(row.at(1)));
  return types;
}

/// `results` are the aggregates, as expressions of the parts.
Status compose(const Relation& relation, const Aggregation& whole, const std::vector<Part>& parts,
               const std::vector<std::string>& results, const Relation::Run& describe,
               Recipe& recipe) {
  const Dialect& dialect = relation.dialect();
  const size_t keys = whole.keys.size();
  Aggregation& partial = recipe.partial;
  partial.filter = whole.filter;
  for (size_t i = 0; i < keys; ++i) partial.keys.push_back({concat("_key_", i), whole.keys[i].sql});
  for (size_t i = 0; i < parts.size(); ++i)
    partial.aggregates.push_back({part_name(i), parts[i].sql});
  TR_ASSIGN(const auto types, types_of(relation.sql(partial), describe));
  TR_ASSIGN(const auto final_types,
            types_of(relation.sql({whole.keys, whole.aggregates}), describe));
  if (types.size() != keys + parts.size()) return invalid_argument("a part has several columns");

  std::vector<Term> carried;
  std::vector<Term> merged;
  for (size_t i = 0; i < types.size(); ++i) {
    const std::string name = i < keys ? partial.keys[i].name : part_name(i - keys);
    carried.push_back({name, is_plain(types[i]) ? name : cast(name, "VARCHAR")});
    std::string sql = cast(name, types[i]);
    if (i >= keys) {
      const Part& part = parts[i - keys];
      sql = concat(part.merge_function, '(', sql, ')');
      sql = cast(part.is_count ? concat("COALESCE(", sql, ", 0)") : sql, types[i]);
    }
    merged.push_back({name, std::move(sql)});
  }
  if (!std::ranges::all_of(types, is_plain)) partial.wrapping.select(select_list(carried, dialect));
  TR_ASSIGN(recipe.no_rows, describe(relation.sql(partial) + " LIMIT 0"));

  std::vector<Term> columns;
  columns.reserve(keys + results.size());
  for (size_t i = 0; i < keys; ++i) columns.push_back({whole.keys[i].name, merged[i].name});
  for (size_t i = 0; i < results.size(); ++i)
    columns.push_back({whole.aggregates[i].name, cast(results[i], final_types.at(keys + i))});
  recipe.merge_sql =
      concat("SELECT ", select_list(columns, dialect), " FROM (SELECT ",
             select_list(merged, dialect), " FROM ", given_rows, group_by(keys), ')');
  return {};
}

}  // namespace

Result<Recipe> Recipe::make(const Relation& relation, const Aggregation& aggregation,
                            Syntax& syntax, const Relation::Run& describe,
                            const std::stop_token& stop) {
  const Aggregation whole{aggregation.keys, aggregation.aggregates, aggregation.filter};
  TR_ASSIGN(const Traits rows, syntax.traits(relation.rows_sql(whole), stop));
  if (!rows.row_wise_topic) return Recipe();
  std::vector<Part> parts;
  std::vector<std::string> results;
  for (const Term& aggregate : whole.aggregates) {
    TR_ASSIGN(const auto result, syntax.split(aggregate.sql, parts, stop));
    if (!result) return Recipe();
    results.push_back(*result);
  }
  if (parts.empty()) return Recipe();
  Recipe recipe{store::next_serial(), rows.row_wise_topic};
  const Status status = compose(relation, whole, parts, results, describe, recipe);
  // Times have an average, for one, and no sum.
  if (status.code() == StatusCode::invalid_argument) return Recipe();
  TR_TRY(status);
  return recipe;
}

}  // namespace tailrace::metrics
