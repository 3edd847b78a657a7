#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/bytes.h"
#include "base/time.h"

/// Each tells a channel's new messages from those that a server sends again, in bounded memory.
namespace tailrace::live {

/// For a Tailrace server's.
class SeenSequences {
 public:
  static constexpr size_t max_gaps = 1024;

  /// Whether it is new. Past `max_gaps`, the oldest gaps count as seen.
  bool insert(uint64_t sequence);

 private:
  std::map<uint64_t, uint64_t> last_by_first_;
};

/// For another server's, which have no identity. Two equal messages of one subscription are two.
class SeenContents {
 public:
  static constexpr size_t max_messages = 4096;

  void begin_subscription();
  /// Whether it is new: not one of the last `max_messages` of the earlier subscriptions.
  bool insert(Time time, Bytes payload);

 private:
  using Fingerprint = std::pair<Time, uint64_t>;

  std::deque<Fingerprint> last_;
  std::multiset<Fingerprint> may_come_again_;
};

}  // namespace tailrace::live
