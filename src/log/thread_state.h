#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "log/registry.h"

namespace tailrace::detail {

/// What one thread knows of one recording, so that its log calls need no lock. All that each call
/// writes is in this object, on cache lines that it shares with nothing that the writer reads.
struct alignas(Ring) ThreadState {
  /// Some fields that were found to be a type's, in the order that the caller gave them.
  struct KnownFields {
    const MessageType* type;
    std::vector<std::string> names;
    uint32_t field_set;
  };

  std::shared_ptr<Lane> lane;  ///< Null until the first message.
  bool is_encoding = false;

  std::vector<const Timeline*> timelines;
  std::array<TimelineStamp, Lane::max_stamps> stamp_places{};

  /// For each of `timelines`.
  std::span<TimelineStamp> stamps() { return {stamp_places.data(), timelines.size()}; }

  std::unordered_map<std::string_view, Topic*> topics;
  std::unordered_multimap<uint64_t, KnownFields> fields;  ///< By a hash of the names.
};

/// Gives each thread a ThreadState of its own, which ends with the thread or some time after this.
/// Unlike a thread_local object, it serves destructors that run as the thread or the program ends.
class PerThread {
 public:
  PerThread();

  ThreadState& get() const {
    if (const Entries* known = this_threads) [[likely]] {
      for (const Entry& entry : *known) {
        if (entry.serial == *serial_) return *entry.state;
      }
    }
    return add();
  }

 private:
  struct Entry {
    uint64_t serial;
    std::weak_ptr<const uint64_t> owner;
    std::unique_ptr<ThreadState> state;
  };
  using Entries = std::vector<Entry>;

  ThreadState& add() const;
  static void end_thread(void* entries);

  static constinit thread_local Entries* this_threads;

  /// Unlike an address, it is never that of an earlier one.
  const std::shared_ptr<const uint64_t> serial_;
};

}  // namespace tailrace::detail
