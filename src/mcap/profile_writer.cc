#include "mcap/profile_writer.h"

#include <algorithm>

#include "base/errors.h"
#include "mcap/side_channel.h"

namespace tailrace::mcap {
namespace {

/// Timed flushes make small chunks. A span gathers them to a size that is worth an index entry.
constexpr uint64_t span_size = uint64_t{1} << 20;
constexpr size_t spans_per_attachment = 256;

uint32_t index_of(const ChannelSpec& spec, bool copy) { return spec.number * 2 + (copy ? 1 : 0); }

Time stamp_of(const Row& row) { return row.copied_at.value_or(row.log_time); }

/// Whether a reader would find the row in the run.
bool is_next(const Run& run, const Row& row) {
  if (run.adoptions) return stamp_of(row) >= run.adoptions->stamps.at(run.count - 1);
  // A message may be copied again and again, and runs that overlap in part could not be told apart.
  if (run.copy) return false;
  // A reader finds a run by the 32 bits that a message stores, so none may cross their wrap.
  return row.sequence == run.first_sequence + run.count && static_cast<uint32_t>(row.sequence) != 0;
}

bool continues(const Run& run, const Row& row) {
  if (row.fields ? run.fields != *row.fields : run.fields.has_value()) return false;
  return is_next(run, row) && std::ranges::equal(run.timelines, row.timelines, {},
                                                 &Run::Timeline::name, &TimelineValue::name);
}

ChannelOwner owner_of(const ChannelSpec& spec, const ProfileOptions& options) {
  return spec.owner_or(options.recording.id, options.writer);
}

}  // namespace

ProfileWriter::ProfileWriter(std::unique_ptr<OutputFile> file, ProfileOptions options)
    : options_(std::move(options)),
      // Chunks end only in flush(), which puts their runs in them.
      writer_(std::move(file), {.header = {options_.profile, "tailrace " TAILRACE_VERSION},
                                .compression = options_.compression,
                                .chunk_size = SIZE_MAX,
                                .scratch_folder = options_.scratch_folder}),
      runs_channel_(side_channel_spec(options_.profile)) {}

Result<ProfileWriter> ProfileWriter::open(std::unique_ptr<OutputFile> file,
                                          ProfileOptions options) {
  ProfileWriter opened(std::move(file), std::move(options));
  if (opened.options_.recording.id.empty()) return opened;
  Metadata record = to_metadata(opened.options_.recording, opened.options_.file_id);
  if (!opened.options_.series_file.empty())
    record.metadata.emplace(series_file_key, opened.options_.series_file);
  if (!opened.options_.journal.empty())
    record.metadata.emplace(journal_key, opened.options_.journal);
  TR_TRY(opened.writer_.write(record));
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
  const auto [recording, stream, adopted] = owner_of(spec, options_);
  write_tag({recording, stream.writer, stream.channel, spec.role, copy, spec.carry, adopted},
            channel.metadata);
  return writer_.add(std::move(channel));
}

Status ProfileWriter::add(const ChannelSpec& spec, bool copy) {
  const uint32_t index = index_of(spec, copy);
  if (index >= channels_.size()) channels_.resize(index + 1);
  if (ChannelState& channel = channels_[index]; channel.id == 0) {
    TR_ASSIGN(channel.id, declare(spec, copy));
    channel.stream = owner_of(spec, options_).stream;
  }
  return {};
}

Status ProfileWriter::write(const Row& row) {
  TR_TRY(append(row));
  return chunk_is_full() ? flush(Writer::Pace::behind) : Status();
}

Status ProfileWriter::write(const Attachment& attachment) {
  // A span is read in one piece, so it must not reach across.
  if (!stalled()) TR_TRY(flush());
  end_span();
  return writer_.write(attachment);
}

Status ProfileWriter::append(const Row& row) {
  const uint32_t index = index_of(*row.channel, row.copied_at.has_value());
  if (index >= channels_.size() || channels_[index].id == 0) [[unlikely]] {
    TR_TRY(add(*row.channel, row.copied_at.has_value()));
  }
  ChannelState& channel = channels_[index];
  const auto log_time = static_cast<uint64_t>(stamp_of(row));
  TR_TRY(writer_.write(Message{channel.id,
                               static_cast<uint32_t>(row.sequence),
                               log_time,
                               static_cast<uint64_t>(row.publish_time),
                               {row.payload}}));
  if (channel.log_times.empty()) chunk_channels_.push_back(index);
  channel.log_times.include(row.log_time);
  channel.publish_times.include(row.publish_time);
  chunk_start_time_ = std::min(chunk_start_time_, log_time);
  if (!row.copied_at) ++chunk_rows_;
  extend_run(channel, row);
  return {};
}

void ProfileWriter::start_run(ChannelState& channel, const Row& row) {
  Run& run = channel.run;
  if (run.count > 0) end_run(channel);
  run.channel = channel.stream.channel;
  if (channel.stream.writer != options_.writer) run.writer = channel.stream.writer;
  run.copy = row.copied_at.has_value();
  run.first_sequence = row.adoption ? 0 : row.sequence;
  if (row.adoption) run.adoptions.emplace();
  if (row.fields) run.fields = *row.fields;
  for (const TimelineValue& value : row.timelines) {
    run.timelines.push_back({std::string(value.name), value.kind});
  }
  channel.run_times.assign(row.timelines.size(), TimeRange());
}

void ProfileWriter::extend_run(ChannelState& channel, const Row& row) {
  Run& run = channel.run;
  if (run.count == 0 || !continues(run, row)) start_run(channel, row);
  ++run.count;
  run.order.push(static_cast<Time>(static_cast<uint64_t>(row.order) - row.log_time));
  run.keys.push(static_cast<int64_t>(row.key));
  if (run.copy) run.log_time.push(row.log_time);
  if (run.adoptions && row.adoption) {
    run.adoptions->push(stamp_of(row), *row.adoption);
    span().identities[channel.id].insert(row.adoption->identity());
  }
  for (size_t i = 0; i < row.timelines.size(); ++i) {
    run.timelines[i].times.push(row.timelines[i].time);
    channel.run_times[i].include(row.timelines[i].time);
  }
}

void ProfileWriter::end_run(ChannelState& channel) {
  Run run = std::exchange(channel.run, {});
  for (size_t i = 0; i < run.timelines.size(); ++i) {
    widen(span().bounds[channel.id], run.timelines[i].name, run.timelines[i].kind,
          channel.run_times[i]);
  }
  if (!run.adoptions) {
    span().identities[channel.id].insert(
        {channel.stream, run.first_sequence, run.first_sequence + run.count - 1});
  }
  if (!run.is_implied()) ended_runs_.push_back(std::move(run));
}

Status ProfileWriter::flush(Writer::Pace pace) {
  if (stalled() || chunk_channels_.empty())
    TR_TRY(writer_.write_ended(stalled() ? Writer::Pace::now : pace));
  if (chunk_channels_.empty()) return {};
  for (const uint32_t index : std::exchange(chunk_channels_, {})) {
    ChannelState& channel = channels_[index];
    auto& bounds = span().bounds[channel.id];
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
      TR_ASSIGN(runs_channel_id_, declare(runs_channel_, /*copy=*/false));
    }
    runs = wrap_runs(encode_runs(std::exchange(ended_runs_, {})), runs_channel_.message_encoding);
    preface = Message{runs_channel_id_, runs_sequence_++, time, time, {runs.bytes()}};
  }
  span().uncompressed_size +=
      writer_.open_chunk_size() + (preface ? message_overhead + preface->data.size() : 0);
  while (!unwritten_.empty() && unwritten_.front().end <= writer_.written_size())
    unwritten_.pop_front();
  EndedChunk& ended = unwritten_.emplace_back(std::exchange(chunk_rows_, 0));
  Status status =
      writer_.end_chunk(pace, preface, [&span = span(), &ended](const ChunkIndex& chunk) {
        if (span.end == 0) span.offset = chunk.chunk_start_offset;
        span.end = chunk.end();
        ended.end = chunk.chunk_start_offset + chunk.chunk_length;
      });
  if (span().uncompressed_size >= span_size) end_span();
  return status.ok() && spans_.size() > spans_per_attachment ? write_spans() : status;
}

uint64_t ProfileWriter::unwritten_rows() const {
  uint64_t rows = chunk_rows_;
  for (const EndedChunk& chunk : unwritten_) {
    if (chunk.end > writer_.written_size()) rows += chunk.rows;
  }
  return rows;
}

void ProfileWriter::end_span() {
  if (span().uncompressed_size > 0) spans_.emplace_back();
}

Status ProfileWriter::write_spans() {
  end_span();
  if (spans_.size() == 1) return {};
  TR_TRY(writer_.write_ended());
  const std::vector<Span> ended(std::move_iterator(spans_.begin()),
                                std::move_iterator(spans_.end() - 1));
  spans_.erase(spans_.begin(), spans_.end() - 1);
  const Buffer index = encode_spans(ended);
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
