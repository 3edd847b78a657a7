#include "store/chunk.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include <algorithm>

namespace tailrace::store {
namespace {

struct ResidentColumn {
  Column column;

  size_t bytes() const { return column ? arrow::util::TotalBufferSize(*column) : 0; }
};

}  // namespace

std::optional<int> find_field(const Fields& fields, std::string_view name) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i]->name() == name) return static_cast<int>(i);
  }
  return std::nullopt;
}

std::span<const TimeOrder::Entry> TimeOrder::within(TimeRange range) const {
  if (range.empty()) return {};
  return {std::ranges::lower_bound(entries, range.min, {}, &Entry::time),
          std::ranges::upper_bound(entries, range.max, {}, &Entry::time)};
}

TimeRange Chunk::bounds(std::string_view timeline) const {
  if (info_.static_row) return {};
  const auto known = std::ranges::find(info_.timelines, timeline, &TimelineBounds::name);
  if (known != info_.timelines.end()) return known->range;
  return is_built_in_timeline(timeline) ? TimeRange::all() : TimeRange();
}

Result<std::shared_ptr<const TimeOrder>> Chunk::order(std::string_view timeline) const {
  return resident_.get<TimeOrder>(
      concat("order ", timeline), Keep::yes, [&]() -> Result<TimeOrder> {
        TR_ASSIGN(const auto loaded, load(Keep::yes));
        TR_ASSIGN(const auto times, loaded->times(timeline));
        TimeOrder order;
        order.entries.reserve(times.size());
        for (size_t row = 0; row < times.size(); ++row) {
          if (const auto& time = times[row]) order.entries.push_back({*time, row});
        }
        const auto rank = [rows = loaded->rows()](const TimeOrder::Entry& entry) {
          return Rank{entry.time, rows[entry.row].id};
        };
        if (!std::ranges::is_sorted(order.entries, {}, rank))
          std::ranges::sort(order.entries, {}, rank);
        return order;
      });
}

Result<Column> Chunk::column(std::string_view field) const {
  const auto decode = [&]() -> Result<ResidentColumn> {
    TR_ASSIGN(const auto loaded, load(Keep::yes));
    const std::optional<int> index = find_field(loaded->fields(), field);
    if (!index) return ResidentColumn();
    TR_ASSIGN(const Decoded decoded, loaded->decode({&*index, 1}));
    return ResidentColumn{decoded.columns.front()};
  };
  TR_ASSIGN(const auto resident,
            resident_.get<ResidentColumn>(concat("column ", field), Keep::yes, decode));
  return resident->column;
}

}  // namespace tailrace::store
