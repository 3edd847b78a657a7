#include "store/time_order.h"

#include <algorithm>

#include "base/errors.h"

namespace tailrace::store {

Result<TimeOrder> TimeOrder::of(const Rows& rows, std::string_view timeline) {
  TR_ASSIGN(const auto times, rows.times(timeline));
  const std::span<const Row> all = rows.rows();
  std::vector<std::pair<Time, const Row*>> on;
  on.reserve(all.size());
  for (size_t row = 0; row < all.size(); ++row) {
    if (const auto& time = times[row]) on.emplace_back(*time, &all[row]);
  }
  const auto rank = [](const auto& entry) { return Rank{entry.first, entry.second->id}; };
  if (!std::ranges::is_sorted(on, {}, rank)) std::ranges::sort(on, {}, rank);

  TimeOrder order;
  order.chunk_rows_ = all.size();
  order.times_.reserve(on.size());
  for (const auto& [time, row] : on) order.times_.push_back(time);
  const auto pack = [&](const auto& value_of) {
    return PackedInts::of(on.size(), [&](size_t i) { return value_of(*on[i].second); });
  };
  order.rows_ = pack([&](const Row& row) { return &row - all.data(); });
  order.orders_ = PackedInts::of(on.size(), [&](size_t i) {
    return static_cast<uint64_t>(on[i].second->id.order) - on[i].first;
  });
  order.origins_ = pack([](const Row& row) { return row.id.origin; });
  order.positions_ = pack([](const Row& row) { return row.id.position; });
  order.written_ = pack([&](const Row& row) { return order.field_sets_.add(row.written); });
  return order;
}

TimeOrder::Places TimeOrder::within(TimeRange range) const {
  if (range.empty()) return {};
  return {static_cast<size_t>(std::ranges::lower_bound(times_, range.min) - times_.begin()),
          count_until(range.max)};
}

size_t TimeOrder::count_until(Time time) const {
  return std::ranges::upper_bound(times_, time) - times_.begin();
}

size_t TimeOrder::bytes() const {
  return times_.capacity() * sizeof(Time) + rows_.bytes() + orders_.bytes() + origins_.bytes() +
         positions_.bytes() + written_.bytes() + field_sets_.bytes();
}

}  // namespace tailrace::store
