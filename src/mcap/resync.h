#pragma once

#include <optional>

#include "mcap/probe.h"

namespace tailrace::mcap {

/// Where reading can go on after damage.
struct Landing {
  uint64_t offset = 0;
  /// If the records there are those of another file that was joined on: where that began.
  std::optional<uint64_t> file_start;
};

/// What is known of the file before the damage.
struct Surroundings {
  uint64_t file_start = 0;
  bool has_chunks = false;
  bool has_loose_messages = false;  ///< Outside chunks.
};

struct Search {
  uint64_t damage = 0;  ///< Where the record that is in doubt starts.
  uint64_t from = 0;
  uint64_t until = UINT64_MAX;
  /// False inside a record that may well be sound, where an MCAP file is its payload unless it
  /// shows that it is not.
  bool may_find_file = true;
  uint64_t most_work = UINT64_MAX;  ///< It finds nothing once Probe::work() is past this.
  /// Set by the search: where a file starts that may be a payload, or may have been joined on.
  std::optional<uint64_t> doubtful_file;
};

/// Whether a record that can end a stretch of damage starts there. That is never a schema, a
/// channel or a message, which might be the remains of a chunk that was not compressed.
bool is_landmark(Probe& probe, uint64_t offset);

/// Whether a whole chunk is there that gives records and passes its checks.
bool unpacks(Probe& probe, const Head& head);

/// Finds the first sound record of the file itself, and not of a file that a payload holds. If
/// there is none, `search.from` is where to go on once the file has grown.
std::optional<Landing> find_landing(Probe& probe, const Surroundings& before, Search& search);

}  // namespace tailrace::mcap
