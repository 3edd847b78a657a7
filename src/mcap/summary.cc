#include "mcap/summary.h"

#include <algorithm>
#include <set>

#include "mcap/codec.h"

namespace tailrace::mcap {
namespace {

template <typename T>
Result<T> read_parsed(const InputFile& file, uint64_t offset) {
  TR_ASSIGN(const Buffer body, read_record(file, offset, T::opcode));
  return parse<T>(body.bytes());
}

/// The distance between two message indexes tells how many entries the first has.
bool summarize(const ChunkIndex& index, uint64_t data_end, ChunkSummary& chunk) {
  if (std::max({index.chunk_start_offset, index.chunk_length, index.message_index_length,
                index.end()}) > data_end ||
      index.chunk_length > max_record_size || index.message_start_time > index.message_end_time) {
    return false;
  }
  chunk = {index.chunk_start_offset,
           index.chunk_start_offset + index.chunk_length,
           index.end(),
           index.uncompressed_size,
           index.message_start_time,
           index.message_end_time};
  std::vector<std::pair<uint64_t, uint16_t>> starts;
  for (const auto& [id, offset] : index.message_index_offsets) starts.emplace_back(offset, id);
  std::ranges::sort(starts, std::greater());
  uint64_t end = chunk.end;
  for (const auto& [start, id] : starts) {
    if (start < chunk.records_end || start > end || end - start < MessageIndex::empty_size) {
      return false;
    }
    const uint64_t count = (end - start - MessageIndex::empty_size) / sizeof(MessageIndex::Entry);
    if (count > 0) chunk.counts.push_back({id, static_cast<uint32_t>(count)});
    end = start;
  }
  return true;
}

class SummaryReader {
 public:
  SummaryReader(const InputFile& file, uint64_t data_end) : file_(file), data_end_(data_end) {}

  bool add(const Record& record) {
    switch (record.opcode) {
      case Opcode::schema: return parse_into(summary.schemas.emplace_back(), record.body);
      case Opcode::channel: return parse_into(summary.channels.emplace_back(), record.body);
      case Opcode::statistics: return parse_into(statistics_.emplace(), record.body);
      case Opcode::attachment_index:
        return parse_into(summary.attachments.emplace_back(), record.body);
      case Opcode::chunk_index: return add_chunk(record);
      case Opcode::metadata_index: return add_metadata(record);
      case Opcode::summary_offset: return true;
      default: return record.opcode > Opcode::data_end;
    }
  }

  /// Whether the indexes account for all that the statistics count.
  bool complete() const {
    if (!statistics_ || summary.attachments.size() != statistics_->attachment_count ||
        summary.metadata.size() != statistics_->metadata_count) {
      return false;
    }
    std::set<uint16_t> schemas = {0};
    std::set<uint16_t> channels;
    for (const Schema& schema : summary.schemas) schemas.insert(schema.id);
    for (const Channel& channel : summary.channels) {
      if (!schemas.contains(channel.schema_id)) return false;
      channels.insert(channel.id);
    }
    uint64_t messages = 0;
    uint64_t previous_end = 0;
    for (const ChunkSummary& chunk : summary.chunks) {
      if (chunk.offset < std::exchange(previous_end, chunk.end)) return false;
      for (const auto& [id, count] : chunk.counts) {
        if (!channels.contains(id)) return false;
        messages += count;
      }
    }
    return messages == statistics_->message_count;
  }

  Summary summary;

 private:
  bool add_chunk(const Record& record) {
    ChunkIndex index;
    return parse_into(index, record.body) &&
           summarize(index, data_end_, summary.chunks.emplace_back());
  }

  bool add_metadata(const Record& record) {
    MetadataIndex index;
    if (!parse_into(index, record.body)) return false;
    Result<Metadata> metadata = read_parsed<Metadata>(file_, index.offset);
    if (metadata.ok()) summary.metadata.push_back(*std::move(metadata));
    return metadata.ok();
  }

