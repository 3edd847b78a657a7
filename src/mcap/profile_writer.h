#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "mcap/profile.h"
#include "mcap/runs.h"
#include "mcap/span_index.h"
#include "mcap/writer.h"

namespace tailrace::mcap {

/// A writer's channel, as every file that holds it describes it.
struct ChannelSpec {
  uint32_t number = 0;  ///< From 1, and dense: it indexes a table.
  Role role = Role::temporal;
  std::string topic;
  std::string message_encoding;
  Schema schema;  ///< None if its encoding is empty.
  KeyValues metadata;
};

struct TimelineValue {
  std::string_view name;
  TimelineKind kind = TimelineKind::sequence;
  Time time = 0;
};

/// A message with all that the profile stores about it.
struct Row {
  const ChannelSpec* channel = nullptr;
  uint64_t sequence = 0;
  Time order = 0;
  Time log_time = 0;
  Time publish_time = 0;
  std::span<const TimelineValue> timelines;
  Bytes payload;
};

struct ProfileOptions {
  RecordingInfo recording;
  uint64_t writer = 0;
  uint64_t file_id = 0;  ///< Random.
  Compression compression = Compression::zstd;
  size_t chunk_size = size_t{1} << 20;
};

/// Writes one writer's rows to one file of the `tailrace` profile.
class ProfileWriter {
 public:
  /// Writes the file's opening records at once, so that a follower knows the recording.
  static Result<ProfileWriter> open(std::unique_ptr<OutputFile> file, ProfileOptions options);

  Status write(const Row& row);
  Status flush();
  Status close();

 private:
  struct ChannelState {
    uint16_t id = 0;  ///< In the file; 0 until its first row.
    Run run;
    TimeRange log_times;  ///< In the open chunk.
    TimeRange publish_times;
    std::vector<TimeRange> run_times;  ///< For each timeline of `run`.
  };

  ProfileWriter(std::unique_ptr<OutputFile> file, ProfileOptions options);

  Result<uint16_t> declare(const ChannelSpec& spec);
  void extend_run(ChannelState& channel, const Row& row);
  void end_run(ChannelState& channel);
  void extend_span(const ChunkIndex& chunk);
  Status end_span(size_t spans_worth_writing);

  ProfileOptions options_;
  Writer writer_;
  std::map<std::tuple<std::string, std::string, std::string>, uint16_t> schema_ids_;
  std::vector<ChannelState> channels_;  ///< By number.

  std::vector<uint32_t> chunk_channels_;  ///< Numbers of those with a row in the open chunk.
  std::vector<Run> ended_runs_;           ///< Of the open chunk.
  uint64_t chunk_start_time_ = UINT64_MAX;
  uint16_t runs_channel_id_ = 0;
  uint32_t runs_sequence_ = 0;

  Span span_;
  std::vector<Span> ended_spans_;
};

}  // namespace tailrace::mcap
