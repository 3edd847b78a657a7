#include "metrics/spine.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "metrics/connector.h"

namespace tailrace::metrics {
namespace {

constexpr size_t max_grains = 100'000;

/// As SQL groups: NaN equals itself.
struct KeyOrder {
  static bool is_less(const Datum& a, const Datum& b) {
    const auto* x = std::get_if<double>(&a);
    const auto* y = std::get_if<double>(&b);
    return x && y ? !std::isnan(*x) && (std::isnan(*y) || *x < *y) : a < b;
  }
  bool operator()(const Row& a, const Row& b) const {
    return std::ranges::lexicographical_compare(a, b, is_less);
  }
};

struct Pair {
  const Row* current = nullptr;
  const Row* previous = nullptr;
};
using Joined = std::map<Row, Pair, KeyOrder>;

Datum as_type(const Datum& value, Type type) {
  const auto* integer = std::get_if<int64_t>(&value);
  return integer && type == Type::real ? Datum(static_cast<double>(*integer)) : value;
}

Datum difference(const Datum& now, const Datum& before) {
  if (is_null(now) || is_null(before)) return {};
  if (const auto* integer = std::get_if<int64_t>(&now))
    return saturating_subtract(*integer, std::get<int64_t>(before));
  return std::get<double>(now) - std::get<double>(before);
}

Datum ratio(const Datum& delta, const Datum& before) {
  if (is_null(delta)) return {};
  const double divisor = std::get<double>(as_type(before, Type::real));
  return divisor == 0 ? Datum() : std::get<double>(as_type(delta, Type::real)) / divisor;
}

class Spine {
 public:
  Spine(const Plan& plan, const Rows& current, const std::optional<Rows>& previous)
      : plan_(plan), keys_(plan.aggregation.keys.size()), headings_(current.headings) {
    // A wide number is an integer only where all its values are.
    for (size_t i = 0; i < headings_.size(); ++i) {
      const bool fills_real =
          i >= keys_ && std::holds_alternative<double>(plan.fill_values[i - keys_]);
      if (fills_real || (previous && previous->headings[i].type == Type::real))
        headings_[i].type = Type::real;
    }
    for (const Row& row : current.rows) joined_[key_of(row)].current = &row;
  }

  Status add_previous(const Rows& previous) {
    TR_ASSIGN(const auto own, grains_of(plan_.aggregation.range));
    TR_ASSIGN(const auto other, grains_of(plan_.comparison));
    for (const Row& row : previous.rows) {
      Row key = key_of(row);
      if (plan_.grain) {
        const size_t nth =
            std::ranges::lower_bound(other, std::get<int64_t>(key[0])) - other.begin();
        if (nth >= own.size()) continue;
        key[0] = own[nth];
      }
      joined_[std::move(key)].previous = &row;
    }
    return {};
  }

  Status fill() {
    TimeRange seen;
    std::set<Row, KeyOrder> series;
    if (keys_ == 1) series.insert({Datum()});
    for (const auto& [key, pair] : joined_) {
      seen.include(std::get<int64_t>(key[0]));
      Row timeless = key;
      timeless[0] = {};
      series.insert(std::move(timeless));
    }
    TimeRange range = plan_.aggregation.range.value_or(TimeRange::all());
    if (range.min == min_time) range.min = seen.min;
    if (range.max == max_time) range.max = seen.max;
    TR_ASSIGN(const auto starts, grains_of(range));
    if (starts.size() * series.size() > max_rows) return too_many_rows();
    for (Row key : series) {
      for (const Time start : starts) {
        key[0] = start;
        joined_.try_emplace(key);
      }
    }
    return {};
  }

  Rows finish() const {
    Rows out{{headings_.begin(), headings_.begin() + keys_}};
    for (const Heading& measure : std::span(headings_).subspan(keys_)) {
      out.headings.push_back(measure);
      for (size_t i = 0; i < added_columns(measure); ++i) {
        out.headings.push_back(
            {concat(measure.name, comparison_suffixes.at(i)), i == 2 ? Type::real : measure.type});
      }
    }
    for (const auto& [key, pair] : joined_) {
      Row& row = out.rows.emplace_back(key);
      for (size_t column = keys_; column < headings_.size(); ++column)
        add_measure(column, pair, row);
    }
    return out;
  }

 private:
  Row key_of(const Row& row) const {
    Row key;
    for (size_t i = 0; i < keys_; ++i) key.push_back(as_type(row[i], headings_[i].type));
    return key;
  }

  Result<std::vector<Time>> grains_of(std::optional<TimeRange> range) const {
    if (!plan_.grain || !range) return std::vector<Time>();
    return plan_.calendar.grains(*range, *plan_.grain, max_grains);
  }

  size_t added_columns(const Heading& measure) const {
    if (!plan_.comparison) return 0;
    return is_number(measure.type) ? comparison_suffixes.size() : 1;
  }

  void add_measure(size_t column, const Pair& pair, Row& row) const {
    const auto value_in = [&](const Row* source) {
      return as_type(source ? (*source)[column] : plan_.fill_values[column - keys_],
                     headings_[column].type);
    };
    const Datum now = value_in(pair.current);
    const Datum before = value_in(pair.previous);
    const size_t added = added_columns(headings_[column]);
    row.push_back(now);
    if (added > 0) row.push_back(before);
    if (added <= 1) return;
    const Datum delta = difference(now, before);
    row.push_back(delta);
    row.push_back(ratio(delta, before));
  }

  const Plan& plan_;
  const size_t keys_;
  std::vector<Heading> headings_;
  Joined joined_;
};

}  // namespace

void place_grains(const Plan& plan, Rows& rows) {
  if (!plan.grain) return;
  rows.headings[0].type = Type::timestamp;
  if (!plan.grain->follows_wall_clock()) return;
  for (Row& row : rows.rows) row[0] = plan.calendar.from_wall(std::get<int64_t>(row[0]));
}

Result<Rows> compare_and_fill(const Plan& plan, const Rows& current,
                              const std::optional<Rows>& previous) {
  Spine spine(plan, current, previous);
  if (previous) TR_TRY(spine.add_previous(*previous));
  if (plan.fills) TR_TRY(spine.fill());
  return spine.finish();
}

}  // namespace tailrace::metrics