  const InputFile& file_;
  uint64_t data_end_;
  std::optional<Statistics> statistics_;
};

/// Where a file's summary lies, by the footer at the file's end.
struct SummaryPlace {
  uint64_t start = 0;
  uint64_t end = 0;
  Footer footer;
};

/// `file_start` is where the last of several joined files begins. Its footer counts from there.
Result<SummaryPlace> find_summary(const InputFile& file, uint64_t file_start) {
  TR_ASSIGN(const uint64_t size, file.size());
  if (size < file_start + magic.size() + tail_size) return not_found("the file is too short");
  const uint64_t end = size - tail_size;
  TR_ASSIGN(const Buffer tail, file.read(end, tail_size));
  const std::optional<Footer> footer = parse_tail(tail.bytes());
  if (!footer || footer->summary_start <= magic.size() ||
      footer->summary_start > end - file_start) {
    return not_found("no footer points to a summary");
  }
  return SummaryPlace{file_start + footer->summary_start, end, *footer};
}

/// Gives `take` each record, a window of the file at a time, and then checks the CRC. `take`
/// returns whether the record is sound.
Status walk_summary(const InputFile& file, const SummaryPlace& place, const auto& take) {
  constexpr uint64_t window_size = uint64_t{1} << 18;
  uint32_t crc = 0;
  uint64_t wanted = window_size;
  for (uint64_t offset = place.start; offset < place.end;) {
    TR_ASSIGN(const Buffer window, file.read(offset, std::min(wanted, place.end - offset)));
    RecordCursor cursor(window.bytes());
    uint64_t used = 0;
    for (Record record; cursor.next(record); used = record.end()) {
      if (!take(record)) return damaged("a record of the summary is malformed");
    }
    crc = crc32(window.bytes().first(used), crc);
    offset += used;
    wanted = window_size;
    if (used > 0) continue;
    const uint64_t length =
        window.size() < record_prefix_size ? UINT64_MAX : load<uint64_t>(&window.bytes()[1]);
    if (length > max_record_size || record_prefix_size + length > place.end - offset) {
      return damaged("a record runs past the summary's end");
    }
    wanted = record_prefix_size + length;
  }
  Buffer footer;
  serialize(place.footer, footer);
  crc = crc32(footer.bytes().first(Footer::size - sizeof crc), crc);
  if (place.footer.summary_crc == 0 || place.footer.summary_crc == crc) return {};
  return damaged("the summary fails its CRC check");
}

bool belongs_in_summary(const Record& record) {
  switch (record.opcode) {
    case Opcode::schema: return parse<Schema>(record.body).ok();
    case Opcode::channel: return parse<Channel>(record.body).ok();
    case Opcode::chunk_index:
    case Opcode::attachment_index:
    case Opcode::statistics:
    case Opcode::metadata_index:
    case Opcode::summary_offset: return true;
    default: return record.opcode > Opcode::data_end;
  }
}

Result<std::optional<Summary>> try_read_summary(const InputFile& file) {
  TR_ASSIGN(const SummaryPlace place, find_summary(file, 0));
  // In files joined end to end the footer counts from its own file's start, so it points to
  // something else. Find that out before reading all from there.
  constexpr size_t data_end_size = record_prefix_size + sizeof(uint32_t);
  TR_TRY(read_parsed<DataEnd>(file, place.start - data_end_size).status());

  SummaryReader reader(file, place.start);
  TR_TRY(walk_summary(file, place, [&](const Record& record) { return reader.add(record); }));
  std::ranges::sort(reader.summary.chunks, {}, &ChunkSummary::offset);
  if (!reader.complete()) return std::nullopt;
  TR_ASSIGN(reader.summary.header, read_parsed<Header>(file, magic.size()));
  reader.summary.file_size = place.end + tail_size;
  return std::move(reader.summary);
}

}  // namespace

std::optional<Summary> read_summary(const InputFile& file) {
  // An I/O error that matters will come up again in the scan, which reports it.
  auto summary = try_read_summary(file);
  return summary.ok() ? *std::move(summary) : std::nullopt;
}

std::optional<uint64_t> end_of_damaged_summary(const InputFile& file, uint64_t file_start,
                                               uint64_t data_end) {
  const Result<SummaryPlace> place = find_summary(file, file_start);
  if (!place.ok() || place->start != data_end) return std::nullopt;
  // Files of one layout that were joined end to end would pass for one with a long summary.
  bool meets_footer = false;
  const Status walked = walk_summary(file, *place, [&](const Record& record) {
    meets_footer = record.opcode == Opcode::footer && record.body.size() == Footer::body_size;
    return belongs_in_summary(record);
  });
  if (meets_footer || walked.code() != StatusCode::damaged) return std::nullopt;
  return place->end + tail_size;
}

Result<Buffer> read_record(const InputFile& file, uint64_t offset, Opcode opcode) {
  TR_ASSIGN(const Buffer prefix, file.read(offset, record_prefix_size));
  const auto length = load<uint64_t>(&prefix.bytes()[1]);
  if (static_cast<Opcode>(prefix.bytes()[0]) != opcode || length > max_record_size) {
    return damaged("no ", name_of(opcode), " record starts at byte ", offset);
  }
  return file.read(offset + record_prefix_size, length);
}

}  // namespace tailrace::mcap
