#include "log/journal/catalog.h"

#include <algorithm>

#include "base/errors.h"
#include "log/frame.h"
#include "log/journal/format.h"
#include "mcap/codec.h"

namespace tailrace::detail::journal {
namespace {

constexpr uint32_t least_ring_bits = 12;
constexpr uint32_t most_ring_bits = 31;

template <typename Body>
Result<Body> decode(Bytes bytes) {
  Body body;
  if (!mcap::parse_into(body, bytes)) return damaged("it is malformed");
  return body;
}

std::vector<std::string> names_in(const mcap::KeyValues& set) {
  std::vector<std::string> names;
  for (const auto& [name, nothing] : set) names.push_back(name);
  return names;
}

Status take_stream(Catalog& catalog, const Entry& entry, Bytes bytes) {
  TR_ASSIGN(StreamBody body, decode<StreamBody>(bytes));
  TR_ASSIGN(const std::optional<mcap::ChannelTag> tag, mcap::read_tag(body.channel.metadata));
  if (!tag || tag->role == mcap::Role::runs) return damaged("it describes no channel");
  mcap::ChannelSpec spec{static_cast<uint32_t>(catalog.streams.size() + 1),
                         tag->role,
                         std::move(body.channel.topic),
                         std::move(body.channel.message_encoding),
                         std::move(body.schema),
                         std::move(body.channel.metadata),
                         tag->carry,
                         mcap::ChannelOwner{tag->recording, {tag->writer, tag->number}}};
  catalog.streams.try_emplace(entry.number, std::move(spec), entry.word);
  return {};
}

Status take_ring(Catalog& catalog, const Entry& entry, uint64_t file_size) {
  if (entry.number < least_ring_bits || entry.number > most_ring_bits) {
    return damaged("no ring has its size");
  }
  const auto end_of = [](const Catalog::Ring& ring) {
    return ring.offset + ring.capacity + sizeof(RingPositions);
  };
  const Catalog::Ring ring{entry.word, uint64_t{1} << entry.number};
  if (ring.offset > file_size || end_of(ring) > file_size) return damaged("its ring is cut off");
  for (const Catalog::Ring& other : catalog.rings) {
    if (other.offset < end_of(ring) && ring.offset < end_of(other))
      return damaged("its ring overlaps another");
  }
  catalog.rings.push_back(ring);
  return {};
}

Status take(Catalog& catalog, const Entry& entry, uint64_t offset, Bytes body, uint64_t file_size) {
  if (entry.kind == Kind::stream) return take_stream(catalog, entry, body);
  if (entry.kind == Kind::ring) return take_ring(catalog, entry, file_size);
  if (entry.kind == Kind::recording) {
    TR_ASSIGN(const auto record, decode<mcap::Metadata>(body));
    catalog.recording = mcap::read_recording_info(record).value_or(RecordingInfo());
  } else if (entry.kind == Kind::topic) {
    TR_ASSIGN(Name name, decode<Name>(body));
    catalog.topics[entry.number] = std::move(name.text);
  } else if (entry.kind == Kind::timeline) {
    TR_ASSIGN(Name name, decode<Name>(body));
    if (entry.word > static_cast<uint64_t>(TimelineKind::timestamp))
      return damaged("no timeline is of its kind");
    catalog.timelines[entry.number] = {std::move(name.text), static_cast<TimelineKind>(entry.word)};
  } else if (entry.kind == Kind::field_set) {
    TR_ASSIGN(const Names names, decode<Names>(body));
    catalog.field_sets[entry.number] = names_in(names.set);
  } else if (entry.kind == Kind::sink) {
    TR_ASSIGN(const Filter filter, decode<Filter>(body));
    if (entry.word == 0) return {};
    catalog.open_files[entry.word] = {{names_in(filter.topics), names_in(filter.exclude)},
                                      offset + offsetof(Entry, word)};
  } else {
    return damaged("it is of no known kind");
  }
  return {};
}

/// Leaves `offset` at the entry that is at fault.
Status read_entries(const InputFile& file, uint64_t file_size, uint64_t& offset, Catalog& catalog) {
  while (true) {
    if (offset > file_size) return damaged("it is cut off");
    TR_ASSIGN(const Buffer head, file.read(offset, sizeof(Entry)));
    const auto entry = load<Entry>(head.bytes().data());
    if (entry.kind == Kind::end) return {};
    if (entry.kind == Kind::jump) {
      if (entry.word <= offset) return damaged("it leads back");
      offset = entry.word;
      continue;
    }
    if (entry.size > file_size - offset) return damaged("it is cut off");
    TR_ASSIGN(const Buffer body, file.read(offset + sizeof entry, entry.size));
    if (Entry::crc_of(entry.kind, entry.number, body.bytes()) != entry.crc)
      return damaged("its CRC is wrong");
    TR_TRY(take(catalog, entry, offset, body.bytes(), file_size));
    offset += Entry::footprint(entry.size);
  }
}

}  // namespace

Result<Catalog> Catalog::read(const InputFile& file) {
  TR_ASSIGN(const uint64_t size, file.size());
  if (size < sizeof(Preamble)) return damaged("it is no crash journal");
  TR_ASSIGN(const Buffer start, file.read(0, sizeof(Preamble)));
  const auto preamble = load<Preamble>(start.bytes().data());
  if (!std::ranges::equal(preamble.magic, magic)) return damaged("it is no crash journal");
  if (preamble.version != version) {
    return unsupported("it is a crash journal of version ", preamble.version,
                       ", and this program reads version ", version);
  }
  Catalog catalog{.writer = preamble.writer};
  uint64_t offset = sizeof preamble;
  if (const Status status = read_entries(file, size, offset, catalog); !status.ok()) {
    if (status.code() != StatusCode::damaged) return status;
    catalog.damage = within(concat("the entry at byte ", offset), status);
  }
  return catalog;
}

}  // namespace tailrace::detail::journal
