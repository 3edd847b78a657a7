#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace tailrace::mcap {

/// Whose sequence numbers these are: a writer's channel, or a channel of another program's file.
struct Stream {
  uint64_t writer = 0;
  uint32_t channel = 0;  ///< ChannelTag::number; 0 for another program's.

  auto operator<=>(const Stream&) const = default;
};

/// What a message shares with its copies, and with nothing else.
struct Identity {
  Stream stream;
  uint64_t sequence = 0;

  auto operator<=>(const Identity&) const = default;
};

/// The identities of one stream from `first` to `last`, both included.
struct IdentityRange {
  Stream stream;
  uint64_t first = 0;
  uint64_t last = 0;

  bool operator==(const IdentityRange&) const = default;
};

/// A set whose memory grows with its gaps, and not with its size.
class IdentitySet {
 public:
  bool empty() const { return last_by_first_.empty(); }
  uint64_t size() const;
  bool contains(const Identity& identity) const {
    return contains(IdentityRange{identity.stream, identity.sequence, identity.sequence});
  }
  /// Whether it has all of them.
  bool contains(const IdentityRange& range) const;
  /// Ascending, with a gap between any two.
  std::vector<IdentityRange> ranges() const;
  /// Takes time for the ranges of `other`, so let that be the smaller.
  IdentitySet intersect(const IdentitySet& other) const;
  IdentitySet without(const IdentitySet& other) const;

  /// Whether it is new.
  bool insert(const Identity& identity);
  void insert(const IdentityRange& range);
  void insert(const IdentitySet& other);

 private:
  std::map<Identity, uint64_t> last_by_first_;
};

/// In a map of disjoint ranges by their first identity: the first entry that does not end before
/// `identity`. `last_of` gives the last sequence number of an entry's value.
auto first_reaching(auto& ranges, const Identity& identity, const auto& last_of) {
  auto entry = ranges.upper_bound(identity);
  if (entry == ranges.begin()) return entry;
  const auto before = std::prev(entry);
  return Identity{before->first.stream, last_of(before->second)} >= identity ? before : entry;
}

}  // namespace tailrace::mcap
