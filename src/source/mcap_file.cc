#include "source/mcap_file.h"

#include "mcap/codec.h"
#include "source/lost_definitions.h"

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
  segment().channels->fall_back_on(find_lost_definitions(segment(), offset));
  seen_ = {offset};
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
  return scan(emit, pass);
}

Status McapFile::read_indexed(mcap::Summary& summary, const Emit& emit, const Pass& pass) {
  segment().channels->fall_back_on({});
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

Status McapFile::scan(const Emit& emit, const Pass& pass) {
  pass.progress.begin("Reading", status().bytes);
  Status outcome;
  scanner_.set_may_grow(pass.following && !pass.has_ended);
  while (!pass.stop.stop_requested()) {
    const bool at_end = scanner_.between_files() && scanner_.offset() > 0;
    edit_status().state = at_end ? State::finished : State::unfinished;
    pass.progress.done = edit_status().bytes_read = scanner_.offset();
    if (at_end && pass.stop_at_first_end) break;
    const auto next = scanner_.next();
    if (!next.ok()) {
      const std::optional<mcap::Scanner::Skip> skip = scanner_.skip_damage();
      if (skip && pass_over(*skip, emit)) continue;
      if (!skip) outcome = next.status();
      break;
    }
    const std::optional<mcap::Record>& record = *next;
    if (!record) break;
    if (const Status taken = take(*record, emit); !taken.ok()) {
      seen_.is_damaged = true;
      segment().report_damage(concat("at byte ", record->offset, ", ", taken.message()));
    }
    if (record->opcode == Opcode::data_end && scanner_.skip_damaged_summary()) {
      begin_at(scanner_.offset());
    }
  }
  scanner_.release();
  end_block(emit);
  if (outcome.code() != StatusCode::damaged) return outcome;
  give_up(outcome);
  return {};
}

bool McapFile::pass_over(const mcap::Scanner::Skip& skip, const Emit& emit) {
  end_block(emit);
  const bool is_known = open_gap_ == skip.gap.begin;
  // A scan needs nothing of the summary.
  if (!skip.is_in_summary && (skip.has_landed || !is_known)) {
    segment().report_damage(skip.gap.describe());
    seen_.is_damaged = true;
  }
  open_gap_ = skip.gap.begin;
  if (!skip.has_landed) return false;
  leave_gap();
  if (skip.begins_file) begin_at(skip.gap.end);
  seen_.is_damaged |= skip.begins_file && !scanner_.between_files();
  seen_.follows_gap = true;
  return true;
}

// Without a CRC, only this tells that whole chunks were taken out.
Status McapFile::check_footer(const mcap::Footer& footer) const {
  if (seen_.is_damaged) return {};
  if (seen_.summary_start == 0 && footer.summary_offset_start > seen_.summary_offset_start) {
    return damaged("the footer shows that ",
                   count_of(footer.summary_offset_start - seen_.summary_offset_start, "byte"),
                   " are missing, with the end of the data");
  }
  if (seen_.summary_start == 0 || seen_.chunks >= seen_.chunks_in_summary ||
      footer.summary_start <= seen_.summary_start) {
    return {};
  }
  return damaged("the footer shows that ",
                 count_of(footer.summary_start - seen_.summary_start, "byte"), " with ",
                 count_of(seen_.chunks_in_summary - seen_.chunks, "chunk"), " are missing");
}

Status McapFile::take(const mcap::Record& record, const Emit& emit) {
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
  if ((record.opcode == Opcode::summary_offset || record.opcode == Opcode::footer) &&
      seen_.summary_offset_start == 0) {
    seen_.summary_offset_start = record.offset - seen_.start;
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
  } else if (record.opcode == Opcode::data_end) {
    seen_.summary_start = record.end() - seen_.start;
    if (!seen_.is_damaged) TR_TRY(scanner_.check_data_end(record));
  } else if (record.opcode == Opcode::statistics) {
    const auto statistics = mcap::parse<mcap::Statistics>(record.body);
    if (statistics.ok()) seen_.chunks_in_summary = statistics->chunk_count;
  } else if (record.opcode == Opcode::footer) {
    const auto footer = mcap::parse<mcap::Footer>(record.body);
    const Status checked = footer.ok() ? check_footer(*footer) : footer.status();
    begin_at(scanner_.offset());
    if (!checked.ok()) segment().report_damage(checked.message());
  }
  return {};
}

void McapFile::gather(const mcap::Record& record) {
  if (record.opcode == Opcode::chunk) ++seen_.chunks;
  seen_.follows_gap &= record.opcode == Opcode::message_index;
  if (records_.empty()) {
    // Only those of a chunk that was lost are of use: they tell how many messages it had.
    if (record.opcode == Opcode::message_index && !seen_.follows_gap) return;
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
    const Added added = add_block(records_offset_, end, std::exchange(records_, {}));
    seen_.is_damaged |= !added.is_sound;
    seen_.follows_gap = added.ends_in_skipped_chunk;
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
