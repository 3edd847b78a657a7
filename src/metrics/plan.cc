#include "metrics/plan.h"

#include <algorithm>
#include <set>

#include "cache/scope.h"

namespace tailrace::metrics {
namespace {

template <typename T>
Result<T> in_key(std::string_view key, Result<T> result) {
  if (result.status().code() != StatusCode::invalid_argument) return result;
  return within(key, result.status());
}

bool is_set(const MetricsRange& range) {
  return range.start || range.end || !range.last.empty() || !range.offset.empty();
}

TimeRange until(Time start, Time end) {
  return end == max_time ? TimeRange{start, end} : TimeRange{start, saturating_subtract(end, 1)};
}

Result<TimeRange> moved_back(TimeRange range, const std::string& offset, const Calendar& calendar) {
  if (offset.empty()) return range;
  TR_ASSIGN(const Period period, parse_period(offset));
  if (range.empty()) return range;
  return until(range.min == min_time ? min_time : calendar.subtract(range.min, period),
               range.max == max_time ? max_time : calendar.subtract(range.max + 1, period));
}

/// With `needs_end`, an open range ends at the watermark. With no watermark, that is empty.
Result<TimeRange> resolve(const MetricsRange& range, bool needs_end, const Calendar& calendar,
                          const Plan::Watermark& watermark) {
  if (range.start && !range.last.empty()) return invalid_argument("give start or last, not both");
  if (range.start && range.end && *range.start > *range.end)
    return invalid_argument("the start is after the end");
  TR_ASSIGN(const Period last, range.last.empty() ? Period() : parse_period(range.last));
  Time end = range.end.value_or(max_time);
  if (!range.end && (needs_end || !range.last.empty())) {
    TR_ASSIGN(const std::optional<Time> mark, watermark());
    if (!mark) return moved_back({}, range.offset, calendar);
    end = saturating_subtract(*mark, -1);
  }
  const Time start =
      range.last.empty() ? range.start.value_or(min_time) : calendar.subtract(end, last);
  return moved_back(until(start, end), range.offset, calendar);
}

Result<TimeRange> resolve_comparison(const MetricsQuery& query, const MetricsRange& compare,
                                     TimeRange first, const Calendar& calendar,
                                     const Plan::Watermark& watermark) {
  if (!query.time_range.start && query.time_range.last.empty())
    return invalid_argument("a comparison needs a time range that has a start, or last");
  if (compare.start || compare.end || !compare.last.empty()) {
    if (compare.last.empty() && !(compare.start && compare.end))
      return invalid_argument("give both a start and an end, or an offset");
    return resolve(compare, false, calendar, watermark);
  }
  if (!compare.offset.empty()) return moved_back(first, compare.offset, calendar);
  if (first.empty()) return first;
  if (query.time_range.last.empty())
    return until(saturating_subtract(saturating_subtract(first.min, 1),
                                     saturating_subtract(first.max, first.min)),
                 first.min);
  return resolve({.end = first.min, .last = query.time_range.last}, false, calendar, watermark);
}

Status plan_time(const Relation& relation, const MetricsQuery& query,
                 const Plan::Watermark& watermark, Plan& plan) {
  const View& view = relation.view();
  TR_ASSIGN(plan.calendar, Calendar::make(query.time_zone, view.first_day_of_week));
  plan.fills = query.fill;
  if (query.fill && query.grain.empty()) return invalid_argument("filling gaps needs a grain");
  if (query.grain.empty() && !is_set(query.time_range) && !query.compare) return {};
  if (view.timeseries.empty())
    return invalid_argument("the view has no timeseries, which a grain or a time range needs");
  if (!query.grain.empty()) {
    TR_ASSIGN(const Grain grain, parse_grain(query.grain));
    const Result<Grain> smallest = parse_grain(view.smallest_time_grain.text);
    if (smallest.ok() && grain.roughly() < smallest->roughly())
      return invalid_argument("the view's smallest grain is ", view.smallest_time_grain.text);
    plan.grain = grain;
    plan.aggregation.keys.push_back(
        {view.timeseries.text, relation.grain_start(grain, plan.calendar), Type::integer});
  }
  const Plan::Watermark noted = [&] {
    plan.aggregation.is_relative = true;
    return watermark();
  };
  TR_ASSIGN(const TimeRange range,
            in_key("time_range", resolve(query.time_range, !!query.compare, plan.calendar, noted)));
  plan.aggregation.range = range;
  if (!query.compare) return {};
  TR_ASSIGN(plan.comparison, in_key("compare", resolve_comparison(query, *query.compare, range,
                                                                  plan.calendar, noted)));
  return {};
}

Status plan_columns(const Relation& relation, const MetricsQuery& query, Plan& plan) {
  for (const std::string& name : query.dimensions) {
    if (!name.empty() && name == relation.view().timeseries.text) {
      if (plan.grain) continue;
      return invalid_argument("to split by ", name, ", give a grain");
    }
    TR_ASSIGN(plan.aggregation.keys.emplace_back(),
              find_term(relation.dimensions(), name, "dimension"));
  }
  const std::vector<Term>& all = relation.measures();
  if (query.measures.empty()) plan.measures = all;
  for (const std::string& name : query.measures) {
    TR_ASSIGN(plan.measures.emplace_back(), find_term(all, name, "measure"));
  }
  std::vector<size_t> indexes;
  for (const Term& measure : plan.measures) {
    indexes.push_back(std::ranges::find(all, measure.name, &Term::name) - all.begin());
    plan.fill_values.push_back(relation.view().measures[indexes.back()].treat_nulls_as);
  }
  relation.add_measures(indexes, plan.aggregation);
  return {};
}

/// The keys and measures, as the columns of a subquery.
std::vector<Term> columns_of(const Plan& plan, const Dialect& dialect, bool with_comparison) {
  std::vector<Term> columns;
  const auto add = [&](const std::string& name, Type type) {
    const std::string sql = dialect.quote_name(name);
    columns.push_back(type == Type::other ? Term{name, dialect.as_text(sql), Type::text}
                                          : Term{name, sql, type});
  };
  for (const Term& key : plan.aggregation.keys) add(key.name, key.type);
  for (const Term& measure : plan.measures) {
    add(measure.name, measure.type);
    if (!with_comparison) continue;
    for (const std::string_view suffix : comparison_suffixes) {
      add(concat(measure.name, suffix), measure.type);
      if (!is_number(measure.type)) break;
    }
  }
  return columns;
}

Result<std::string> order_by(const MetricsQuery& query, std::span<const Term> columns, size_t keys,
                             const Dialect& dialect) {
  std::vector<MetricsSort> order = query.sort;
  for (const Term& key : columns.first(keys)) order.push_back({key.name});
  std::set<std::string> seen;
  std::string sql;
  for (const auto& [name, desc] : order) {
    TR_ASSIGN(const Term column, in_key("sort", find_term(columns, name, "column")));
    if (!seen.insert(name).second) continue;
    append(sql, sql.empty() ? "\nORDER BY " : ", ",
           column.type == Type::text ? dialect.in_byte_order(column.sql) : column.sql,
           desc ? " DESC" : "", " NULLS LAST");
  }
  return sql;
}

Status add_ending(const MetricsQuery& query, const Plan& plan, const Dialect& dialect,
                  Wrapping& wrapping) {
  const std::vector<Term> columns = columns_of(plan, dialect, plan.comparison.has_value());
  std::set<std::string> names;
  for (const Term& column : columns) {
    if (!names.insert(ascii_lower(column.name)).second)
      return invalid_argument("the answer would have two columns named ", column.name);
  }
  if (query.limit.value_or(0) < 0 || query.offset < 0)
    return invalid_argument("limit and offset cannot be negative");
  const auto filtered = std::span(columns).subspan(plan.grain ? 1 : 0);
  TR_ASSIGN(const std::string having,
            in_key("having", filter_sql(query.having, filtered, "column", dialect)));
  TR_ASSIGN(std::string clauses, order_by(query, columns, plan.aggregation.keys.size(), dialect));
  if (!having.empty()) clauses.insert(0, "\nWHERE " + having);
  if (query.offset > 0) append(clauses, "\nOFFSET ", query.offset);
  if (query.limit) append(clauses, "\nLIMIT ", *query.limit);
  wrapping.select(select_list(columns, dialect), clauses);
  return {};
}

}  // namespace

Result<Plan> Plan::make(const Relation& relation, const MetricsQuery& query,
                        const Watermark& watermark) {
  const Dialect& dialect = relation.dialect();
  Plan plan;
  TR_TRY(plan_time(relation, query, watermark, plan));
  TR_TRY(plan_columns(relation, query, plan));
  TR_ASSIGN(plan.aggregation.filter,
            in_key("where", filter_sql(query.where, relation.dimensions(), "dimension", dialect)));
  if (plan.is_finished_here()) {
    plan.aggregation.wrapping.select(select_list(columns_of(plan, dialect, false), dialect));
    TR_TRY(add_ending(query, plan, duckdb_dialect(), plan.ending));
  } else {
    TR_TRY(add_ending(query, plan, dialect, plan.aggregation.wrapping));
  }
  return plan;
}

Aggregation Plan::compared() const {
  Aggregation other = aggregation;
  other.range = comparison;
  return other;
}

std::string Plan::identity(const Relation& relation) const {
  // An engine that keeps microseconds has the same SQL for ranges that fill differently.
  const TimeRange first = aggregation.range.value_or(TimeRange());
  const TimeRange second = comparison.value_or(TimeRange());
  return cache::spell(relation.sql(aggregation), first.min, first.max, second.min, second.max,
                      calendar.zone(), fills ? 1 : 0, ending.before, ending.after);
}

}  // namespace tailrace::metrics
