#pragma once

#include <list>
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

  bool empty() const { return entries_.empty() && adopted_.empty(); }

  /// `writer` is the side channel's.
  void add(uint64_t writer, mcap::Run run);
  Match match(const mcap::ChannelTag& tag, const mcap::Message& message);

  struct BlockRuns;
  /// Ends a block, and forgets the runs that have met all their rows.
  BlockRuns end_block();

 private:
  /// The writer, the channel, and whether of copies.
  using ChannelKey = std::tuple<uint64_t, uint32_t, bool>;
  /// With the first sequence number's low bits, and the count.
  using Key = std::tuple<ChannelKey, uint32_t, uint32_t>;
  struct Entry {
    std::shared_ptr<const mcap::Run> run;
    int64_t rows_to_come = 0;
    bool met_last_row = false;
    bool inherited = false;
    bool matched = false;
  };
  /// A run of adopted messages, which meet it in order.
  struct Cursor {
    std::shared_ptr<const mcap::Run> run;
    uint32_t next = 0;

    /// The index of the next row with this stamp. Passes over those with an earlier one.
    std::optional<uint32_t> take(Time stamp);
  };
  using Cursors = std::map<ChannelKey, std::list<Cursor>>;

  Match match_by_sequence(const ChannelKey& channel, uint32_t sequence);
  Match match_by_stamp(const ChannelKey& channel, Time stamp);

  std::map<Key, Entry> entries_;
  uint32_t longest_run_ = 0;
  Cursors adopted_;
  Cursors adopted_before_block_;
  std::vector<std::shared_ptr<const mcap::Run>> used_up_;  ///< Adopted runs, in this block.
};

struct RunTable::BlockRuns {
  std::vector<std::shared_ptr<const mcap::Run>> matched;  ///< Keeps the block's matches alive.
  RunTable inherited;  ///< Those from earlier blocks. With these, the block can be read alone.
};

}  // namespace tailrace::source
