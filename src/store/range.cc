#include "store/range.h"

#include <arrow/array/data.h>

#include <utility>

#include "store/learned_bounds.h"

namespace tailrace::store {

Result<RangeExtras> range(const Snapshot& snapshot, const RangeQuery& query,
                          const std::function<Status(const Slice&)>& visit) {
  const Topic& topic = snapshot.topic(query.topic);
  RangeExtras extras;
  if (const Chunk* owner = topic.statics.owner(query.field)) {
    extras.is_static = true;
    TR_ASSIGN(extras.static_value, owner->column(query.field));
    return extras;
  }
  for (const ChunkPtr& chunk : topic.on(query.timeline).chunks.overlapping(query.times)) {
    if (!chunk->may_write(query.field)) continue;
    if (!LearnedBounds::of(*chunk, query.timeline).overlaps(query.times)) continue;
    TR_ASSIGN(const auto order, chunk->order(query.timeline));
    const TimeOrder::Places places = order->within(query.times);
    if (places.empty()) continue;
    TR_ASSIGN(const Column column, chunk->column(query.field));
    if (!column) continue;
    if (std::cmp_not_equal(order->chunk_rows(), column->length)) return file_changed();
    TR_TRY(visit({*chunk, *order, places, column}));
  }
  extras.clears = snapshot.clears->within(query.topic, query.timeline, query.times);
  extras.collected = snapshot.collected(query.topic, query.timeline, query.times);
  return extras;
}

}  // namespace tailrace::store
