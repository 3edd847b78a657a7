#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/file.h"
#include "mcap/row.h"
#include "tailrace/sink.h"

namespace tailrace::detail::journal {

/// What a journal says of itself. The maps are by number.
struct Catalog {
  struct Stream {
    mcap::ChannelSpec spec;  ///< Its number is dense, and its owner has the writer's.
    uint64_t next_sequence = 0;
  };
  struct Timeline {
    std::string name;
    TimelineKind kind;
  };
  struct OpenFile {
    SinkOptions content;
    uint64_t id_offset;
  };
  struct Ring {
    uint64_t offset;
    uint64_t capacity;
  };

  /// Fails if the file is no journal, or of a later version. Entries after a damaged one are
  /// missing.
  static Result<Catalog> read(const InputFile& file);

  uint64_t writer = 0;
  RecordingInfo recording;
  std::map<uint32_t, std::string> topics;
  std::map<uint32_t, Stream> streams;
  std::map<uint64_t, Timeline> timelines;
  std::map<uint32_t, std::vector<std::string>> field_sets;
  std::vector<Ring> rings;                  ///< They lie in the file, and do not overlap.
  std::map<uint64_t, OpenFile> open_files;  ///< By id.
  Status damage;
};

}  // namespace tailrace::detail::journal
