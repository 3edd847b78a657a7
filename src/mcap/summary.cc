#include "mcap/summary.h"

#include <algorithm>
#include <set>

#include "mcap/codec.h"
#include "mcap/index_check.h"

namespace tailrace::mcap {
namespace {

template <typename T>
Result<T> read_parsed(const InputFile& file, uint64_t offset) {
  TR_ASSIGN(const Buffer body, read_record(file, offset, T::opcode));
  return parse<T>(body.bytes());
}

/// Whether the indexes account for all that the statistics count.
bool is_complete(const Summary& summary) {
  if (summary.attachments.size() != summary.statistics.attachment_count ||
      summary.metadata.size() != summary.statistics.metadata_count) {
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
  std::vector<uint64_t> counts(channels.empty() ? 0 : *channels.rbegin() + 1);
  uint64_t start_time = UINT64_MAX;
  uint64_t end_time = 0;
  uint64_t previous_end = 0;
  for (const ChunkGroup& group : summary.groups) {
    if (group.offset < std::exchange(previous_end, group.end)) return false;
    for (const ChunkGroup::ChannelCount& count : group.counts) {
      if (!channels.contains(count.channel_id)) return false;
      messages += count.messages;
      counts[count.channel_id] += count.messages;
      start_time = std::min(start_time, count.start_time);
      end_time = std::max(end_time, count.end_time);
    }
  }
  const Statistics& statistics = summary.statistics;
  for (const auto& [id, count] : statistics.channel_message_counts) {
    if (count != (id < counts.size() ? counts[id] : 0)) return false;
  }
  // Some writers take a time of 0 for none, and so begin too late.
  return messages == statistics.message_count &&
         (messages == 0 ||
          (start_time <= statistics.message_start_time && end_time >= statistics.message_end_time));
}

/// `unread` is how many of the file's bytes no metadata has claimed. Indexes that claim more point
/// to the same bytes, which would be kept once for each.
bool add_metadata(const InputFile& file, Bytes metadata_index, uint64_t& unread, Summary& summary) {
  MetadataIndex index;
  if (!parse_into(index, metadata_index)) return false;
  const Result<Buffer> body = read_record(file, index.offset, Opcode::metadata);
  if (!body.ok() || body->size() > unread) return false;
  unread -= body->size();
  Metadata& metadata = summary.metadata.emplace_back();
  return parse_into(metadata, body->bytes()) && metadata.name == index.name;
}

/// Takes any record but a chunk index. False if it is malformed, or has no place in a summary.
bool add_record(const InputFile& file, const Record& record, uint64_t& unread, Summary& summary) {
  switch (record.opcode) {
    case Opcode::schema: return parse_into(summary.schemas.emplace_back(), record.body);
    case Opcode::channel: return parse_into(summary.channels.emplace_back(), record.body);
    case Opcode::statistics: return parse_into(summary.statistics, record.body);
    case Opcode::attachment_index:
      return parse_into(summary.attachments.emplace_back(), record.body);
    case Opcode::metadata_index: return add_metadata(file, record.body, unread, summary);
    case Opcode::chunk_index:
    case Opcode::summary_offset: return true;
    default: return record.opcode > Opcode::data_end;
  }
}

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

Status check_against_data(const InputFile& file, const SummaryPlace& place, uint64_t data_end,
                          const Summary& summary) {
  IndexCheck check(file, data_end);
  TR_TRY(walk_summary(file, place, [&](const Record& record) {
    return record.opcode != Opcode::chunk_index || check.add(record.body);
  }));
  const auto matches = [&](const AttachmentIndex& index) { return check.matches(index); };
  const bool agrees = check.finish() && check.attachment_count() == summary.attachments.size() &&
                      check.metadata_count() == summary.metadata.size() &&
                      std::ranges::all_of(summary.attachments, matches);
  return agrees ? Status() : damaged("the summary does not match the data");
}

Result<std::optional<Summary>> try_read_summary(const InputFile& file, uint64_t group_size) {
  TR_ASSIGN(const SummaryPlace place, find_summary(file, 0));
  // In files joined end to end the footer counts from its own file's start, so it points to
  // something else. Find that out before reading all from there.
  constexpr size_t data_end_size = record_prefix_size + sizeof(uint32_t);
  TR_TRY(read_parsed<DataEnd>(file, place.start - data_end_size).status());

  Summary summary{.file_size = place.end + tail_size};
  bool has_statistics = false;
  uint64_t unread = summary.file_size;
  TR_TRY(walk_summary(file, place, [&](const Record& record) {
    has_statistics |= record.opcode == Opcode::statistics;
    return add_record(file, record, unread, summary);
  }));
  if (!has_statistics) return std::nullopt;

  // A second pass, since the attachments that say how to group the chunks are listed after them.
  ChunkGrouper grouper(SpanReader(file).find(summary.attachments), group_size, place.start);
  TR_TRY(walk_summary(file, place, [&](const Record& record) {
    return record.opcode != Opcode::chunk_index || grouper.add(record.body);
  }));
  summary.groups = std::move(grouper).finish();
  if (!is_complete(summary)) return std::nullopt;
  if (place.footer.summary_crc == 0) {
    TR_TRY(check_against_data(file, place, place.start - data_end_size, summary));
  }
  TR_ASSIGN(summary.header, read_parsed<Header>(file, magic.size()));
  return summary;
}

}  // namespace

std::optional<Summary> read_summary(const InputFile& file, uint64_t group_size) {
  // An I/O error that matters will come up again in the scan, which reports it.
  auto summary = try_read_summary(file, group_size);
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
  if (offset > INT64_MAX / 2) return damaged("no record can start at byte ", offset);
  TR_ASSIGN(const Buffer prefix, file.read(offset, record_prefix_size));
  const auto length = load<uint64_t>(&prefix.bytes()[1]);
  if (static_cast<Opcode>(prefix.bytes()[0]) != opcode || length > max_record_size) {
    return damaged("no ", name_of(opcode), " record starts at byte ", offset);
  }
  TR_ASSIGN(const uint64_t size, file.size());
  if (offset + record_prefix_size + length > size) {
    return damaged("the ", name_of(opcode), " record at byte ", offset,
                   " runs past the file's end");
  }
  return file.read(offset + record_prefix_size, length);
}

}  // namespace tailrace::mcap
