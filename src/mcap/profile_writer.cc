#include "mcap/profile_writer.h"

#include <algorithm>

#include "base/errors.h"

namespace tailrace::mcap {
namespace {

/// Timed flushes make small chunks. A span gathers them to a size that is worth an index entry.
constexpr uint64_t span_size = uint64_t{1} << 20;
constexpr size_t spans_per_attachment = 256;

bool continues(const Run& run, const Row& row) {
  // A message may be copied again and again, and runs that overlap in part could not be told apart.
  if (run.copy) return false;
  if (row.fields ? run.fields != *row.fields : run.fields.has_value()) return false;
  // A reader finds a run by the 32 bits that a message stores, so none may cross their wrap.
  return row.sequence == run.first_sequence + run.count &&
         static_cast<uint32_t>(row.sequence) != 0 &&
         std::ranges::equal(run.timelines, row.timelines, {}, &Run::Timeline::name,
                            &TimelineValue::name);
}

}  // namespace

ProfileWriter::ProfileWriter(std::unique_ptr<OutputFile> file, ProfileOptions options)
    : options_(std::move(options)),
      // Chunks end only in flush(), which puts their runs in them.
      writer_(std::move(file), {.header = {std::string(profile_name), "tailrace " TAILRACE_VERSION},
                                .compression = options_.compression,
                                .chunk_size = SIZE_MAX,
                                .scratch_folder = options_.scratch_folder}) {}

Result<ProfileWriter> ProfileWriter::open(std::unique_ptr<OutputFile> file,
                                          ProfileOptions options) {
  ProfileWriter opened(std::move(file), std::move(options));
  TR_TRY(opened.writer_.write(to_metadata(opened.options_.recording, opened.options_.file_id)));
  return opened;
}

Result<uint16_t> ProfileWriter::declare(const ChannelSpec& spec, bool copy) {
  Channel channel{
      .topic = spec.topic, .message_encoding = spec.message_encoding, .metadata = spec.metadata};
  if (!spec.schema.encoding.empty()) {
    uint16_t& id = schema_ids_[{spec.schema.name, spec.schema.encoding, spec.schema.data}];
    if (id == 0) {
      TR_ASSIGN(id, writer_.add(spec.schema));
    }
    channel.schema_id = id;
  }
  write_tag({options_.recording.id, options_.writer, spec.number, spec.role, copy, spec.carry},
            channel.metadata);
  return writer_.add(std::move(channel));
}

Status ProfileWriter::write(const Row& row) {
  TR_TRY(append(row));
  return chunk_is_full() ? flush() : Status();
}

Status ProfileWriter::write(const Attachment& attachment) {
  // A span is read in one piece, so it must not reach across.
  if (!stalled()) TR_TRY(flush());
  end_span();
  return writer_.write(attachment);
}

Status ProfileWriter::append(const Row& row) {
  const bool copy = row.copied_at.has_value();
  const uint32_t index = row.channel->number * 2 + (copy ? 1 : 0);
  if (index >= channels_.size()) channels_.resize(index + 1);
  ChannelState& channel = channels_[index];
  if (channel.id == 0) {
    TR_ASSIGN(channel.id, declare(*row.channel, copy));
  }
  const auto log_time = static_cast<uint64_t>(row.copied_at.value_or(row.log_time));
  TR_TRY(writer_.write(Message{channel.id,
                               static_cast<uint32_t>(row.sequence),
                               log_time,
                               static_cast<uint64_t>(row.publish_time),
                               {row.payload}}));
  if (channel.log_times.empty()) chunk_channels_.push_back(index);
  channel.log_times.include(row.log_time);
  channel.publish_times.include(row.publish_time);
  chunk_start_time_ = std::min(chunk_start_time_, log_time);
  extend_run(channel, row);
  return {};
}

void ProfileWriter::extend_run(ChannelState& channel, const Row& row) {
  Run& run = channel.run;
  if (run.count > 0 && !continues(run, row)) end_run(channel);
  if (run.count++ == 0) {
    run.channel = row.channel->number;
    run.copy = row.copied_at.has_value();
    run.first_sequence = row.sequence;
    if (row.fields) run.fields = *row.fields;
    for (const TimelineValue& value : row.timelines) {
      run.timelines.push_back({std::string(value.name), value.kind});
    }
    channel.run_times.assign(row.timelines.size(), TimeRange());
  }
  run.order.push(static_cast<Time>(static_cast<uint64_t>(row.order) - row.log_time));
  run.keys.push(static_cast<int64_t>(row.key));
  if (run.copy) run.log_time.push(row.log_time);
  for (size_t i = 0; i < row.timelines.size(); ++i) {
    run.timelines[i].times.push(row.timelines[i].time);
    channel.run_times[i].include(row.timelines[i].time);
  }
}

void ProfileWriter::end_run(ChannelState& channel) {
  Run run = std::exchange(channel.run, {});
  for (size_t i = 0; i < run.timelines.size(); ++i) {
    widen(span_.bounds[channel.id], run.timelines[i].name, run.timelines[i].kind,
          channel.run_times[i]);
  }
  if (!run.is_implied()) ended_runs_.push_back(std::move(run));
}

Status ProfileWriter::flush() {
  if (stalled()) TR_TRY(writer_.write_pending());
  if (chunk_channels_.empty()) return {};
  for (const uint32_t index : std::exchange(chunk_channels_, {})) {
    ChannelState& channel = channels_[index];
    auto& bounds = span_.bounds[channel.id];
    widen(bounds, log_time_timeline, TimelineKind::timestamp, std::exchange(channel.log_times, {}));
    widen(bounds, publish_time_timeline, TimelineKind::timestamp,
          std::exchange(channel.publish_times, {}));
    end_run(channel);
  }

  // First in the chunk and at its earliest time, the runs stay ahead of their rows whether a stock
  // tool rewrites the file in file order or in time order.
  const uint64_t time = std::exchange(chunk_start_time_, UINT64_MAX);
  std::optional<Message> preface;
  Buffer runs;
  if (!ended_runs_.empty()) {
    if (runs_channel_id_ == 0) {
      TR_ASSIGN(runs_channel_id_,
                declare({0, Role::runs, std::string(runs_topic), "protobuf", runs_schema()},
                        /*copy=*/false));
    }
    runs = encode_runs(std::exchange(ended_runs_, {}));
    preface = Message{runs_channel_id_, runs_sequence_++, time, time, {runs.bytes()}};
  }
  TR_TRY(writer_.end_chunk(preface));
  extend_span(writer_.last_chunk());
  if (span_.uncompressed_size >= span_size) end_span();
  return ended_spans_.size() >= spans_per_attachment ? write_spans() : writer_.write_pending();
}

void ProfileWriter::extend_span(const ChunkIndex& chunk) {
  if (span_.uncompressed_size == 0) span_.offset = chunk.chunk_start_offset;
  span_.end = chunk.end();
  span_.uncompressed_size += chunk.uncompressed_size;
}

void ProfileWriter::end_span() {
  if (span_.uncompressed_size > 0) ended_spans_.push_back(std::exchange(span_, {}));
}

Status ProfileWriter::write_spans() {
  end_span();
  if (ended_spans_.empty()) return {};
  const Buffer index = encode_spans(std::exchange(ended_spans_, {}));
  return writer_.write(Attachment{.log_time = writer_.last_chunk().message_end_time,
                                  .name = std::string(span_index_name),
                                  .media_type = std::string(span_index_media_type),
                                  .data = {index.bytes()}});
}

Status ProfileWriter::close(Sync sync) {
  TR_TRY(flush());
  TR_TRY(write_spans());
  return writer_.close(sync);
}

}  // namespace tailrace::mcap
