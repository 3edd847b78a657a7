#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "base/errors.h"
#include "base/lru.h"

namespace tailrace::store {

/// Whether what is loaded stays in memory afterwards. A single pass over much data says no, and so
/// does not push out what interactive queries use.
enum class Keep : bool { no, yes };

/// The memory budget for all that can be read again from a file: unpacked blocks, decoded columns
/// and time orders. Dropping them changes no answer. Thread-safe.
class Residency {
 public:
  explicit Residency(size_t budget_bytes) : budget_bytes_(budget_bytes) {}

  size_t bytes() const;

  /// The entries of one object, which leave memory with it.
  class Owner {
   public:
    explicit Owner(std::shared_ptr<Residency> residency);
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner();

    /// Unique in the process, and greater than any before.
    uint64_t id() const { return id_; }

    /// The entry called `name`, or else the Result<T> of `make`. T has a bytes() member.
    template <typename T>
    Result<std::shared_ptr<const T>> get(std::string name, Keep keep, const auto& make) const {
      if (auto found = residency_->find({id_, name}))
        return std::static_pointer_cast<const T>(found);
      TR_ASSIGN(T made, make());
      auto shared = std::make_shared<const T>(std::move(made));
      if (keep == Keep::yes) residency_->admit({id_, std::move(name)}, shared, shared->bytes());
      return shared;
    }

   private:
    std::shared_ptr<Residency> residency_;
    uint64_t id_;
  };

 private:
  using Key = std::pair<uint64_t, std::string>;
  using Value = std::shared_ptr<const void>;

  Value find(const Key& key);
  void admit(Key key, Value value, size_t bytes);
  void release(uint64_t owner);

  const size_t budget_bytes_;
  mutable std::mutex mutex_;
  Lru<Key, Value> entries_;
};

}  // namespace tailrace::store
