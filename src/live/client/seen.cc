#include "live/client/seen.h"

namespace tailrace::live {

bool SeenSequences::insert(uint64_t sequence) {
  auto& ranges = last_by_first_;
  const auto after = ranges.upper_bound(sequence);
  auto range = after == ranges.begin() ? ranges.end() : std::prev(after);
  if (range != ranges.end() && range->second >= sequence) return false;
  if (range == ranges.end() || range->second + 1 < sequence) {
    range = ranges.emplace_hint(after, sequence, sequence);
  }
  range->second = sequence;
  const auto join_next = [&](auto first) {
    first->second = std::next(first)->second;
    ranges.erase(std::next(first));
  };
  if (after != ranges.end() && after->first == sequence + 1) join_next(range);
  if (ranges.size() > max_gaps + 1) join_next(ranges.begin());
  return true;
}

void SeenContents::begin_subscription() { may_come_again_ = {last_.begin(), last_.end()}; }

bool SeenContents::insert(Time time, Bytes payload) {
  const Fingerprint fingerprint{time, uint64_t{payload.size()} << 32 | crc32(payload)};
  if (!may_come_again_.extract(fingerprint).empty()) return false;
  if (last_.size() == max_messages) last_.pop_front();
  last_.push_back(fingerprint);
  return true;
}

}  // namespace tailrace::live
