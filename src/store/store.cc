#include "store/store.h"

#include "store/handles.h"

namespace tailrace::store {

EventBatch replay(const StorePtr& store, const Snapshot& snapshot) {
  EventBatch batch{detail::Handles::wrap(store), snapshot.info};
  const auto emit = [&](Event event) {
    event.number = snapshot.next_event - 1;
    event.reason = Reason::replayed;
    batch.events.push_back(std::move(event));
  };
  emit({.kind = EventKind::recording_added});
  for (const auto& [name, topic] : snapshot.topics) {
    for (const ChannelPtr& channel : topic->channels) {
      emit({.kind = EventKind::channel_added, .channel = channel});
    }
    for (const auto& chunks : {topic->statics.chunks(), topic->chunks()}) {
      for (const ChunkPtr& chunk : chunks) {
        emit({.kind = EventKind::chunk_added, .chunk = detail::Handles::wrap(chunk)});
      }
    }
  }
  for (const ClearPtr& clear : snapshot.clears->all()) {
    emit({.kind = EventKind::clear_added, .clear = clear});
  }
  return batch;
}

}  // namespace tailrace::store
