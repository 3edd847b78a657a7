#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/export/lake.h"
#include "mcap/identity.h"
#include "tailrace/events.h"

namespace tailrace::engine::exporting {

/// The last message that was seen of a stream, in another program's file that may still grow. Such
/// a file's messages change their identities as it does, and this tells which were seen before.
struct Tip {
  std::string topic;
  uint64_t ordinal = 0;
  Time log_time = 0;
  uint64_t content = 0;  ///< A hash of it.
  uint64_t sum = 0;      ///< Of those hashes, from the stream's start. 0 in a Rerun file.
};

/// A file's tips, by each stream's mcap::Adoption::source.
using Tips = std::map<uint64_t, Tip>;

/// What has been exported of one recording, for one robot.
struct History {
  /// An empty one if nothing has.
  static Result<History> read(const Lake& lake, const RecordingInfo& recording);
  Status stage(Lake& lake, const RecordingInfo& recording) const;

  mcap::IdentitySet exported;
  std::map<uint64_t, Tips> growing_files;  ///< By InputFacts::key.
  /// Saves reading them again. Each is a hash of the file's key and of the topics that were chosen.
  std::set<uint64_t> whole_files;
};

}  // namespace tailrace::engine::exporting
