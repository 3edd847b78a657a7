#include "mcap/span_reader.h"

#include "mcap/codec.h"
#include "mcap/summary.h"

namespace tailrace::mcap {

static_assert(max_record_size <= UINT32_MAX);

void SpanReader::load(uint64_t attachment_offset) {
  if (std::exchange(loaded_offset_, attachment_offset) == attachment_offset) return;
  data_ = {};
  record_.reset();
  Result<Buffer> record = read_record(file_, attachment_offset, Opcode::attachment);
  if (!record.ok()) return;
  record_ = std::make_shared<const Buffer>(*std::move(record));
  // Our writer always gives it a CRC, and nothing else could tell that its bounds are right.
  const auto attachment = parse_attachment(record_->bytes());
  if (attachment.ok() && attachment->crc != 0) data_ = attachment->data;
}

std::vector<StoredSpan> SpanReader::find(std::span<const AttachmentIndex> attachments) {
  const Result<uint64_t> file_size = file_.size();
  if (!file_size.ok()) return {};
  uint64_t bytes_read = 0;
  std::vector<StoredSpan> spans;
  for (const AttachmentIndex& index : attachments) {
    if (index.name != span_index_name) continue;
    load(index.offset);
    // Indexes that point to the same bytes would have them read and listed once for each.
    bytes_read += record_ ? record_->size() : 0;
    if (bytes_read > *file_size) return {};
    for (const EncodedSpan& span : find_spans(data_, nullptr)) {
      spans.push_back({span.offset, span.end, span.uncompressed_size, index.offset,
                       static_cast<uint32_t>(span.encoded.data() - data_.data()),
                       static_cast<uint32_t>(span.encoded.size())});
    }
  }
  return spans;
}

std::optional<EncodedSpan> SpanReader::read(const StoredSpan& span) {
  load(span.attachment_offset);
  if (uint64_t{span.position} + span.size > data_.size()) return std::nullopt;
  return EncodedSpan{span.offset, span.end, span.uncompressed_size,
                     data_.subspan(span.position, span.size), record_};
}

}  // namespace tailrace::mcap
