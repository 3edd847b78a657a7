#pragma once

#include <compare>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/lru.h"
#include "store/hub.h"
#include "store/range.h"

namespace tailrace::cache {

/// Names one call of one function.
struct Key {
  std::string_view function;  ///< A literal. It also decides the answer's type.
  std::string arguments;

  auto operator<=>(const Key&) const = default;
};

/// The part of a store that a function looked at.
struct Read {
  std::string recording;
  std::string topic;
  std::string timeline;
  TimeRange times;

  bool is_changed_by(const store::Event& event) const;
};

struct Statistics {
  uint64_t hits = 0;
  uint64_t misses = 0;
  uint64_t evicted_by_change = 0;
  uint64_t evicted_for_space = 0;
  size_t entries = 0;
  size_t bytes = 0;
};

class Scope;

/// The one cache of answers. It remembers what each function read, and drops an answer as soon as
/// an event may have changed it. Errors are not kept. Thread-safe.
class Resolver {
 public:
  Resolver(store::Hub& hub, size_t budget_bytes);

  /// The answer for `key`, which `compute` gives as a Result<T> when called with a Scope. It must
  /// read stores only through that scope. T has a bytes() member.
  template <typename T>
  Result<std::shared_ptr<const T>> resolve(Key key, const auto& compute);

  Statistics statistics() const;

 private:
  friend class Scope;

  struct Entry {
    std::shared_ptr<const void> value;
    std::vector<Read> reads;
  };
  /// Collects the changes that land while an answer is computed.
  class Computation {
   public:
    explicit Computation(Resolver& resolver);
    Computation(const Computation&) = delete;
    Computation& operator=(const Computation&) = delete;
    ~Computation();

    /// Keeps the answer, unless one of those changes may have made it stale.
    void finish(Key key, Entry entry, size_t bytes);

   private:
    Resolver& resolver_;
    std::list<std::vector<store::EventBatch>>::iterator missed_;
  };

  std::optional<Entry> find(const Key& key);
  void on_events(const store::EventBatch& batch);
  void evict(const Key& key);

  const size_t budget_bytes_;
  mutable std::mutex mutex_;
  Lru<Key, Entry> entries_;
  /// Who read what, by recording and topic, so that an event visits only its own topic's entries.
  std::map<std::string, std::map<std::string, std::map<Key, std::vector<Read>>>> readers_;
  std::list<std::vector<store::EventBatch>> missed_;  ///< For each running computation.
  Statistics statistics_;
  store::Hub::Subscription subscription_;
};

/// A function's way to the stores and to other functions, which records what it reads.
class Scope {
 public:
  explicit Scope(Resolver& resolver) : resolver_(resolver) {}

  store::Selection select(const store::Store& store, std::string_view topic,
                          std::string_view timeline, TimeRange times);
  Result<store::RangeExtras> range(const store::Store& store, const store::RangeQuery& query,
                                   const std::function<void(const store::Slice&)>& visit);

  /// As Resolver::resolve(). What that answer read counts as read here too.
  template <typename T>
  Result<std::shared_ptr<const T>> resolve(Key key, const auto& compute) {
    std::optional<Resolver::Entry> entry = resolver_.find(key);
    if (!entry) {
      Resolver::Computation computation(resolver_);
      Scope inner(resolver_);
      TR_ASSIGN(T value, compute(inner));
      const size_t bytes = value.bytes();
      entry = {std::make_shared<const T>(std::move(value)), std::move(inner.reads_)};
      computation.finish(std::move(key), *entry, bytes);
    }
    for (Read& read : entry->reads) record(std::move(read));
    return std::static_pointer_cast<const T>(entry->value);
  }

 private:
  void record(Read read);

  Resolver& resolver_;
  std::vector<Read> reads_;
};

template <typename T>
Result<std::shared_ptr<const T>> Resolver::resolve(Key key, const auto& compute) {
  return Scope(*this).resolve<T>(std::move(key), compute);
}

}  // namespace tailrace::cache
