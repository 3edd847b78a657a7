#include "source/ledger.h"

#include <algorithm>
#include <functional>

#include "source/block_bundle.h"

namespace tailrace::source {
namespace {

/// The first entry that shares an identity with `range`, or the end.
template <typename Entry>
auto first_overlapping(const std::map<mcap::Identity, Entry>& entries,
                       const mcap::IdentityRange& range) {
  const auto entry =
      mcap::first_reaching(entries, {range.stream, range.first}, std::mem_fn(&Entry::last));
  const bool overlaps =
      entry != entries.end() && entry->first <= mcap::Identity{range.stream, range.last};
  return overlaps ? entry : entries.end();
}

}  // namespace

bool Ledger::may_hold_any(const mcap::IdentitySet& identities) const {
  return !verified_.intersect(identities).empty() ||
         std::ranges::any_of(identities.ranges(), [this](const mcap::IdentityRange& range) {
           return first_overlapping(listed_, range) != listed_.end() ||
                  first_overlapping(bundled_, range) != bundled_.end();
         });
}

void Ledger::add_bundled(const mcap::IdentitySet& identities,
                         const std::shared_ptr<const BlockBundle>& bundle) {
  for (const auto& [stream, first, last] : identities.ranges()) {
    bundled_[{stream, first}] = {last, bundle};
  }
}

void Ledger::open_bundles(const mcap::IdentityRange& range) {
  for (auto entry = first_overlapping(bundled_, range); entry != bundled_.end();
       entry = first_overlapping(bundled_, range)) {
    const std::shared_ptr<const BlockBundle> bundle = entry->second.bundle;
    const Ledger& inside = bundle->open().ledger;
    listed_.insert(inside.listed_.begin(), inside.listed_.end());
    verified_.insert(inside.verified_);
    std::erase_if(bundled_, [&](const auto& each) { return each.second.bundle == bundle; });
  }
}

mcap::IdentitySet Ledger::taken(const mcap::IdentitySet& identities) {
  for (const mcap::IdentityRange& range : identities.ranges()) verify(range);
  return verified_.intersect(identities);
}

void Ledger::add_listed(const mcap::IdentitySet& identities, std::shared_ptr<const Block> block) {
  const auto shared = std::make_shared<std::shared_ptr<const Block>>(std::move(block));
  for (const auto& [stream, first, last] : identities.ranges()) {
    // Or else each block of periodic copies would have the one before it read.
    if (!verified_.contains(mcap::IdentityRange{stream, first, last}))
      listed_[{stream, first}] = {last, shared};
  }
}

void Ledger::forget(const InputFile& file) {
  std::erase_if(listed_, [&](const auto& entry) {
    const auto& [first, listing] = entry;
    const std::shared_ptr<const Block>& block = *listing.block;
    if (!block) return true;
    if (block->segment().file.get() != &file) return false;
    verified_.insert({first.stream, first.sequence, listing.last});
    return true;
  });
}

void Ledger::verify(const mcap::IdentityRange& range) {
  open_bundles(range);
  for (auto entry = first_overlapping(listed_, range); entry != listed_.end();
       entry = first_overlapping(listed_, range)) {
    const std::shared_ptr<const Block> block = std::exchange(*entry->second.block, nullptr);
    listed_.erase(entry);
    if (!block) continue;
    // A block that cannot be read holds nothing, and fails whoever asks for its rows.
    if (const auto unpacked = block->load(store::Keep::no); unpacked.ok()) {
      verified_.insert((*unpacked)->identities().distinct);
    }
  }
}

}  // namespace tailrace::source
