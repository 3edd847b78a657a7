#include "cache/resolver.h"

#include <algorithm>
#include <set>

namespace tailrace::cache {
namespace {

/// Roughly what the keys, reads and index nodes of one entry take.
constexpr size_t entry_overhead = 1024;

/// Null for an event that is not about a chunk.
const store::Chunk* chunk_of(const store::Event& event) {
  if (const auto* added = std::get_if<store::ChunkAdded>(&event.change)) return added->chunk.get();
  const auto* deleted = std::get_if<store::ChunkDeleted>(&event.change);
  return deleted ? deleted->chunk.get() : nullptr;
}

/// Null for a clear, which may concern many topics.
const std::string* topic_of(const store::Event& event) {
  if (const store::Chunk* chunk = chunk_of(event)) return &chunk->topic();
  const auto* added = std::get_if<store::ChannelAdded>(&event.change);
  return added ? &added->channel->topic : nullptr;
}

bool is_changed_by(const std::vector<Read>& reads, const std::string& recording,
                   const store::Event& event) {
  return std::ranges::any_of(reads, [&](const Read& read) {
    return read.recording == recording && read.is_changed_by(event);
  });
}

}  // namespace

bool Read::is_changed_by(const store::Event& event) const {
  if (const auto* added = std::get_if<store::ClearAdded>(&event.change)) {
    const auto time = added->clear.times.find(timeline);
    return added->clear.covers(topic) && time != added->clear.times.end() &&
           times.contains(time->second);
  }
  if (*topic_of(event) != topic) return false;
  const store::Chunk* chunk = chunk_of(event);
  return chunk == nullptr || chunk->info().static_row || chunk->bounds(timeline).overlaps(times);
}

Resolver::Resolver(store::Hub& hub, size_t budget_bytes)
    : budget_bytes_(budget_bytes),
      subscription_(hub, [this](const store::EventBatch& batch) { on_events(batch); }) {}

Statistics Resolver::statistics() const {
  const std::scoped_lock lock(mutex_);
  Statistics statistics = statistics_;
  statistics.entries = entries_.size();
  statistics.bytes = entries_.bytes();
  return statistics;
}

std::optional<Resolver::Entry> Resolver::find(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const Entry* entry = entries_.find(key);
  ++(entry ? statistics_.hits : statistics_.misses);
  return entry ? std::optional(*entry) : std::nullopt;
}

void Resolver::on_events(const store::EventBatch& batch) {
  const std::scoped_lock lock(mutex_);
  for (auto& missed : missed_) missed.push_back(batch);

  std::set<Key> stale;
  const auto& topics = readers_[batch.recording.id];
  for (const store::Event& event : batch.events) {
    const std::string* topic = topic_of(event);
    const auto [first, last] =
        topic ? topics.equal_range(*topic) : std::pair(topics.begin(), topics.end());
    for (auto readers = first; readers != last; ++readers) {
      for (const auto& [key, reads] : readers->second) {
        if (is_changed_by(reads, batch.recording.id, event)) stale.insert(key);
      }
    }
  }
  for (const Key& key : stale) evict(key);
  statistics_.evicted_by_change += stale.size();
}

void Resolver::evict(const Key& key) {
  const Entry entry = entries_.take(key);
  for (const Read& read : entry.reads) {
    auto& topics = readers_[read.recording];
    topics[read.topic].erase(key);
    if (topics[read.topic].empty()) topics.erase(read.topic);
  }
}

Resolver::Computation::Computation(Resolver& resolver) : resolver_(resolver) {
  const std::scoped_lock lock(resolver_.mutex_);
  missed_ = resolver_.missed_.emplace(resolver_.missed_.end());
}

Resolver::Computation::~Computation() {
  const std::scoped_lock lock(resolver_.mutex_);
  resolver_.missed_.erase(missed_);
}

void Resolver::Computation::finish(Key key, Entry entry, size_t bytes) {
  const std::scoped_lock lock(resolver_.mutex_);
  for (const store::EventBatch& batch : *missed_) {
    for (const store::Event& event : batch.events) {
      if (is_changed_by(entry.reads, batch.recording.id, event)) return;
    }
  }
  auto& entries = resolver_.entries_;
  if (entries.find(key)) return;
  for (const Read& read : entry.reads) {
    resolver_.readers_[read.recording][read.topic][key].push_back(read);
  }
  entries.insert(std::move(key), std::move(entry), bytes + entry_overhead);
  while (entries.bytes() > resolver_.budget_bytes_) {
    resolver_.evict(Key(entries.least_recent()));
    ++resolver_.statistics_.evicted_for_space;
  }
}

store::Selection Scope::select(const store::Store& store, std::string_view topic,
                               std::string_view timeline, TimeRange times) {
  record({store.id(), std::string(topic), std::string(timeline), times});
  return store.select(topic, timeline, times);
}

Result<store::RangeExtras> Scope::range(const store::Store& store, const store::RangeQuery& query,
                                        const std::function<void(const store::Slice&)>& visit) {
  record({store.id(), std::string(query.topic), std::string(query.timeline), query.times});
  return store::range(store, query, visit);
}

void Scope::record(Read read) {
  const bool covered = std::ranges::any_of(reads_, [&](const Read& other) {
    return other.recording == read.recording && other.topic == read.topic &&
           other.timeline == read.timeline && other.times.contains(read.times);
  });
  if (!covered) reads_.push_back(std::move(read));
}

}  // namespace tailrace::cache
