#include "source/ros/bag_file.h"

#include <algorithm>

#include "mcap/side_channel.h"
#include "source/ros/bag_container.h"
#include "source/ros/bag_record.h"

namespace tailrace::source::ros {
namespace {

using State = FileStatus::State;

/// A loss of power can leave zeros where the last writes were to go.
Result<bool> is_zero_from(const InputFile& file, uint64_t offset) {
  Buffer window;
  const std::span<std::byte> space = window.extend(size_t{1} << 16);
  while (true) {
    TR_ASSIGN(const size_t count, file.read_at(offset, space));
    if (std::cmp_not_equal(std::ranges::count(space.first(count), std::byte{}), count))
      return false;
    if (count < space.size()) return true;
    offset += count;
  }
}

}  // namespace

Result<std::unique_ptr<FileReader>> BagFile::open(const Setup& setup) {
  TR_TRY(read_bag_header(*setup.file).status());
  return std::make_unique<BagFile>(setup);
}

BagFile::BagFile(Setup setup) : MessageFile(std::move(setup)) {
  edit_status().profile = mcap::ros1_profile;
  edit_status().end_marker = "index";
}

Status BagFile::read_new(const Emit& emit, const Pass& pass) {
  if (status().state == State::finished) return {};
  TR_ASSIGN(const std::optional<BagHeader> header, read_bag_header(file()));
  // Once the header points to an index, that is within this size.
  TR_ASSIGN(edit_status().bytes, file().size());
  if (!header || header->end > status().bytes) return {};
  if (offset_ == 0) TR_TRY(begin(*header, emit, pass));
  return status().state == State::finished ? Status() : scan(*header, emit, pass);
}

Status BagFile::begin(const BagHeader& header, const Emit& emit, const Pass& pass) {
  offset_ = header.end;
  Result<BagIndex> index = read_bag_index(file(), header, Block::target_size);
  TR_TRY(begin_container(std::make_shared<BagContainer>(setup().file), index.ok()));
  if (!index.ok()) return {};
  for (Declaration& connection : index->connections) segment().channels->add(std::move(connection));
  publish(emit);
  for (const mcap::ChunkGroup& group : index->groups) {
    if (pass.stop.stop_requested()) break;
    TR_TRY(add_indexed(group));
    publish(emit);
  }
  edit_status().bytes_read = index->end;
  edit_status().state = State::finished;
  return {};
}

Status BagFile::scan(const BagHeader& header, const Emit& emit, const Pass& pass) {
  pass.progress.begin("Reading", status().bytes);
  Status outcome;
  for (bool is_more = true; is_more && !pass.stop.stop_requested();) {
    const uint64_t start = offset_;
    for (uint64_t content_size = 0; is_more && content_size < Block::target_size;) {
      const auto next = next_step(header);
      outcome = next.status();
      const Step step = next.ok() ? next->value_or(Step()) : Step();
      is_more = step.size > 0;
      offset_ += step.size;
      content_size += step.content_size;
    }
    if (offset_ > start) {
      TR_ASSIGN(Block::Content content, segment().read(start, offset_));
      add_block(start, offset_, std::move(content));
      publish(emit);
    }
    pass.progress.done = edit_status().bytes_read = offset_;
  }
  const bool is_past_data = header.index_offset != 0 && offset_ >= header.index_offset;
  if (outcome.code() == StatusCode::damaged) {
    TR_ASSIGN(const bool is_blank, is_zero_from(file(), offset_));
    if (is_blank) return {};
    // A damaged index costs nothing, since all that it lists has been read.
    if (is_past_data) {
      edit_status().state = State::finished;
    } else {
      give_up(within(concat("the record at byte ", offset_), outcome));
    }
    return {};
  }
  if (is_past_data && chunk_infos_ >= header.chunks) edit_status().state = State::finished;
  return outcome;
}

Result<std::optional<BagFile::Step>> BagFile::next_step(const BagHeader& header) {
  TR_ASSIGN(const std::optional<BagHead> head, read_head(file(), offset_, scratch_));
  if (!head || offset_ + head->size > status().bytes) return std::nullopt;
  const uint64_t end = offset_ + head->record_size();
  if (offset_ < header.index_offset && end > header.index_offset && end > status().bytes) {
    return damaged("its length is wrong");
  }
  // The writer gives a chunk its sizes when it closes it.
  const bool is_open = head->op == Op::chunk && head->data_size == 0;
  if (is_open || end > status().bytes) {
    if (!head->is_plain_chunk()) return std::nullopt;
    is_in_open_chunk_ = is_open;
    return Step{head->size, head->size};
  }
  if (head->op != Op::message && head->op != Op::connection) is_in_open_chunk_ = false;
  if (head->op == Op::chunk_info) ++chunk_infos_;
  return Step{head->record_size(), head->size + std::max(head->data_size, head->content_size())};
}

}  // namespace tailrace::source::ros
