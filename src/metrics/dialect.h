#pragma once

#include <string>
#include <string_view>

#include "metrics/rows.h"
#include "tailrace/time_range.h"

namespace tailrace::metrics {

/// What engines spell differently. All else that is generated is SQL that they share: subqueries
/// with aliases, GROUP BY 1, COALESCE, %, date_trunc('month', …), NULLS LAST, OFFSET n LIMIT n.
///
/// Periods of time are floored with integers, from epoch_nanos() and wall_clock(), so that all
/// engines agree on weeks, on times before 1970, and on the hours at which clocks change.
///
/// An argument called `sql` is an expression that can stand beside any operator, and so must each
/// result be. Any other text is a user's: valid UTF-8 with no null byte, and never SQL.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// By default in double quotes.
  virtual std::string quote_name(std::string_view name) const;
  /// By default in single quotes, where a backslash is a character like any other.
  virtual std::string quote_text(std::string_view text) const;
  /// For `column >= literal` and `column < literal`, where the column's type is_time(). An engine
  /// that keeps fewer digits must round up. A date is compared as its midnight in UTC.
  virtual std::string time_literal(Time time, Type column) const = 0;

  /// A 64-bit integer, exactly, of a value whose type is_time().
  virtual std::string epoch_nanos(std::string_view sql, Type type) const = 0;
  /// The Type::timestamp that clocks in an IANA zone show at some whole seconds since the epoch.
  virtual std::string wall_clock(std::string_view sql, std::string_view zone) const = 0;

  /// Whether text matches, ignoring case. In the pattern, % and _ are wildcards and \ escapes.
  /// By default with lower() and LIKE.
  virtual std::string ilike(std::string_view sql, std::string_view pattern) const;
  /// Text that sorts and compares by its bytes, whatever the locale. By default it already does.
  virtual std::string in_byte_order(std::string_view sql) const;
  /// A value of Type::other as text. By default a cast to VARCHAR.
  virtual std::string as_text(std::string_view sql) const;

  /// A real must be finite.
  std::string literal(const Datum& value) const;
};

/// Such as "2024-05-15 08:30:00.25", in UTC, for a time_literal().
std::string spell_timestamp(Time time);

/// For an engine whose timestamps have microseconds.
Time round_up_to_micros(Time time);

/// For recordings and local files.
const Dialect& duckdb_dialect();

}  // namespace tailrace::metrics
