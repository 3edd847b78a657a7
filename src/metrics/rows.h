#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tailrace::metrics {

/// The types that all engines' columns are brought to, so that their answers compare equal.
enum class Type : uint8_t {
  boolean,
  integer,  ///< Also a wider or exact number, if all the column's values are whole and fit int64_t.
  real,     ///< Any other number. A 32-bit float is the double that its shortest spelling reads as.
  text,
  // These three are int64_t nanoseconds since the epoch.
  timestamp,  ///< With no zone, and taken to be in UTC.
  zoned_timestamp,
  date,
  other,  ///< As the engine spells it in text.
};

inline bool is_number(Type type) { return type == Type::integer || type == Type::real; }
inline bool is_time(Type type) {
  return type == Type::timestamp || type == Type::zoned_timestamp || type == Type::date;
}

/// One value, of which std::monostate is null.
using Datum = std::variant<std::monostate, bool, int64_t, double, std::string>;
using Row = std::vector<Datum>;

inline bool is_null(const Datum& datum) { return datum.index() == 0; }

struct Heading {
  std::string name;
  Type type = Type::other;
};

/// What a statement gave. It has its headings even with no row.
struct Rows {
  std::vector<Heading> headings;
  std::vector<Row> rows;

  /// For an integer column, once one of its values does not fit.
  void make_real(size_t column);
  size_t bytes() const;
};

}  // namespace tailrace::metrics
