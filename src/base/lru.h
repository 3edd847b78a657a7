#pragma once

#include <cstddef>
#include <list>
#include <map>

namespace tailrace {

/// Values with sizes, ordered by key and by last use. Not thread-safe.
template <typename Key, typename Value>
class Lru {
 public:
  size_t bytes() const { return bytes_; }
  size_t size() const { return entries_.size(); }

  /// Null if absent. Counts as a use.
  const Value* find(const Key& key) {
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    by_use_.splice(by_use_.end(), by_use_, found->second.use);
    return &found->second.value;
  }

  /// Does nothing if the key is there already.
  void insert(Key key, Value value, size_t bytes) {
    const auto [entry, added] = entries_.emplace(std::move(key), Entry{std::move(value), bytes});
    if (!added) return;
    entry->second.use = by_use_.insert(by_use_.end(), &entry->first);
    bytes_ += bytes;
  }

  /// The key must be there.
  Value take(const Key& key) {
    auto node = entries_.extract(key);
    by_use_.erase(node.mapped().use);
    bytes_ -= node.mapped().bytes;
    return std::move(node.mapped().value);
  }

  /// There must be an entry.
  const Key& least_recent() const { return *by_use_.front(); }

 private:
  struct Entry {
    Value value;
    size_t bytes;
    std::list<const Key*>::iterator use;
  };

  std::map<Key, Entry> entries_;
  std::list<const Key*> by_use_;
  size_t bytes_ = 0;
};

}  // namespace tailrace
