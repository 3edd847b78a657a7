#include "cache/history.h"

#include <algorithm>

namespace tailrace::cache {
namespace {

/// An answer that took longer than this many effects to compute is given, and not kept.
constexpr size_t most_effects = 16'384;

}  // namespace

void History::close(Clock clock) {
  open_.erase(open_.find(clock));
  if (!effects_.empty()) forget_until(open_.empty() ? effects_.back().first : *open_.begin());
}

void History::add(Clock clock, std::span<const Effect> effects) {
  if (open_.empty() || effects.size() > most_effects) {
    forget_until(clock);
    return;
  }
  for (const Effect& effect : effects) effects_.emplace_back(clock, effect);
  while (effects_.size() > most_effects) forget_until(effects_.front().first);
}

void History::forget_until(Clock clock) {
  while (!effects_.empty() && effects_.front().first <= clock) effects_.pop_front();
  complete_from_ = std::max(complete_from_, clock);
}

bool History::is_unchanged(std::span<const Read> reads, Clock a, Clock b) const {
  const auto [from, to] = std::minmax(a, b);
  if (from == to) return true;
  if (from < complete_from_) return false;
  for (auto entry = std::ranges::upper_bound(effects_, from, {}, &std::pair<Clock, Effect>::first);
       entry != effects_.end() && entry->first <= to; ++entry) {
    if (std::ranges::any_of(reads, [&](const Read& read) { return entry->second.hits(read); }))
      return false;
  }
  return true;
}

}  // namespace tailrace::cache
