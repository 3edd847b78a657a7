#include "source/ledger.h"

#include <functional>

#include "source/block.h"

namespace tailrace::source {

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
  const mcap::Identity last{range.stream, range.last};
  for (auto entry =
           mcap::first_reaching(listed_, {range.stream, range.first}, std::mem_fn(&Listing::last));
       entry != listed_.end() && entry->first <= last; entry = listed_.erase(entry)) {
    const std::shared_ptr<const Block> block = std::exchange(*entry->second.block, nullptr);
    if (!block) continue;
    // A block that cannot be read holds nothing, and fails whoever asks for its rows.
    if (const auto unpacked = block->load(store::Keep::no); unpacked.ok()) {
      verified_.insert((*unpacked)->identities().distinct);
    }
  }
}

}  // namespace tailrace::source
