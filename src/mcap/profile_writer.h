#pragma once

#include <deque>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "mcap/row.h"
#include "mcap/runs.h"
#include "mcap/span_index.h"
#include "mcap/writer.h"

namespace tailrace::mcap {

struct ProfileOptions {
  RecordingInfo recording;
  uint64_t writer = 0;
  uint64_t file_id = 0;  ///< Random.
  Compression compression = Compression::zstd;
  size_t chunk_size = size_t{1} << 20;
  std::string scratch_folder = tailrace::scratch_folder();
  std::string profile{profile_name};  ///< For the header: see side_channel.h.
  std::string series_file;            ///< See series_file_key.
  std::string journal;                ///< See journal_key.
};

/// Writes rows to one file of the `tailrace` profile. It stalls as Writer does.
class ProfileWriter {
 public:
  /// Writes the file's opening records at once, so that a follower knows the recording, if
  /// `options` name one.
  static Result<ProfileWriter> open(std::unique_ptr<OutputFile> file, ProfileOptions options);

  /// Lists the channel in the file, even if no row of it should come.
  Status add(const ChannelSpec& spec) { return add(spec, /*copy=*/false); }
  /// Puts the row in the open chunk, with no I/O. An error means that the row is refused.
  Status append(const Row& row);
  bool chunk_is_full() const { return writer_.open_chunk_size() >= options_.chunk_size; }
  /// Appends, and ends a chunk that is full.
  Status write(const Row& row);
  Status write(const Attachment& attachment);
  Status write(const Metadata& metadata) { return writer_.write(metadata); }

  /// While the writer stays stalled, this leaves the chunk open.
  Status flush(Writer::Pace pace = Writer::Pace::now);
  // As Writer's.
  bool has_ended_chunks() const { return writer_.has_ended_chunks(); }
  Status write_oldest() { return writer_.write_oldest(); }
  Status sync() { return writer_.sync(); }
  Status close(Sync sync = Sync::no);

  /// Those that are not in a chunk which the file has taken whole. Copies do not count.
  uint64_t unwritten_rows() const;
  uint64_t file_id() const { return options_.file_id; }
  bool stalled() const { return writer_.stalled(); }
  uint64_t size_if_closed() const { return writer_.size_if_closed(); }

 private:
  struct ChannelState {
    uint16_t id = 0;  ///< In the file; 0 until its first row.
    Stream stream;
    Run run;
    TimeRange log_times;  ///< In the open chunk.
    TimeRange publish_times;
    std::vector<TimeRange> run_times;  ///< For each timeline of `run`.
  };

  struct EndedChunk {
    uint64_t rows = 0;
    uint64_t end = UINT64_MAX;  ///< In the file, once that is known.
  };

  ProfileWriter(std::unique_ptr<OutputFile> file, ProfileOptions options);

  Result<uint16_t> declare(const ChannelSpec& spec, bool copy);
  Status add(const ChannelSpec& spec, bool copy);
  void start_run(ChannelState& channel, const Row& row);
  void extend_run(ChannelState& channel, const Row& row);
  void end_run(ChannelState& channel);
  Span& span() { return spans_.back(); }
  void end_span();
  Status write_spans();

  ProfileOptions options_;
  Writer writer_;
  std::map<std::tuple<std::string, std::string, std::string>, uint16_t> schema_ids_;
  std::vector<ChannelState> channels_;  ///< By twice the number, plus one for its copies.

  std::vector<uint32_t> chunk_channels_;  ///< Indexes of those with a row in the open chunk.
  std::vector<Run> ended_runs_;           ///< Of the open chunk.
  uint64_t chunk_rows_ = 0;
  uint64_t chunk_start_time_ = UINT64_MAX;
  ChannelSpec runs_channel_;
  uint16_t runs_channel_id_ = 0;
  uint32_t runs_sequence_ = 0;

  // The items of these stay in place, since they learn their offsets later.
  std::deque<Span> spans_ = std::deque<Span>(1);  ///< The last is open.
  std::deque<EndedChunk> unwritten_;
};

}  // namespace tailrace::mcap
