#include "source/chunk_builder.h"

#include <algorithm>

#include "mcap/compression.h"
#include "store/compaction.h"
#include "store/subset.h"

namespace tailrace::source {
namespace {

using store::PackedInts;

// Small messages repeat their names and their framing. Large ones are mostly compressed already,
// and are wanted one at a time.
constexpr size_t least_bytes_to_compress = size_t{16} << 10;
constexpr size_t largest_row_to_compress = size_t{4} << 10;

bool saves_enough(const Result<Bytes>& frame, Bytes plain) {
  return frame.ok() && frame->size() < plain.size() / 8 * 7;
}

/// Tries a sample of a large chunk, since noisy numbers take long to compress and do not shrink.
bool may_shrink(mcap::Compressor& compressor, Bytes payloads) {
  if (payloads.size() < 4 * least_bytes_to_compress) return true;
  const Bytes sample = payloads.subspan(payloads.size() / 2, least_bytes_to_compress);
  return saves_enough(compressor.compress(sample), sample);
}

Status add_portion(ChunkBuilder& builder, const store::Portion& portion) {
  TR_ASSIGN(auto rows, portion.chunk->load(store::Keep::no));
  if (portion.rows) rows = store::select_rows(std::move(rows), *portion.rows);
  if (rows->rows().size() !=
      (portion.rows ? portion.rows->size() : portion.chunk->info().row_count)) {
    return store::file_changed();
  }
  std::vector<std::pair<const TimelineBounds*, Times>> user_times;
  for (const TimelineBounds& timeline : portion.chunk->info().timelines) {
    if (is_built_in_timeline(timeline.name)) continue;
    TR_ASSIGN(Times times, rows->times(timeline.name));
    user_times.emplace_back(&timeline, std::move(times));
  }
  std::vector<TimelineValue> values;
  for (size_t row = 0; row < rows->rows().size(); ++row) {
    values.clear();
    for (const auto& [timeline, times] : user_times) {
      if (const auto& time = times[row]) values.push_back({timeline->name, timeline->kind, *time});
    }
    builder.add(rows->rows()[row], values);
  }
  return {};
}

}  // namespace

bool ChunkBuilder::is_full() const {
  return entries_.size() >= store::full_chunk_rows || payloads_.size() >= store::full_chunk_bytes;
}

size_t ChunkBuilder::bytes() const {
  return payloads_.size() +
         entries_.size() * (sizeof(Entry) + timelines_.size() * sizeof(Times::value_type));
}

void ChunkBuilder::add(const store::Row& row, std::span<const TimelineValue> timelines) {
  for (const auto& [name, kind, time] : timelines) {
    auto timeline = std::ranges::find(
        timelines_, name,
        [](const UserTimeline& each) -> std::string_view { return each.bounds.name; });
    if (timeline == timelines_.end())
      timeline = timelines_.insert(timeline, UserTimeline{{std::string(name), kind}});
    timeline->bounds.range.include(time);
    timeline->times.resize(entries_.size());
    timeline->times.emplace_back(time);
  }
  Entry& entry = entries_.emplace_back(row, payloads_.size(), row.payload.size(),
                                       field_sets_.add(row.written), entries_.size());
  entry.row.payload = {};
  entry.row.written = nullptr;
  payloads_.append(row.payload);
}

store::ChunkInfo ChunkBuilder::describe(const Options& options) const {
  if (options.is_static) {
    store::Row row = entries_.front().row;
    row.written = field_sets_.at(entries_.front().written);
    return store::describe_static(channel_, row);
  }
  store::ChunkInfo info{channel_, entries_.size()};
  info.is_remnant = options.remnant == store::Remnant::yes;
  TimeRange publish_times;
  for (const Entry& entry : entries_) publish_times.include(entry.row.publish_time);
  info.timelines.reserve(timelines_.size() + 2);
  for (const UserTimeline& timeline : timelines_) info.timelines.push_back(timeline.bounds);
  widen(info.timelines, log_time_timeline, TimelineKind::timestamp,
        {entries_.front().row.log_time, entries_.back().row.log_time});
  widen(info.timelines, publish_time_timeline, TimelineKind::timestamp, publish_times);
  if (std::ranges::all_of(entries_, &Entry::written))
    info.written = std::make_shared<const store::FieldNames>(field_sets_.all());
  return info;
}

void ChunkBuilder::pack_payloads(PackedRows& packed) const {
  Bytes payloads = payloads_.bytes();
  packed.plain_size = payloads.size();
  mcap::Compressor compressor(Compression::lz4);
  if (payloads.size() >= least_bytes_to_compress &&
      payloads.size() / entries_.size() <= largest_row_to_compress &&
      may_shrink(compressor, payloads)) {
    const Result<Bytes> frame = compressor.compress(payloads);
    if (saves_enough(frame, payloads)) payloads = *frame;
  }
  packed.payloads.append(payloads);  // A copy, which has no room to spare.
}

void ChunkBuilder::pack_columns(PackedRows& packed) const {
  const auto pack = [this](const auto& value_of) {
    return PackedInts::of(entries_.size(),
                          [&](size_t i) { return std::invoke(value_of, entries_[i]); });
  };
  const auto since_log_time = [](const Entry& entry, Time time) {
    return static_cast<uint64_t>(time) - entry.row.log_time;
  };
  packed.offsets = pack(&Entry::offset);
  packed.sizes = pack(&Entry::size);
  packed.written = pack(&Entry::written);
  packed.log_times = pack([](const Entry& entry) { return entry.row.log_time; });
  packed.publish_times =
      pack([&](const Entry& entry) { return since_log_time(entry, entry.row.publish_time); });
  packed.orders =
      pack([&](const Entry& entry) { return since_log_time(entry, entry.row.id.order); });
  packed.origins = pack([](const Entry& entry) { return entry.row.id.origin; });
  packed.positions = pack([](const Entry& entry) { return entry.row.id.position; });
  packed.sequences = pack([](const Entry& entry) { return entry.row.sequence; });
  packed.keys = pack([](const Entry& entry) { return entry.row.key; });
  for (const auto& [bounds, times] : timelines_) {
    const auto time_of = [&](const Entry& entry) {
      return entry.index < times.size() ? times[entry.index] : std::nullopt;
    };
    packed.timelines.push_back(
        {bounds.name, pack([&](const Entry& entry) { return time_of(entry).has_value(); }),
         pack([&](const Entry& entry) { return time_of(entry).value_or(bounds.range.min); })});
  }
}

std::shared_ptr<const LiveChunk> ChunkBuilder::finish(const Options& options) && {
  const auto rank_of = [](const Entry& entry) { return entry.row.rank(); };
  if (!std::ranges::is_sorted(entries_, {}, rank_of)) std::ranges::sort(entries_, {}, rank_of);
  store::ChunkInfo info = describe(options);
  PackedRows packed;
  pack_payloads(packed);
  pack_columns(packed);
  packed.field_sets = std::move(field_sets_);
  return std::make_shared<const LiveChunk>(std::move(info), channel_->context.residency,
                                           options.arrival, std::move(packed));
}

Result<store::ChunkPtr> copy_to_memory(std::span<const store::Portion> portions,
                                       store::Remnant remnant) {
  const store::Chunk& first = *portions.front().chunk;
  ChunkBuilder builder(std::static_pointer_cast<const MessageChannel>(first.info().channel));
  uint64_t arrival = 0;
  for (const store::Portion& portion : portions) {
    TR_TRY(add_portion(builder, portion));
    arrival = std::max(arrival, portion.chunk->arrival());
  }
  auto chunk = std::move(builder).finish({first.is_static(), remnant, arrival});
  for (const store::Portion& portion : portions) chunk->inherit_faults(*portion.chunk);
  return chunk;
}

}  // namespace tailrace::source
