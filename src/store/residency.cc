#include "store/residency.h"

#include <algorithm>

namespace tailrace::store {
namespace {

/// Roughly an entry, its two list nodes, and its value's own object and control block.
constexpr size_t entry_overhead = 448;

}  // namespace

// Entries are destroyed outside the lock, since freeing a value can take long or free an owner.

Residency::Owner::~Owner() {
  std::list<Entry> dropped;
  const std::scoped_lock lock(residency_->mutex_);
  for (const auto entry : entries_) {
    residency_->charge_.subtract(entry->bytes);
    dropped.splice(dropped.end(), residency_->entries_, entry);
  }
}

void Residency::Owner::note_reader(Slot slot, const std::shared_ptr<const Chunk>& chunk) const {
  const std::scoped_lock lock(residency_->mutex_);
  Entry* entry = entry_in(*this, slot);
  const auto is_same = [&](const auto& other) {
    return !other.owner_before(chunk) && !chunk.owner_before(other);
  };
  if (entry && std::ranges::none_of(entry->readers, is_same)) entry->readers.push_back(chunk);
}

Residency::Entry* Residency::entry_in(const Owner& owner, Slot slot) {
  for (const auto entry : owner.entries_) {
    if (entry->kind == slot.kind && entry->name == slot.name) return &*entry;
  }
  return nullptr;
}

std::shared_ptr<const void> Residency::find(const Owner& owner, Slot slot) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_in(owner, slot);
  if (entry == nullptr) return nullptr;
  entry->was_used = true;
  return entry->value;
}

void Residency::admit(const Owner& owner, Slot slot, std::shared_ptr<const void> value,
                      size_t bytes) {
  {
    const std::scoped_lock lock(mutex_);
    if (entry_in(owner, slot)) return;
    entries_.push_back({&owner, slot.kind, false, std::string(slot.name), std::move(value),
                        bytes + entry_overhead});
    owner.entries_.push_front(std::prev(entries_.end()));
    charge_.add(entries_.back().bytes);
  }
  trim();
  const std::scoped_lock lock(mutex_);
  if (listener_) listener_();
}

void Residency::trim() {
  std::list<Entry> dropped;
  const std::scoped_lock lock(mutex_);
  for (const size_t room = budget_.room_for_loaded(); charge_.bytes() > room;) {
    const auto oldest = entries_.begin();
    if (std::exchange(oldest->was_used, false)) {
      entries_.splice(entries_.end(), entries_, oldest);
      continue;
    }
    oldest->owner->entries_.remove(oldest);
    charge_.subtract(oldest->bytes);
    if (listener_) std::ranges::move(oldest->readers, std::back_inserter(unloaded_));
    dropped.splice(dropped.end(), entries_, oldest);
  }
}

void Residency::set_listener(std::function<void()> listener) {
  const std::scoped_lock lock(mutex_);
  listener_ = std::move(listener);
}

std::vector<std::shared_ptr<const Chunk>> Residency::take_unloaded() {
  std::vector<std::shared_ptr<const Chunk>> chunks;
  const std::scoped_lock lock(mutex_);
  for (const auto& reader : std::exchange(unloaded_, {})) {
    if (auto chunk = reader.lock()) chunks.push_back(std::move(chunk));
  }
  return chunks;
}

}  // namespace tailrace::store
