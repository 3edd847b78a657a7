#pragma once

#include <cstdint>
#include <forward_list>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/errors.h"
#include "store/budget.h"

namespace tailrace::store {

class Chunk;

/// Whether what is loaded stays in memory afterwards. A single pass over much data says no, and so
/// does not push out what interactive queries use.
enum class Keep : bool { no, yes };

/// Holds what can be read or decoded again, as far as the budget has room: unpacked blocks, decoded
/// columns and time orders. Dropping them changes no answer. Thread-safe.
class Residency {
  struct Entry;

 public:
  explicit Residency(size_t limit_bytes) : budget_(limit_bytes) {}

  Budget& budget() { return budget_; }
  size_t bytes() const { return budget_.used(Use::loaded); }

  /// Drops entries until they fit, those first that were not used of late.
  void trim();

  /// Calls `listener` whenever an entry is added, which must be quick and call nothing here. While
  /// there is one, take_unloaded() has something to tell.
  void set_listener(std::function<void()> listener);
  /// The chunks whose rows were dropped since the last call.
  std::vector<std::shared_ptr<const Chunk>> take_unloaded();

  /// What an entry is to its owner: a kind, which also decides its type, and a name.
  struct Slot {
    enum Kind : uint8_t { rows, order, column, derived } kind;
    std::string_view name;
  };

  /// The entries of one object, which leave memory with it.
  class Owner {
   public:
    explicit Owner(std::shared_ptr<Residency> residency) : residency_(std::move(residency)) {}
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner();

    const std::shared_ptr<Residency>& residency() const { return residency_; }
    bool has(Slot slot) const { return residency_->find(*this, slot) != nullptr; }

    /// The entry in `slot`, or else the Result<T> of `make`. T has a bytes() member.
    template <typename T>
    Result<std::shared_ptr<const T>> get(Slot slot, Keep keep, const auto& make) const {
      if (auto found = residency_->find(*this, slot)) {
        return std::static_pointer_cast<const T>(std::move(found));
      }
      TR_ASSIGN(T made, make());
      auto shared = std::make_shared<const T>(std::move(made));
      if (keep == Keep::yes) residency_->admit(*this, slot, shared, shared->bytes());
      return shared;
    }

    /// Says that the chunk is unloaded when the entry in `slot` is dropped.
    void note_reader(Slot slot, const std::shared_ptr<const Chunk>& chunk) const;

   private:
    friend class Residency;

    std::shared_ptr<Residency> residency_;
    /// Here, so that finding one takes no search among all. The residency's lock guards it.
    mutable std::forward_list<std::list<Entry>::iterator> entries_;
  };

 private:
  struct Entry {
    const Owner* owner;
    Slot::Kind kind;
    bool was_used;
    std::string name;
    std::shared_ptr<const void> value;
    size_t bytes;
    std::vector<std::weak_ptr<const Chunk>> readers;
  };

  static Entry* entry_in(const Owner& owner, Slot slot);
  std::shared_ptr<const void> find(const Owner& owner, Slot slot);
  void admit(const Owner& owner, Slot slot, std::shared_ptr<const void> value, size_t bytes);

  Budget budget_;
  std::mutex mutex_;
  Budget::Charge charge_{budget_, Use::loaded};
  std::list<Entry> entries_;  ///< The next to be dropped first, unless it was used.
  std::function<void()> listener_;
  std::vector<std::weak_ptr<const Chunk>> unloaded_;
};

}  // namespace tailrace::store
