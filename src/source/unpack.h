#pragma once

#include <map>
#include <string>
#include <vector>

#include "source/channel_table.h"
#include "source/run_table.h"

namespace tailrace::source {

/// The rows of one channel and role in a block.
struct Group {
  struct Key {
    ChannelPtr channel;
    mcap::Role role;

    auto operator<=>(const Key&) const = default;
  };

  std::vector<store::Row> rows;          ///< By ascending rank on log_time.
  std::vector<RunTable::Match> matches;  ///< For each row; or empty, if no row has a run.
};

/// A block's messages, in memory and sorted into groups.
struct Unpacked {
  std::map<Group::Key, Group> groups;
  std::vector<std::string> faults;  ///< What had to be skipped.

  // What the groups point into.
  std::vector<Buffer> buffers;
  RunTable::BlockRuns runs;

  size_t bytes() const;
};

/// Where a block's records came from.
struct Provenance {
  uint64_t origin = 0;  ///< The file's place among the sources.
  uint64_t offset = 0;  ///< Of the first record.
};

/// Decompresses and checks `records`, which are top-level records of a file. The schemas, channels
/// and runs among them go into the tables. Damage costs only the chunk or message that it is in.
Unpacked unpack(Buffer records, Provenance provenance, ChannelTable& channels, RunTable& runs);

}  // namespace tailrace::source
