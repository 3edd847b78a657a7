#include "tailrace/events.h"

#include <array>

#include "store/answers.h"
#include "store/store.h"

namespace tailrace {
namespace {

store::SnapshotPtr snapshot_of(const store::StorePtr& store) {
  return store ? store->snapshot() : std::make_shared<const store::Snapshot>();
}

}  // namespace

uint64_t Chunk::id() const { return chunk_->id(); }
const std::string& Chunk::topic() const { return chunk_->topic(); }
uint64_t Chunk::row_count() const { return chunk_->info().row_count; }
size_t Chunk::bytes() const { return chunk_->bytes(); }
bool Chunk::is_static() const { return chunk_->is_static(); }
bool Chunk::is_live() const { return chunk_->is_live(); }
const std::vector<TimelineBounds>& Chunk::timelines() const { return chunk_->info().timelines; }

Result<Table> Chunk::read(const std::vector<std::string>& fields) const {
  return store::read_chunk(*chunk_, fields);
}

uint64_t Store::id() const { return store_ ? store_->id() : 0; }
RecordingInfo Store::recording() const { return snapshot_of(store_)->info; }
std::vector<std::string> Store::topics() const { return snapshot_of(store_)->topic_names(); }

Result<std::optional<LatestRow>> Store::latest_at(std::string_view topic,
                                                  const AtOptions& options) const {
  return store::answer_latest(*snapshot_of(store_), topic, options);
}

Result<std::vector<KeyedValue>> Store::state_at(std::string_view topic,
                                                const AtOptions& options) const {
  return store::answer_state(*snapshot_of(store_), topic, options);
}

Result<Table> Store::range(std::string_view topic, const RangeOptions& options) const {
  return store::answer_range(*snapshot_of(store_), topic, options);
}

EventBatch Store::replay() const {
  return store_ ? store::replay(store_, *store_->snapshot()) : EventBatch();
}

std::string_view Event::topic() const {
  if (chunk) return chunk.topic();
  if (channel) return channel->topic;
  return clear ? std::string_view(clear->topic) : std::string_view();
}

std::string_view name_of(EventKind kind) {
  constexpr std::array names = {"recording_added",
                                "recording_changed",
                                "recording_removed",
                                "channel_added",
                                "channel_removed",
                                "chunk_added",
                                "chunk_removed",
                                "chunk_unloaded",
                                "clear_added",
                                "clear_removed",
                                "reset"};
  return names.at(static_cast<size_t>(kind));
}

std::string_view name_of(Reason reason) {
  constexpr std::array names = {"logged",  "replayed", "overwritten", "hidden",  "collected",
                                "dropped", "closed",   "compacted",   "unloaded"};
  return names.at(static_cast<size_t>(reason));
}

}  // namespace tailrace
