#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "metrics/relation.h"

namespace tailrace::metrics {

/// The suffixes of the columns that a comparison adds to a measure. One that is no number gets only
/// the first.
inline constexpr std::array<std::string_view, 3> comparison_suffixes = {"_previous", "_delta",
                                                                        "_delta_ratio"};

/// A query that is checked against its view, with its defaults filled in and its ranges absolute.
struct Plan {
  using Watermark = std::function<Result<std::optional<Time>>()>;

  /// Asks for the watermark only if a range is relative to it.
  static Result<Plan> make(const Relation& relation, const MetricsQuery& query,
                           const Watermark& watermark);

  Calendar calendar;
  std::optional<Grain> grain;
  /// Gives the keys, of which a grain's start is the first, and then the measures.
  Aggregation aggregation;
  std::vector<Term> measures;
  std::vector<Datum> fill_values;  ///< For each measure, where there is no row.
  std::optional<TimeRange> comparison;
  bool fills = false;
  /// Filters, sorts and cuts the rows once they are compared and filled, in DuckDB's dialect. With
  /// neither to do, that is part of the aggregation.
  Wrapping ending;

  bool is_finished_here() const { return fills || comparison; }
  Aggregation compared() const;
  /// Differs from that of any plan of the view with another answer.
  std::string identity(const Relation& relation) const;
};

}  // namespace tailrace::metrics
