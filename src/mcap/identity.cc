#include "mcap/identity.h"

#include <algorithm>
#include <functional>
#include <optional>

namespace tailrace::mcap {

uint64_t IdentitySet::size() const {
  uint64_t count = 0;
  for (const auto& [first, last] : last_by_first_) count += last - first.sequence + 1;
  return count;
}

bool IdentitySet::contains(const IdentityRange& range) const {
  const Identity first{range.stream, range.first};
  const auto entry = first_reaching(last_by_first_, first, std::identity());
  return entry != last_by_first_.end() && entry->first <= first && range.last <= entry->second;
}

std::vector<IdentityRange> IdentitySet::ranges() const {
  std::vector<IdentityRange> all;
  all.reserve(last_by_first_.size());
  for (const auto& [first, last] : last_by_first_) {
    all.push_back({first.stream, first.sequence, last});
  }
  return all;
}

IdentitySet IdentitySet::intersect(const IdentitySet& other) const {
  IdentitySet common;
  for (const auto& [first, last] : other.last_by_first_) {
    for (auto entry = first_reaching(last_by_first_, first, std::identity());
         entry != last_by_first_.end() && entry->first <= Identity{first.stream, last}; ++entry) {
      common.last_by_first_.emplace_hint(common.last_by_first_.end(), std::max(first, entry->first),
                                         std::min(last, entry->second));
    }
  }
  return common;
}

IdentitySet IdentitySet::without(const IdentitySet& other) const {
  IdentitySet rest;
  for (const IdentityRange& range : ranges()) {
    IdentitySet one;
    one.insert(range);
    std::optional<uint64_t> next = range.first;
    for (const IdentityRange& hole : other.intersect(one).ranges()) {
      if (next && hole.first > *next) rest.insert({range.stream, *next, hole.first - 1});
      next = hole.last < range.last ? std::optional(hole.last + 1) : std::nullopt;
    }
    if (next) rest.insert({range.stream, *next, range.last});
  }
  return rest;
}

bool IdentitySet::insert(const Identity& identity) {
  if (contains(identity)) return false;
  insert({identity.stream, identity.sequence, identity.sequence});
  return true;
}

void IdentitySet::insert(const IdentityRange& range) {
  // Ranges that only touch join too.
  const Identity before{range.stream, range.first == 0 ? 0 : range.first - 1};
  const Identity after{range.stream, range.last == UINT64_MAX ? range.last : range.last + 1};
  const Identity first{range.stream, range.first};
  auto joined = first_reaching(last_by_first_, before, std::identity());
  if (joined == last_by_first_.end() || joined->first > first) {
    joined = last_by_first_.emplace_hint(joined, first, range.last);
  }
  joined->second = std::max(joined->second, range.last);
  for (auto next = std::next(joined); next != last_by_first_.end() && next->first <= after;
       next = last_by_first_.erase(next)) {
    joined->second = std::max(joined->second, next->second);
  }
}

void IdentitySet::insert(const IdentitySet& other) {
  for (const auto& [first, last] : other.last_by_first_) {
    insert({first.stream, first.sequence, last});
  }
}

}  // namespace tailrace::mcap
