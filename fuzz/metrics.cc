// Views and queries are parsed and turned into SQL, which no engine gets.

#include "metrics/plan.h"
#include "target.h"

namespace tailrace::fuzz {
namespace {
// NOLINTBEGIN(bugprone-throwing-static-initialization): the targets register themselves

using metrics::Type;

// Read at the start, so that no input opens a file.
[[maybe_unused]] const std::chrono::tzdb& zones = std::chrono::get_tzdb();

Result<metrics::View> parse_view(const std::string& yaml) {
  TR_ASSIGN(const auto map, metrics::YamlMap::parse("view.yaml", yaml));
  return metrics::parse_view(map);
}

const Target view_yaml("view_yaml", [](Bytes input) {
  const auto view = parse_view(std::string(to_text(input)));
  if (view.ok()) metrics::Relation::statements(*view, metrics::duckdb_dialect(), "t");
  metrics::without_terminator(to_text(input));
  return view.ok();
});

/// Has a dimension of each type, which is named after it.
const metrics::Relation& relation() {
  static const metrics::View view = *parse_view(R"(
    type: metrics_view
    table: t
    timeseries: time
    dimensions: [column: flag, column: integer, column: real, column: text, column: date]
    measures:
      - {name: count, expression: count(*), treat_nulls_as: 0}
      - {name: mean, expression: avg(real)}
      - {name: ratio, type: derived, requires: [count, mean], expression: mean / count})");
  static const metrics::Relation bound = [] {
    std::vector<std::vector<Type>> answers = {
        {Type::timestamp, Type::integer, Type::real, Type::real},
        {Type::boolean, Type::integer, Type::real, Type::text, Type::date, Type::timestamp}};
    const auto describe = [&](const std::string& /*sql*/) {
      metrics::Rows rows;
      for (const Type type : answers.back()) rows.headings.push_back({"", type});
      answers.pop_back();
      return rows;
    };
    return *metrics::Relation::bind(view, metrics::duckdb_dialect(), "t", describe);
  }();
  return bound;
}

const Target metrics_query("metrics_query", [](Bytes input) {
  const auto query = MetricsQuery::from_json(to_text(input));
  if (!query.ok()) return false;
  const auto watermark = [] { return std::optional<Time>(1'700'000'000 * nanos_per_second); };
  const auto plan = metrics::Plan::make(relation(), *query, watermark);
  if (!plan.ok()) return false;
  plan->identity(relation());
  if (plan->comparison) relation().sql(plan->compared());
  if (plan->grain && plan->aggregation.range)
    std::ignore = plan->calendar.grains(*plan->aggregation.range, *plan->grain, 100);
  return !relation().sql(plan->aggregation).empty();
});

// NOLINTEND(bugprone-throwing-static-initialization)
}  // namespace
}  // namespace tailrace::fuzz
