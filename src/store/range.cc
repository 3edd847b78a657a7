#include "store/range.h"

#include <arrow/array/data.h>

#include <algorithm>

namespace tailrace::store {

Result<RangeExtras> range(const Store& store, const RangeQuery& query,
                          const std::function<void(const Slice&)>& visit) {
  Selection selection = store.select(query.topic, query.timeline, query.times);
  RangeExtras extras{.clears = std::move(selection.clears)};
  if (const Chunk* owner = selection.statics.owner(query.field)) {
    TR_ASSIGN(extras.static_value, owner->column(query.field));
    return extras;
  }
  for (const ChunkPtr& chunk : selection.chunks) {
    TR_ASSIGN(const auto order, chunk->order(query.timeline));
    const auto entries = order->within(query.times);
    if (entries.empty()) continue;
    TR_ASSIGN(const Column column, chunk->column(query.field));
    if (!column) continue;
    if (std::cmp_greater_equal(std::ranges::max(entries, {}, &TimeOrder::Entry::row).row,
                               column->length)) {
      return damaged("a file changed while it was open");
    }
    visit({entries, column});
  }
  return extras;
}

}  // namespace tailrace::store
