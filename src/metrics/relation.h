#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "metrics/calendar.h"
#include "metrics/filter.h"
#include "metrics/view.h"

namespace tailrace::metrics {

/// The SQL around a SELECT, which computes something from its result.
struct Wrapping {
  std::string before;
  std::string after;

  /// Makes all so far the FROM of another SELECT.
  void select(std::string_view columns, std::string_view clauses = "");
  std::string around(std::string_view sql) const { return concat(before, sql, after); }
};

/// Aggregates of a view's rows, by group.
struct Aggregation {
  std::vector<Term> keys;
  std::vector<Term> aggregates;
  std::string filter;              ///< Empty for none.
  std::optional<TimeRange> range;  ///< With one, a row that has no time is left out.
  bool is_relative = false;        ///< The range moves with the watermark.
  Wrapping wrapping;
};

/// "sql AS name, …"
std::string select_list(std::span<const Term> terms, const Dialect& dialect);
/// For the first `count` columns. Empty for none.
std::string group_by(size_t count);

/// A view's table or model in one engine, with the type that this gives each of its expressions.
class Relation {
 public:
  using Run = std::function<Result<Rows>(const std::string& sql)>;

  /// Has the engine check the view, reading no row. An error gives the place in the view's file.
  /// `table` is the SQL for the view's table, unless it has a model. `view` must outlive it.
  static Result<Relation> bind(const View& view, const Dialect& dialect, const std::string& table,
                               const Run& run);
  /// Each of the view's texts of SQL in a SELECT of its own, with its place.
  static std::vector<Placed> statements(const View& view, const Dialect& dialect,
                                        const std::string& table);

  /// Fails if a derived measure uses one that it does not require, which bind() lets pass.
  Status check_derived(const Run& run) const;

  const View& view() const { return *view_; }
  const Dialect& dialect() const { return *dialect_; }
  /// In the view's order. One of Type::other has become text.
  const std::vector<Term>& dimensions() const { return dimensions_; }
  /// In the view's order. A derived one's SQL names others.
  const std::vector<Term>& measures() const { return measures_; }

  /// Gives these measures, and those that they require, as columns beside the keys.
  void add_measures(std::span<const size_t> wanted, Aggregation& aggregation) const;
  /// The start of a row's grain in nanoseconds: a wall time if the grain follows_wall_clock().
  std::string grain_start(Grain grain, const Calendar& calendar) const;
  /// These give one row of nanoseconds: the first and last time, and the watermark.
  Aggregation extent() const;
  Aggregation watermark() const;

  std::string sql(const Aggregation& aggregation) const;
  /// The rows that it aggregates, with their keys.
  std::string rows_sql(const Aggregation& aggregation) const;

  size_t bytes() const;

 private:
  Relation(const View& view, const Dialect& dialect, const std::string& table);

  std::string nanos_of(const Term& time) const;
  std::string from_and_where(const Aggregation& aggregation) const;
  std::string row_check(std::span<const Term> terms) const;
  std::string measure_check(std::span<const size_t> measures, bool with_watermark) const;
  std::vector<Placed> checks() const;
  Status take_types(const Run& run);

  const View* view_;
  const Dialect* dialect_;
  std::string from_;
  Term time_;
  Term watermark_;
  std::vector<Term> dimensions_;
  std::vector<Term> measures_;
};

}  // namespace tailrace::metrics
