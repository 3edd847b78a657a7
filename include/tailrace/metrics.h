#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tailrace/status.h"
#include "tailrace/table.h"

/// The questions that Database::metrics() takes, and its answers. docs/metrics.md describes them.
/// All are plain values that own their contents, and refer to no database.
namespace tailrace {

// NOLINTBEGIN(readability-redundant-member-init): lets callers name only some under -Wextra.

/// A comparison, such as {"volts", MetricsFilter::Op::lt, {22.5}}, or several. By default it lets
/// everything pass.
struct MetricsFilter {
  enum class Op : uint8_t { all, any, eq, neq, lt, lte, gt, gte, in, nin, ilike, nilike };
  /// std::monostate is null. Text is read as the field's type.
  using Operand = std::variant<std::monostate, bool, int64_t, double, std::string>;

  std::string field{};
  Op op = Op::all;
  std::vector<Operand> values{};         ///< One, or for `in` and `nin` any number.
  std::vector<MetricsFilter> filters{};  ///< For `all` and `any`, which have no field.
};

/// Periods are such as "90s", "1h30m", "7d", "1mo" or "P1W".
struct MetricsRange {
  std::optional<Time> start{};
  std::optional<Time> end{};  ///< The first time that is left out.
  std::string last{};         ///< The period up to `end`, or else up to and with the watermark.
  std::string offset{};       ///< Moves the range back by a period.
};

struct MetricsSort {
  std::string name{};
  bool desc = false;
};

struct MetricsQuery {
  std::string view{};
  std::vector<std::string> measures{};  ///< By default, all.
  std::vector<std::string> dimensions{};
  std::string grain{};      ///< Such as "10s", "1h" or "month". By default, time is not split.
  std::string time_zone{};  ///< An IANA name. By default, UTC.
  MetricsFilter where{};    ///< On the view's dimensions.
  MetricsFilter having{};   ///< On the answer's dimensions and measures.
  MetricsRange time_range{};
  /// A second range: an absolute one, the first moved by an offset, or if empty the one just before
  /// it. Each measure M gains the columns M_previous, M_delta and M_delta_ratio.
  std::optional<MetricsRange> compare{};
  bool fill = false;                ///< Gives a row also to each grain that has no data.
  std::vector<MetricsSort> sort{};  ///< Time and then the dimensions break ties. Null is last.
  std::optional<int64_t> limit{};
  int64_t offset = 0;
  bool use_cache = true;  ///< If false, it is computed whole, and nothing is kept.

  /// Reads the body of POST /api/metrics.
  static Result<MetricsQuery> from_json(std::string_view json);
};

// NOLINTEND(readability-redundant-member-init)

/// How an answer came about.
struct MetricsReport {
  /// The query's range, once the watermark is known. Nothing for an open end.
  std::optional<Time> start;
  std::optional<Time> end;
  bool is_hit = false;  ///< Whether the cache had the whole answer.
  /// How long ago the data was last seen to be unchanged. Nothing if caching is off.
  std::optional<std::chrono::nanoseconds> key_age;
  std::vector<std::string> warnings;  ///< About the view, such as that its last edit is broken.
};

struct MetricsAnswer : MetricsReport {
  Table table;  ///< The grain's start if there is one, the dimensions, and the measures.
};

/// Of a view's `timeseries`. Nothing if there is no row.
struct MetricsTimeRange {
  std::optional<Time> min;
  std::optional<Time> max;
  std::optional<Time> watermark;
};

/// A dimension or a measure. What the view does not say is empty.
struct MetricsField {
  std::string name;
  std::string display_name;
  std::string description;
  std::string format_preset;
  std::string format_d3;
};

struct MetricsView {
  std::string name;
  std::string display_name;
  std::string description;
  std::string connector;
  std::string timeseries;
  std::string smallest_time_grain;
  std::vector<MetricsField> dimensions;
  std::vector<MetricsField> measures;
  std::vector<std::string> warnings;
  /// What is wrong with its files. The rest is then of the last good version, if there was one.
  std::string error;
};

}  // namespace tailrace
