#include "store/residency.h"

#include <atomic>

namespace tailrace::store {
namespace {

/// Roughly the key, the map and list nodes and the control block of an entry.
constexpr size_t entry_overhead = 256;

uint64_t next_owner_id() {
  static std::atomic<uint64_t> id = 0;
  return ++id;
}

}  // namespace

Residency::Owner::Owner(std::shared_ptr<Residency> residency)
    : residency_(std::move(residency)), id_(next_owner_id()) {}

Residency::Owner::~Owner() { residency_->release(id_); }

size_t Residency::bytes() const {
  const std::scoped_lock lock(mutex_);
  return entries_.bytes();
}

Residency::Value Residency::find(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const Value* value = entries_.find(key);
  return value ? *value : nullptr;
}

void Residency::admit(Key key, Value value, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  entries_.insert(std::move(key), std::move(value), bytes + entry_overhead);
  while (entries_.bytes() > budget_bytes_) entries_.take(entries_.least_recent());
}

void Residency::release(uint64_t owner) {
  const std::scoped_lock lock(mutex_);
  const Key first{owner, ""};
  for (const Key* key = entries_.lower_bound(first); key && key->first == owner;
       key = entries_.lower_bound(first)) {
    entries_.take(*key);
  }
}

}  // namespace tailrace::store
