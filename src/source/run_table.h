#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "mcap/profile.h"
#include "mcap/runs.h"

namespace tailrace::source {

/// The side channel's runs that have been read, found by the messages that they describe.
///
/// Our writer puts a run in the same chunk as its rows. A stock tool that rewrites the file may
/// leave it in an earlier one, so a table lives on from block to block while a file is scanned.
class RunTable {
 public:
  struct Match {
    const mcap::Run* run = nullptr;
    uint32_t index = 0;  ///< Of the message, in the run.
  };

  bool empty() const { return entries_.empty(); }
  void add(uint64_t writer, mcap::Run run);
  Match match(const mcap::ChannelTag& tag, uint32_t sequence);

  struct BlockRuns;
  /// Ends a block, and forgets the runs that have met all their rows.
  BlockRuns end_block();

 private:
  /// The writer, the channel, whether of copies, and the first sequence number's low bits.
  using Key = std::tuple<uint64_t, uint32_t, bool, uint32_t>;
  struct Entry {
    std::shared_ptr<const mcap::Run> run;
    int64_t rows_to_come = 0;
    bool inherited = false;
    bool matched = false;
  };

  std::map<Key, Entry> entries_;
};

struct RunTable::BlockRuns {
  std::vector<std::shared_ptr<const mcap::Run>> matched;  ///< Keeps the block's matches alive.
  RunTable inherited;  ///< Those from earlier blocks. With these, the block can be read alone.
};

}  // namespace tailrace::source
