#include "metrics/relation.h"

#include <algorithm>
#include <numeric>

namespace tailrace::metrics {
namespace {

/// A comment at its end must not swallow what follows.
std::string parenthesized(const std::string& sql) {
  return concat('(', sql, sql.find("--") == std::string::npos ? ")" : "\n)");
}

std::string floor_mod(std::string_view sql, Time width) {
  return concat("((", sql, " % ", width, " + ", width, ") % ", width, ')');
}

std::string round_down(std::string_view sql, Time width) {
  return concat('(', sql, " - ", floor_mod(sql, width), ')');
}

Status check_is_time(const Placed& key, Type type) {
  if (key.empty() || is_time(type) || type == Type::integer) return {};
  return key.place.error("expected a timestamp, a date, or an integer of nanoseconds");
}

}  // namespace

void Wrapping::select(std::string_view columns, std::string_view clauses) {
  before = concat("SELECT ", columns, "\nFROM (\n", before);
  append(after, "\n) AS t", clauses);
}

std::string select_list(std::span<const Term> terms, const Dialect& dialect) {
  std::vector<std::string> parts;
  for (const Term& term : terms) {
    const std::string name = dialect.quote_name(term.name);
    parts.push_back(term.sql == name ? name : concat(term.sql, " AS ", name));
  }
  return join(parts, ", ");
}

std::string group_by(size_t count) {
  std::string sql;
  for (size_t i = 1; i <= count; ++i) append(sql, i == 1 ? "\nGROUP BY " : ", ", i);
  return sql;
}

Relation::Relation(const View& view, const Dialect& dialect, const std::string& table)
    : view_(&view),
      dialect_(&dialect),
      from_(view.model.empty() ? table : concat("(\n", view.model_sql, "\n) AS model")),
      time_{view.timeseries.text, dialect.quote_name(view.timeseries.text)},
      watermark_{"_watermark", view.watermark.empty() ? concat("max(", time_.sql, ')')
                                                      : parenthesized(view.watermark.text)} {
  for (const Dimension& each : view.dimensions) {
    dimensions_.push_back({each.name, each.column.empty() ? parenthesized(each.expression.text)
                                                          : dialect.quote_name(each.column.text)});
  }
  for (const Measure& each : view.measures) {
    std::string sql = parenthesized(each.expression.text);
    if (!is_null(each.treat_nulls_as))
      sql = concat("COALESCE(", sql, ", ", dialect.literal(each.treat_nulls_as), ')');
    measures_.push_back({each.name, std::move(sql)});
  }
}

// The WHERE makes an aggregate an error.
std::string Relation::row_check(std::span<const Term> terms) const {
  std::vector<std::string> columns;
  std::vector<std::string> tests;
  for (const Term& term : terms) {
    columns.push_back(concat(term.sql, " AS ", dialect().quote_name(concat('_', columns.size()))));
    tests.push_back(term.sql + " IS NULL");
  }
  return concat("SELECT ", join(columns, ", "), " FROM ", from_, " WHERE ", join(tests, " AND "),
                " LIMIT 0");
}

// The count makes what is no aggregate an error. The names come a level later, or DuckDB would let
// one aggregate use another's, which a query need not ask for.
std::string Relation::measure_check(std::span<const size_t> measures, bool with_watermark) const {
  Aggregation named{.aggregates = {{"_rows", "count(*)"}}};
  if (with_watermark) named.aggregates.push_back(watermark_);
  std::vector<std::string> columns = {dialect().quote_name(named.aggregates.back().name)};
  for (const size_t i : measures) columns.push_back(dialect().quote_name(measures_[i].name));
  add_measures(measures, named);
  named.wrapping.select(join(columns, ", "), " LIMIT 0");
  Aggregation nameless;
  for (Term& term : named.aggregates) {
    const std::string name = concat('_', nameless.aggregates.size());
    nameless.aggregates.push_back({name, std::exchange(term.sql, dialect().quote_name(name))});
  }
  nameless.wrapping.select(select_list(named.aggregates, dialect()));
  return named.wrapping.around(sql(nameless));
}

Status Relation::check_derived(const Run& run) const {
  for (size_t i = 0; i < measures_.size(); ++i) {
    const Measure& measure = view().measures[i];
    if (measure.required.empty()) continue;
    if (const Status status = run(measure_check({&i, 1}, false)).status(); !status.ok())
      return within(measure.expression.place.text, status);
  }
  return {};
}

std::vector<Placed> Relation::checks() const {
  const View& view = *view_;
  std::vector<Placed> all = {{concat("SELECT 1 FROM ", from_, " LIMIT 0"),
                              view.model.empty() ? view.table.place : view.model.place}};
  if (!view.timeseries.empty()) all.push_back({row_check({&time_, 1}), view.timeseries.place});
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    const Dimension& each = view.dimensions[i];
    all.push_back({row_check({&dimensions_[i], 1}),
                   each.column.empty() ? each.expression.place : each.column.place});
  }
  // A derived measure would get the blame for one that it requires.
  std::vector<size_t> order(measures_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return view.measures[i].depth; });
  for (const size_t i : order)
    all.push_back({measure_check({&i, 1}, false), view.measures[i].expression.place});
  if (!view.watermark.empty()) all.push_back({measure_check({}, true), view.watermark.place});
  return all;
}

