#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "cache/resolver.h"
#include "store/upkeep.h"

namespace tailrace::engine {

/// Holds an engine to its memory limit. Thread-safe.
class MemoryKeeper {
 public:
  /// Before the stores have any data. With `whole_process`, all else in the process counts too.
  /// That is measured, since no count could tell.
  MemoryKeeper(store::StoreSet& stores, cache::Resolver& resolver,
               std::shared_ptr<store::Residency> residency, bool whole_process);
  MemoryKeeper(const MemoryKeeper&) = delete;
  MemoryKeeper& operator=(const MemoryKeeper&) = delete;
  ~MemoryKeeper();

  /// Compacts, collects and trims. Call it after adding data, on the same thread.
  Status make_room();
  void let_collect_files() { upkeep_.let_collect_files(); }
  void report(Statistics& statistics) const { upkeep_.report(statistics); }

  /// One SQL query's memory, which the caches give up for as long as it lives.
  class SqlTurn {
   public:
    /// Waits for the query before it, unless `stop` comes first. With `data_may_grow`, it takes
    /// only what can never be needed for data.
    SqlTurn(MemoryKeeper& keeper, bool data_may_grow, const std::stop_token& stop);
    SqlTurn(const SqlTurn&) = delete;
    SqlTurn& operator=(const SqlTurn&) = delete;
    ~SqlTurn();

    size_t bytes() const { return charge_.bytes(); }
    /// Follows the caller's, and also fires if the query keeps too many collected rows in memory.
    std::stop_token stop() const { return stop_.get_token(); }

   private:
    friend class MemoryKeeper;

    MemoryKeeper& keeper_;
    store::Budget::Charge charge_;
    size_t pinned_at_start_ = 0;
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> forward_;
  };

 private:
  void wake();
  void serve(const std::stop_token& stop);
  void announce_unloaded();
  /// Returns whether there is less room than before.
  bool measure_process();
  void trim_caches();
  /// Of the chunks that have left the stores, and that someone still holds.
  size_t pinned_bytes() const;

  store::StoreSet& stores_;
  cache::Resolver& resolver_;
  const std::shared_ptr<store::Residency> residency_;
  store::Budget& budget_;
  const bool whole_process_;
  store::Upkeep upkeep_;
  store::Budget::Charge other_{budget_, store::Use::other};

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_work_ = false;
  SqlTurn* sql_ = nullptr;
  std::jthread thread_;  ///< Last, so that it ends before what it uses.
};

}  // namespace tailrace::engine
