#include "source/mcap_file.h"

#include "mcap/codec.h"

namespace tailrace::source {

using mcap::Opcode;
using State = FileStatus::State;

McapFile::McapFile(Setup setup)
    : setup_(std::move(setup)), status_{.path = setup_.path}, scanner_(setup_.file) {}

void McapFile::begin_segment(uint64_t offset) {
  // Two files that are alike so far may yet grow apart.
  std::optional<uint64_t> fingerprint;
  if (!following_ || (fingerprint_.ends_with_footer && offset < fingerprint_.size)) {
    fingerprint = fingerprint_.hash + offset;
  }
  segment_ = segments_.emplace_back(std::make_shared<Segment>(
      Segment{setup_.context, setup_.path, setup_.file, setup_.origin,
              std::make_unique<ChannelTable>(setup_.pool, setup_.context.problems,
                                             setup_.foreign_recording, fingerprint)}));
  joiner_.finish(updates_);
  scan_ = {};
  segment_damaged_ = false;
}

Status McapFile::poll(const Emit& emit, const Pass& pass) {
  if (status_.state == State::failed) return {};
  following_ = pass.following;
  Status outcome = read_new(emit, pass);
  if (!outcome.ok()) status_.state = State::failed;
  return outcome;
}

Status McapFile::read_new(const Emit& emit, const Pass& pass) {
  TR_ASSIGN(status_.bytes, setup_.file->size());
  if (scanner_.offset() == 0) {
    TR_TRY(mcap::check_file(*setup_.file));
    TR_ASSIGN(fingerprint_, take_fingerprint(*setup_.file));
    segments_.clear();
    begin_segment(0);
    const auto summary = mcap::read_summary(*setup_.file, Block::target_size);
    scanner_ = mcap::Scanner(setup_.file, summary ? summary->file_size : 0);
    if (summary) TR_TRY(read_indexed(*summary, emit, pass));
  }
  return scan(scanner_, emit, pass);
}

Status McapFile::read_indexed(const mcap::Summary& summary, const Emit& emit, const Pass& pass) {
  take_header(summary.header);
  for (const mcap::Schema& schema : summary.schemas) segment_->channels->add(schema);
  for (const mcap::Channel& channel : summary.channels) segment_->channels->add(channel);
  for (const mcap::Metadata& metadata : summary.metadata) take_metadata(metadata);
  for (const mcap::AttachmentIndex& attachment : summary.attachments) take_attachment(attachment);
  publish(emit);

  for (const mcap::ChunkGroup& group : summary.groups) {
    if (pass.stop.stop_requested()) break;
    // By the index, so that a damaged chunk does not shift the ordinals of all that follows.
    Ordinals after;
    for (const mcap::ChunkGroup::ChannelCount& count : group.counts) {
      after[count.channel_id] = next_ordinal(scan_.ordinals, count.channel_id) + count.messages;
    }
    if (!describe_indexed(segment_, group, scan_.ordinals, *setup_.ledger, updates_)) {
      TR_ASSIGN(Buffer records, setup_.file->read(group.offset, group.records_end - group.offset));
      scan_block(group.offset, std::move(records));
    }
    for (const auto& [channel_id, next] : after) scan_.ordinals[channel_id] = next;
    publish(emit);
  }
  begin_segment(summary.file_size);
  return {};
}

Status McapFile::scan(mcap::Scanner& scanner, const Emit& emit, const Pass& pass) {
  pass.progress.begin("Reading", status_.bytes);
  Status outcome;
  while (!pass.stop.stop_requested()) {
    const bool at_end = scanner.between_files() && scanner.offset() > 0;
    status_.state = at_end ? State::finished : State::unfinished;
    pass.progress.done = status_.bytes_read = scanner.offset();
    if (at_end && pass.stop_at_first_end) break;
    const auto next = scanner.next();
    outcome = next.status();
    if (!next.ok()) break;
    const std::optional<mcap::Record>& record = *next;
    if (!record) break;
    if (const Status taken = take(*record, scanner, emit); !taken.ok()) {
      segment_damaged_ = true;
      segment_->report_damage(concat("at byte ", record->offset, ", ", taken.message()));
    }
    if (record->opcode == Opcode::data_end && scanner.skip_damaged_summary()) {
      begin_segment(scanner.offset());
    }
  }
  end_block(emit);
  if (outcome.code() != StatusCode::damaged) return outcome;
  status_.state = State::failed;
  segment_->report_damage("skipped the rest of the file: " + outcome.message());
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
    begin_segment(scanner.offset());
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
  if (!records_.empty()) scan_block(records_offset_, std::exchange(records_, {}));
  uncompressed_size_ = 0;
  publish(emit);
}

void McapFile::scan_block(uint64_t offset, Buffer records) {
  const auto block = std::make_shared<Block>(segment_, offset, offset + records.size());
  // Whoever follows a file is about to ask for its newest rows.
  const store::Keep keep = following_ ? store::Keep::yes : store::Keep::no;
  const auto unpacked = block->scan(std::move(records), scan_, *setup_.ledger, keep);
  segment_damaged_ |= !unpacked->faults.empty();
  const std::vector<MessageChunkPtr> chunks = describe_unpacked(block, *unpacked, updates_);
  if (!following_) return;
  for (const MessageChunkPtr& chunk : chunks) block->note_reader(chunk);
  joiner_.add(segment_, block, *unpacked, chunks, updates_);
}

void McapFile::forget(const Emit& emit) {
  joiner_ = {};
  setup_.ledger->forget(*setup_.file);
  for (const auto& segment : segments_) {
    for (const Binding* binding : segment->channels->topics()) {
      updates_[binding->channel->recording].deleted_files = {setup_.file.get()};
    }
  }
  publish(emit);
}

void McapFile::take_header(const mcap::Header& header) {
  status_.profile = header.profile;
  status_.library = header.library;
}

void McapFile::take_metadata(const mcap::Metadata& metadata) {
  if (auto recording = mcap::read_recording_info(metadata)) {
    const std::string id = recording->id;
    updates_[id].recording = std::move(*recording);
  } else {
    status_.metadata.push_back({metadata.name, metadata.metadata});
  }
}

void McapFile::take_attachment(const mcap::AttachmentIndex& attachment) {
  if (attachment.name == mcap::span_index_name) return;
  status_.attachments.push_back(
      {attachment.name, attachment.media_type, attachment.data_size, attachment.offset});
}

void McapFile::publish(const Emit& emit) {
  for (ChannelPtr& channel : setup_.pool->take_new()) {
    updates_[channel->recording].channels.push_back(channel);
  }
  if (!updates_.empty()) emit(std::exchange(updates_, {}));
}

}  // namespace tailrace::source