std::vector<Placed> Relation::statements(const View& view, const Dialect& dialect,
                                         const std::string& table) {
  return Relation(view, dialect, table).checks();
}

Status Relation::take_types(const Run& run) {
  const bool has_time = !view().timeseries.empty();
  std::vector<Term> row_terms = dimensions_;
  if (has_time) row_terms.push_back(time_);
  if (!row_terms.empty()) {
    TR_ASSIGN(const Rows rows, run(row_check(row_terms)));
    if (rows.headings.size() != row_terms.size())
      return invalid_argument("each dimension must give one column");
    for (size_t i = 0; i < dimensions_.size(); ++i) dimensions_[i].type = rows.headings[i].type;
    if (has_time) time_.type = rows.headings.back().type;
  }
  std::vector<size_t> all(measures_.size());
  std::iota(all.begin(), all.end(), 0);
  TR_ASSIGN(const Rows rows, run(measure_check(all, has_time)));
  watermark_.type = rows.headings.at(0).type;
  for (const size_t i : all) measures_[i].type = rows.headings.at(i + 1).type;
  return {};
}

Result<Relation> Relation::bind(const View& view, const Dialect& dialect, const std::string& table,
                                const Run& run) {
  Relation relation(view, dialect, table);
  if (const Status status = relation.take_types(run); !status.ok()) {
    if (status.code() == StatusCode::cancelled) return status;
    if (status.code() == StatusCode::io_error) return within(view.connector.place.text, status);
    const std::vector<Placed> checks = relation.checks();
    for (const Placed& check : checks) {
      if (const Status part = run(check.text).status(); !part.ok())
        return within(check.place.text, part);
    }
    return within(checks[0].place.text, status);
  }
  TR_TRY(check_is_time(view.timeseries, relation.time_.type));
  TR_TRY(check_is_time(view.watermark, relation.watermark_.type));
  for (Term& each : relation.dimensions_) {
    if (each.type == Type::other) each = {each.name, dialect.as_text(each.sql), Type::text};
  }
  return relation;
}

void Relation::add_measures(std::span<const size_t> wanted, Aggregation& aggregation) const {
  std::vector<bool> is_needed(measures_.size());
  for (std::vector<size_t> open(wanted.begin(), wanted.end()); !open.empty();) {
    const size_t index = open.back();
    open.pop_back();
    if (is_needed[index]) continue;
    is_needed[index] = true;
    const std::vector<size_t>& required = view().measures[index].required;
    open.insert(open.end(), required.begin(), required.end());
  }
  for (int depth = 0;; ++depth) {
    std::vector<Term> layer;
    for (size_t i = 0; i < measures_.size(); ++i) {
      if (is_needed[i] && view().measures[i].depth == depth) layer.push_back(measures_[i]);
    }
    if (layer.empty()) return;
    if (depth == 0) {
      aggregation.aggregates.insert(aggregation.aggregates.end(), layer.begin(), layer.end());
    } else {
      aggregation.wrapping.select("*, " + select_list(layer, dialect()));
    }
  }
}

