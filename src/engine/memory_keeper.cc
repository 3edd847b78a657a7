#include "engine/memory_keeper.h"

#include <malloc.h>

#include <algorithm>
#include <future>

#include "base/sleep.h"
#include "engine/memory_limit.h"

namespace tailrace::engine {
namespace {

using store::excess;
using store::Use;

constexpr std::chrono::milliseconds pause_between_rounds{10};
/// DuckDB fails on simple queries with less.
constexpr size_t least_sql_bytes = size_t{16} << 20;

}  // namespace

MemoryKeeper::MemoryKeeper(store::StoreSet& stores, cache::Resolver& resolver,
                           std::shared_ptr<store::Residency> residency, bool whole_process)
    : stores_(stores),
      resolver_(resolver),
      residency_(std::move(residency)),
      budget_(residency_->budget()),
      whole_process_(whole_process),
      upkeep_(stores, residency_) {
  if (whole_process_) other_.set(resident_memory());
  residency_->set_listener([this] { wake(); });
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

MemoryKeeper::~MemoryKeeper() { residency_->set_listener(nullptr); }

void MemoryKeeper::wake() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(has_work_, true)) changed_.notify_all();
}

void MemoryKeeper::serve(const std::stop_token& stop) {
  // Changing a store may have to wait for a long change, and measuring must not wait with it.
  std::future<void> changing;
  bool has_less_room = false;
  for (std::unique_lock lock(mutex_);
       changed_.wait(lock, stop, [this] { return has_work_; }) && !stop.stop_requested();
       lock.lock()) {
    has_work_ = false;
    lock.unlock();
    if (whole_process_ && measure_process()) {
      trim_caches();
      has_less_room = true;
    }
    if (changing.valid() &&
        changing.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      wake();
    } else {
      // If no thread can be had, the task is deferred and this one does it.
      changing = std::async(std::launch::async | std::launch::deferred,
                            [this, collects = std::exchange(has_less_room, false)] {
                              // A failure here would fail the next change too, which has a caller
                              // to tell.
                              if (collects) std::ignore = make_room();
                              announce_unloaded();
                            });
      if (changing.wait_for(std::chrono::seconds(0)) == std::future_status::deferred)
        changing.get();
    }
    sleep_unless_stopped(pause_between_rounds, stop);
  }
}

// Not by the query that pushed them out, which must not wait for subscribers.
void MemoryKeeper::announce_unloaded() {
  const std::vector<store::ChunkPtr> chunks = residency_->take_unloaded();
  if (chunks.empty()) return;
  for (const store::SnapshotPtr& snapshot : stores_.snapshots()) {
    std::ignore = stores_.change(snapshot->info.id, [&](store::Editor& editor) {
      for (const store::ChunkPtr& chunk : chunks) editor.note_unloaded(chunk);
      return Status();
    });
  }
}

bool MemoryKeeper::measure_process() {
  const auto unaccounted = [this] {
    const MemoryStatistics used = budget_.statistics();
    return excess(resident_memory(),
                  used.live + used.index + used.loaded + used.answers + used.sql + used.queues);
  };
  const size_t before = other_.bytes();
  if (resident_memory() > budget_.limit() - budget_.limit() / 12) {
    // Or else what was freed would count as used, and more would be freed to no end.
    ::malloc_trim(0);
    other_.set(std::max(unaccounted(), budget_.used(Use::sql) > 0 ? before : 0));
  } else if (budget_.used(Use::sql) == 0) {
    other_.set(std::min(before, unaccounted()));
  }
  return other_.bytes() > before;
}

void MemoryKeeper::trim_caches() {
  resolver_.trim();
  residency_->trim();
}

size_t MemoryKeeper::pinned_bytes() const {
  return excess(budget_.used(Use::live) + budget_.used(Use::index), upkeep_.held_bytes());
}

Status MemoryKeeper::make_room() {
  Status status = upkeep_.run();
  trim_caches();
  const size_t pinned = pinned_bytes();
  wake();
  const std::scoped_lock lock(mutex_);
  if (sql_ != nullptr && excess(pinned, sql_->pinned_at_start_) > budget_.pool() / 4)
    sql_->stop_.request_stop();
  return status;
}

MemoryKeeper::SqlTurn::SqlTurn(MemoryKeeper& keeper, bool data_may_grow,
                               const std::stop_token& stop)
    : keeper_(keeper),
      charge_(keeper.budget_, Use::sql),
      forward_(stop, [this] { stop_.request_stop(); }) {
  {
    std::unique_lock lock(keeper_.mutex_);
    if (!keeper_.changed_.wait(lock, stop, [this] { return keeper_.sql_ == nullptr; })) return;
    pinned_at_start_ = SIZE_MAX;
    keeper_.sql_ = this;
  }
  const store::Budget& budget = keeper_.budget_;
  const size_t unused = excess(budget.pool(), budget.used(Use::live) + budget.used(Use::index));
  charge_.set(std::max({budget.pool() / 4, data_may_grow ? 0 : unused / 4 * 3, least_sql_bytes}));
  keeper_.trim_caches();
  // DuckDB's threads do not reuse what another thread has freed.
  if (keeper_.whole_process_ && resident_memory() + bytes() > budget.limit()) ::malloc_trim(0);
  const size_t pinned = keeper_.pinned_bytes();
  const std::scoped_lock lock(keeper_.mutex_);
  pinned_at_start_ = pinned;
}

MemoryKeeper::SqlTurn::~SqlTurn() {
  charge_.set(0);
  const std::scoped_lock lock(keeper_.mutex_);
  if (keeper_.sql_ == this) keeper_.sql_ = nullptr;
  keeper_.has_work_ = true;
  keeper_.changed_.notify_all();
}

}  // namespace tailrace::engine
