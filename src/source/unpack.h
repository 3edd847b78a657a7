#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "source/plain_messages.h"
#include "source/stored_message.h"

namespace tailrace::source {

/// By channel id: how many of its messages a file holds before some place.
using Ordinals = std::map<uint16_t, uint64_t>;

inline uint64_t next_ordinal(const Ordinals& ordinals, uint16_t channel_id) {
  const auto found = ordinals.find(channel_id);
  return found == ordinals.end() ? 0 : found->second;
}

/// The rows of one channel and role in a block.
struct Group {
  struct Key {
    ChannelPtr channel;
    mcap::Role role;

    auto operator<=>(const Key&) const = default;
  };
  struct Place {
    const Binding* binding;
    uint64_t ordinal;
  };

  std::vector<store::Row> rows;          ///< By ascending rank on log_time.
  std::vector<Place> places;             ///< For each row.
  std::vector<RunTable::Match> matches;  ///< For each row; or empty, if no row has a run.

  StoredMessage message(size_t row) const {
    return {rows[row], *places[row].binding, places[row].ordinal,
            matches.empty() ? RunTable::Match() : matches[row]};
  }
};

/// A block's messages, in memory and sorted into groups.
struct Unpacked {
  std::map<Group::Key, Group> groups;
  PlainMessages plain;              ///< Instead of groups, only from unpack_as_one_group().
  std::vector<std::string> faults;  ///< What had to be skipped.
  Ordinals next_ordinals;           ///< After the block, for its own channels.
  /// Whether message indexes that come next would be those of a chunk that was skipped.
  bool ends_in_skipped_chunk = false;

  // What the groups point into.
  std::vector<Buffer> buffers;
  RunTable::BlockRuns runs;
  /// From unpack_as_one_group(): the records as they were read, if nothing points into them.
  Buffer input;

  size_t bytes() const;

  struct Identities {
    mcap::IdentitySet distinct;
    uint64_t count = 0;  ///< Of the rows that have one.
  };
  Identities identities() const;
  /// Drops the rows whose identity is `taken`, or is that of an earlier row.
  void keep_once(mcap::IdentitySet taken);
};

/// Where a block's records came from.
struct Provenance {
  uint64_t origin = 0;       ///< The file's place among the sources.
  uint64_t offset = 0;       ///< Of the first record.
  const Ordinals& ordinals;  ///< Before the first record.
};

/// Top-level records of an MCAP file, or the messages of another container.
using BlockContent = std::variant<Buffer, Extract>;

/// Decompresses and checks `content`. The schemas, channels and runs in it go into the tables.
/// Damage costs only the chunk or message that it is in.
Unpacked unpack(BlockContent content, Provenance provenance, ChannelTable& channels,
                RunTable& runs);

/// Whether messages that could be left in Unpacked::plain are made into rows.
enum class Rows : bool { unless_plain, always };

/// As unpack(), but the rows of all channels are one group, whose key has no channel. It takes over
/// the memory of `spare`, which is empty or was unpacked in the same way.
Unpacked unpack_as_one_group(BlockContent content, Provenance provenance, ChannelTable& channels,
                             RunTable& runs, Unpacked spare, Rows rows);

}  // namespace tailrace::source
