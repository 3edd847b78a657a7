#pragma once

#include <string>
#include <vector>

#include "mcap/records.h"
#include "tailrace/status.h"
#include "tailrace/time_range.h"

namespace tailrace::source {

/// A message's position is the offset of the record or chunk that holds it, and then, in this many
/// bits, its index there. So it is the same however the file is cut into blocks.
inline constexpr int index_bits = 24;

/// A channel of a file that is not MCAP, in MCAP's terms.
struct Declaration {
  /// Ids stay below this, since a schema's id is its channel's plus one.
  static constexpr uint64_t id_limit = UINT16_MAX;

  mcap::Channel channel;  ///< Without a schema id.
  mcap::Schema schema;    ///< Without an id. It has no name if there is none.
};

/// The messages in a stretch of a file that is not MCAP, in the file's order.
struct Extract {
  struct Message {
    uint64_t position = 0;  ///< Ascends through the file, however that is cut into stretches.
    uint16_t channel_id = 0;
    Time time = 0;
    size_t size = 0;
  };

  std::vector<Declaration> declarations;
  std::vector<Message> messages;
  Buffer payloads;                  ///< End to end.
  std::vector<std::string> faults;  ///< What had to be skipped.

  void add(uint64_t position, uint16_t channel_id, Time time, Bytes payload) {
    messages.push_back({position, channel_id, time, payload.size()});
    payloads.append(payload);
  }
};

/// Gives a block its messages each time that it loads, where the file is not MCAP. Thread-safe.
class Container {
 public:
  virtual ~Container() = default;

  /// From `begin` up to `end`, which count bytes or rows as the format has it. Damage is a fault;
  /// an error means that the file cannot be read.
  virtual Result<Extract> extract(uint64_t begin, uint64_t end) const = 0;
};

}  // namespace tailrace::source
