#include "source/mcap_file.h"

#include "mcap/codec.h"

namespace tailrace::source {

using mcap::Opcode;
using State = FileStatus::State;

McapFile::McapFile(Setup setup) : MessageFile(std::move(setup)), scanner_(this->setup().file) {}

void McapFile::begin_at(uint64_t offset) {
  // Two files that are alike so far may yet grow apart.
  std::optional<uint64_t> fingerprint;
  if (!is_following() || (fingerprint_.ends_with_footer && offset < fingerprint_.size)) {
    fingerprint = fingerprint_.hash + offset;
  }
  begin_segment(fingerprint);
  segment_damaged_ = false;
}

Status McapFile::read_new(const Emit& emit, const Pass& pass) {
  if (scanner_.offset() == 0) {
    TR_TRY(mcap::check_file(file()));
    TR_ASSIGN(fingerprint_, take_fingerprint(file()));
    drop_segments();
    begin_at(0);
    auto summary = mcap::read_summary(file(), Block::target_size);
    scanner_ = mcap::Scanner(setup().file, summary ? summary->file_size : 0);
    if (summary) TR_TRY(read_indexed(*summary, emit, pass));
  }
  return scan(scanner_, emit, pass);
}

Status McapFile::read_indexed(mcap::Summary& summary, const Emit& emit, const Pass& pass) {
  take_header(summary.header);
  for (const mcap::Schema& schema : summary.schemas) segment().channels->add(schema);
  for (const mcap::Channel& channel : summary.channels) segment().channels->add(channel);
  for (const mcap::Metadata& metadata : summary.metadata) take_metadata(metadata);
  for (const mcap::AttachmentIndex& attachment : summary.attachments) take_attachment(attachment);
  publish(emit);

  mcap::SpanReader spans(file());
  for (std::span rest(summary.groups); !rest.empty() && !pass.stop.stop_requested();) {
    TR_ASSIGN(const size_t count, add_some_indexed(rest, spans));
    rest = rest.subspan(count);
    publish(emit);
  }
  begin_at(summary.file_size);
  return {};
}

Status McapFile::scan(mcap::Scanner& scanner, const Emit& emit, const Pass& pass) {
  pass.progress.begin("Reading", status().bytes);
  Status outcome;
  while (!pass.stop.stop_requested()) {
    const bool at_end = scanner.between_files() && scanner.offset() > 0;
    edit_status().state = at_end ? State::finished : State::unfinished;
    pass.progress.done = edit_status().bytes_read = scanner.offset();
    if (at_end && pass.stop_at_first_end) break;
    const auto next = scanner.next();
    outcome = next.status();
    if (!next.ok()) break;
    const std::optional<mcap::Record>& record = *next;
    if (!record) break;
    if (const Status taken = take(*record, scanner, emit); !taken.ok()) {
      segment_damaged_ = true;
      segment().report_damage(concat("at byte ", record->offset, ", ", taken.message()));
    }
    if (record->opcode == Opcode::data_end && scanner.skip_damaged_summary()) {
      begin_at(scanner.offset());
    }
  }
  end_block(emit);
  if (outcome.code() != StatusCode::damaged) return outcome;
  give_up(outcome);
  return {};
}

Status McapFile::take(const mcap::Record& record, const mcap::Scanner& scanner, const Emit& emit) {
  switch (record.opcode) {
    case Opcode::schema:
    case Opcode::channel:
    case Opcode::message:
    case Opcode::chunk:
    case Opcode::message_index:
      gather(record);
      if (uncompressed_size_ >= Block::target_size) end_block(emit);
      return {};
    default: end_block(emit);
  }
  if (record.opcode == Opcode::header) {
    TR_ASSIGN(const auto header, mcap::parse<mcap::Header>(record.body));
    take_header(header);
  } else if (record.opcode == Opcode::metadata) {
    TR_ASSIGN(const auto metadata, mcap::parse<mcap::Metadata>(record.body));
    take_metadata(metadata);
  } else if (record.opcode == Opcode::attachment) {
    TR_ASSIGN(const auto attachment, mcap::parse_attachment(record.body));
    take_attachment(
        mcap::AttachmentIndex::of(attachment, record.offset, record.end() - record.offset));
  } else if (record.opcode == Opcode::data_end && !segment_damaged_) {
    TR_TRY(scanner.check_data_end(record));
  } else if (record.opcode == Opcode::footer) {
    begin_at(scanner.offset());
  }
  return {};
}

void McapFile::gather(const mcap::Record& record) {
  if (records_.empty()) {
    if (record.opcode == Opcode::message_index) return;
    records_offset_ = record.offset;
  }
  records_.put(record.opcode);
  records_.put(uint64_t{record.body.size()});
  records_.append(record.body);
  mcap::Chunk chunk;
  const bool is_chunk = record.opcode == Opcode::chunk && mcap::parse_into(chunk, record.body);
  uncompressed_size_ +=
      std::max<uint64_t>(is_chunk ? chunk.uncompressed_size : 0, record.body.size());
}

void McapFile::end_block(const Emit& emit) {
  if (!records_.empty()) {
    const uint64_t end = records_offset_ + records_.size();
    segment_damaged_ |= !add_block(records_offset_, end, std::exchange(records_, {}));
  }
  uncompressed_size_ = 0;
  publish(emit);
}

void McapFile::take_header(const mcap::Header& header) {
  edit_status().profile = header.profile;
  edit_status().library = header.library;
}

void McapFile::take_metadata(const mcap::Metadata& metadata) {
  if (auto recording = mcap::read_recording_info(metadata)) {
    const std::string id = recording->id;
    updates()[id].recording = std::move(*recording);
  } else {
    edit_status().metadata.push_back({metadata.name, metadata.metadata});
  }
}

void McapFile::take_attachment(const mcap::AttachmentIndex& attachment) {
  if (attachment.name == mcap::span_index_name) return;
  edit_status().attachments.push_back(
      {attachment.name, attachment.media_type, attachment.data_size, attachment.offset});
}

}  // namespace tailrace::source
