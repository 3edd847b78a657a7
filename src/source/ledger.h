#pragma once

#include <map>
#include <memory>

#include "base/file.h"
#include "mcap/identity.h"

namespace tailrace::source {

class Block;
class BlockBundle;

/// The identities that the sources have given out so far. The first block to hold one keeps it:
/// instances differ in nothing that a reader sees, so the order of the files changes no answer.
class Ledger {
 public:
  /// Those of `identities` that an earlier block holds. Where that block is known only from an
  /// index it is read now, so that a damaged instance does not displace a sound one.
  mcap::IdentitySet taken(const mcap::IdentitySet& identities);

  /// Whether a block holds or lists one of them. It reads nothing.
  bool may_hold_any(const mcap::IdentitySet& identities) const;
  /// For blocks of which may_hold_any() is false, in a file that is not followed.
  void add_bundled(const mcap::IdentitySet& identities,
                   const std::shared_ptr<const BlockBundle>& bundle);

  // Call taken() before either of these.

  /// For a block that has been read.
  void add(const mcap::IdentitySet& identities) { verified_.insert(identities); }
  /// For a block that has not.
  void add_listed(const mcap::IdentitySet& identities, std::shared_ptr<const Block> block);

  /// Lets go of the file's blocks. What they list stays taken, since collection keeps the rows
  /// that a later file would have copies of.
  void forget(const InputFile& file);

 private:
  struct Listing {
    uint64_t last = 0;
    /// Shared by all the listings of a block, and emptied once that has been read.
    std::shared_ptr<std::shared_ptr<const Block>> block;
  };

  struct Bundled {
    uint64_t last = 0;
    std::shared_ptr<const BlockBundle> bundle;
  };

  void open_bundles(const mcap::IdentityRange& range);
  void verify(const mcap::IdentityRange& range);

  mcap::IdentitySet verified_;
  std::map<mcap::Identity, Listing> listed_;   ///< Disjoint ranges, by their first identity.
  std::map<mcap::Identity, Bundled> bundled_;  ///< Likewise.
};

}  // namespace tailrace::source
