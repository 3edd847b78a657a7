#pragma once

#include <optional>
#include <string>

#include "metrics/relation.h"
#include "metrics/syntax.h"

namespace tailrace::metrics {

/// How an aggregation is put together from buckets of rows.
struct Recipe {
  /// It ignores the aggregation's range and wrapping. `describe` runs SQL on tables with no rows.
  static Result<Recipe> make(const Relation& relation, const Aggregation& aggregation,
                             Syntax& syntax, const Relation::Run& describe,
                             const std::stop_token& stop);

  uint64_t id = 0;  ///< Stands for it in the keys of its buckets.
  /// Whose rows the buckets share out. Nothing if it has to be computed whole.
  std::optional<std::string> topic;
  Aggregation partial;  ///< Of one bucket.
  Rows no_rows;         ///< With the headings that this gives.
  /// Gives the aggregation's keys and aggregates, from the partials as given_rows.
  std::string merge_sql;

  size_t bytes() const { return sizeof *this + 3 * merge_sql.size() + no_rows.bytes(); }
};

}  // namespace tailrace::metrics
