#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/calendar.h"
#include "metrics/rows.h"
#include "metrics/yaml_map.h"
#include "tailrace/metrics.h"

namespace tailrace::metrics {

/// The connector of a view that names none.
inline constexpr std::string_view recordings_connector = "recordings";

struct Dimension : MetricsField {
  Placed column;  ///< One of these two is empty.
  Placed expression;
};

struct Measure : MetricsField {
  Placed expression;
  std::vector<size_t> required;  ///< The measures that a derived one is computed from.
  int depth = 0;                 ///< 0 for an aggregate of rows; else more than any that it needs.
  Datum treat_nulls_as;
};

/// As the file gives them, with no default filled in.
struct CacheSettings {
  std::optional<bool> enabled;
  Placed key_sql;
  std::optional<Time> key_ttl;
  Place place;
};

/// What a view's file says.
struct View {
  std::string display_name;
  std::string description;
  Placed connector;
  Placed table;  ///< One of these two is empty.
  Placed model;
  std::string model_sql;  ///< Whoever finds the model's file fills it in.
  Placed timeseries;
  Placed watermark;
  Placed smallest_time_grain;
  int first_day_of_week = 1;
  std::vector<Dimension> dimensions;
  std::vector<Measure> measures;
  CacheSettings cache;
};

/// Checks all that needs no data.
Result<View> parse_view(const YamlMap& file);

/// A SELECT from a file, fit to stand in parentheses: with no semicolon at its end.
std::string without_terminator(std::string_view sql);

}  // namespace tailrace::metrics