std::string Relation::nanos_of(const Term& time) const {
  return time.type == Type::integer ? concat("CAST(", time.sql, " AS BIGINT)")
                                    : dialect().epoch_nanos(time.sql, time.type);
}

std::string Relation::grain_start(Grain grain, const Calendar& calendar) const {
  const std::string nanos = nanos_of(time_);
  const std::string second = round_down(nanos, nanos_per_second);
  const std::string clock =
      dialect().wall_clock(concat('(', second, " / ", nanos_per_second, ')'), calendar.zone());
  if (grain.months > 0) {
    const char* unit = grain.months == 3 ? "quarter" : "year";
    return dialect().epoch_nanos(
        concat("date_trunc('", grain.months == 1 ? "month" : unit, "', ", clock, ')'),
        Type::timestamp);
  }
  const bool is_zoned = !calendar.is_utc() && grain.depends_on_zone();
  const std::string wall = is_zoned ? dialect().epoch_nanos(clock, Type::timestamp) : nanos;
  if (is_zoned && !grain.follows_wall_clock())
    return concat('(', second, " - ", floor_mod(wall, grain.nanos), ')');
  const Time origin = calendar.origin(grain);
  if (origin == 0) return round_down(wall, grain.nanos);
  return concat('(', wall, " - ", floor_mod(concat('(', wall, " - ", origin, ')'), grain.nanos),
                ')');
}

Aggregation Relation::extent() const {
  const auto of = [&](const char* function) {
    return Term{function, nanos_of({"", concat(function, '(', time_.sql, ')'), time_.type})};
  };
  return {.aggregates = {of("min"), of("max")}};
}

Aggregation Relation::watermark() const {
  return {.aggregates = {{"watermark", nanos_of(watermark_)}}};
}

// The column itself is compared, so that an engine can use its index or its statistics.
std::string Relation::from_and_where(const Aggregation& aggregation) const {
  const auto literal = [&](Time time) {
    return time_.type == Type::integer ? concat(time) : dialect().time_literal(time, time_.type);
  };
  std::vector<std::string> tests;
  if (const auto range = aggregation.range; range && range->empty()) {
    tests.emplace_back("1 = 0");
  } else if (range) {
    if (range->min != min_time) tests.push_back(concat(time_.sql, " >= ", literal(range->min)));
    if (range->max != max_time) tests.push_back(concat(time_.sql, " < ", literal(range->max + 1)));
    if (tests.empty()) tests.push_back(time_.sql + " IS NOT NULL");
  }
  if (!aggregation.filter.empty()) tests.push_back(aggregation.filter);
  return concat("\nFROM ", from_, tests.empty() ? "" : "\nWHERE ", join(tests, " AND "));
}

std::string Relation::sql(const Aggregation& aggregation) const {
  std::vector<Term> columns = aggregation.keys;
  columns.insert(columns.end(), aggregation.aggregates.begin(), aggregation.aggregates.end());
  return aggregation.wrapping.around(concat("SELECT ", select_list(columns, dialect()),
                                            from_and_where(aggregation),
                                            group_by(aggregation.keys.size())));
}

std::string Relation::rows_sql(const Aggregation& aggregation) const {
  const std::string keys = select_list(aggregation.keys, dialect());
  return concat("SELECT ", keys.empty() ? "1" : keys, from_and_where(aggregation));
}

size_t Relation::bytes() const {
  size_t total = sizeof *this + from_.size();
  for (const auto* terms : {&dimensions_, &measures_}) {
    for (const Term& term : *terms) total += sizeof term + term.name.size() + term.sql.size();
  }
  return total;
}

}  // namespace tailrace::metrics
