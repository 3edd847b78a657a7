#pragma once

#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/export/history.h"
#include "source/sources.h"

namespace tailrace::engine::exporting {

/// What an export must know of a file to tell its messages from those that it has.
struct InputFacts {
  std::string path;  ///< Empty for a Rerun file.
  uint64_t key = 0;  ///< Stands for the file at its present length.
  bool is_finished = false;
  bool may_grow = true;
  /// The row of a text log's last line, if that has no line break and so may be only a part.
  std::optional<mcap::Identity> open_line;
  bool open_line_has_writer = false;
};

/// One recording's share of a file.
struct InputPart {
  InputFacts file;
  std::vector<store::ChunkPtr> chunks;  ///< In file order.
};

struct InputRecording {
  RecordingInfo info;
  std::vector<InputPart> parts;
};

/// Reads what the sources hold, but no rows. Fails if they lack one of `topics`.
Result<std::vector<InputRecording>> read_input(source::Sources& sources,
                                               const std::set<std::string>& topics,
                                               const std::stop_token& stop);

/// A chunk's rows, each with its identity.
struct IdentifiedRows {
  static Result<IdentifiedRows> load(const store::Chunk& chunk, const InputFacts& file);

  /// Moves the tips of the streams that are known only by their place in the file up to these rows.
  /// `tips` must have seen the file's earlier rows of them.
  void advance(Tips& tips, const InputFacts& file) const;
  /// As Tip::content.
  uint64_t hash_of(size_t row) const;

  const store::Chunk* chunk = nullptr;
  std::shared_ptr<const store::Rows> rows;
  std::vector<mcap::Identity> identities;
  std::set<uint64_t> placed_sources;  ///< Of those streams.
  bool is_rerun = false;
};

/// If the file is a longer version of one in `history`, makes what was exported of that count for
/// this one.
Status recognise_growth(const InputPart& part, History& history);

}  // namespace tailrace::engine::exporting
