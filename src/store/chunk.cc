#include "store/chunk.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include <algorithm>

#include "store/learned_bounds.h"

namespace tailrace::store {
namespace {

struct ResidentColumn {
  Column column;

  size_t bytes() const { return column ? arrow::util::TotalBufferSize(*column) : 0; }
};

/// Measured: the chunk's object, its entries in the indexes, and what the subscribers and the
/// source keep of it.
size_t bookkeeping_bytes(const ChunkInfo& info) {
  constexpr size_t fixed = 560;
  constexpr size_t for_each_timeline = 96;
  return fixed + for_each_timeline * info.timelines.size() +
         (info.written ? 2 * sizeof(std::string) * (info.written->size() + 1) : 0);
}

}  // namespace

uint64_t next_serial() {
  static std::atomic<uint64_t> serial = 0;
  return ++serial;
}

void ChunkInfo::include(const ChunkInfo& other) {
  if (row_count == 0) {
    *this = other;
    return;
  }
  row_count += other.row_count;
  for (const auto& [name, kind, range] : other.timelines) widen(timelines, name, kind, range);
  if (!written || !other.written) {
    written = nullptr;
    return;
  }
  FieldNames all = *written;
  include_fields(all, *other.written);
  written = std::make_shared<const FieldNames>(std::move(all));
}

std::shared_ptr<const FieldNames> written_by(std::span<const Row> rows) {
  FieldNames all;
  const FieldNames* last = nullptr;
  for (const Row& row : rows) {
    if (row.written == nullptr) return nullptr;
    if (row.written != std::exchange(last, row.written)) include_fields(all, *row.written);
  }
  return std::make_shared<const FieldNames>(std::move(all));
}

ChunkInfo describe_static(ChannelPtr channel, const Row& row) {
  return {std::move(channel),
          1,
          {},
          written_by({&row, 1}),
          std::make_shared<const ChunkInfo::StaticRow>(row.id, row.log_time, row.key)};
}

Chunk::Chunk(ChunkInfo info, std::shared_ptr<Residency> residency, Backing backing)
    : resident_(std::move(residency)),
      info_(std::move(info)),
      arrival_(backing.arrival.value_or(id_)),
      is_live_(backing.live_bytes.has_value()),
      charge_(resident_.residency()->budget(), is_live_ ? Use::live : Use::index,
              backing.live_bytes.value_or(0) + bookkeeping_bytes(info_)) {}

TimeRange Chunk::bounds(std::string_view timeline) const {
  if (is_static()) return {};
  const auto known = std::ranges::find(info_.timelines, timeline, &TimelineBounds::name);
  if (known != info_.timelines.end()) return known->range;
  return is_built_in_timeline(timeline) ? TimeRange::all() : TimeRange();
}

Result<std::shared_ptr<const TimeOrder>> Chunk::order(std::string_view timeline) const {
  return resident_.get<TimeOrder>({Residency::Slot::order, timeline}, Keep::yes,
                                  [&]() -> Result<TimeOrder> {
                                    TR_ASSIGN(const auto loaded, load(Keep::yes));
                                    TR_ASSIGN(TimeOrder made, TimeOrder::of(*loaded, timeline));
                                    LearnedBounds::note(*this, timeline, made);
                                    return made;
                                  });
}

Result<Column> Chunk::column(std::string_view field) const {
  const auto decode = [&]() -> Result<ResidentColumn> {
    TR_ASSIGN(const auto loaded, load(Keep::yes));
    const std::optional<int> index = find_field(loaded->fields(), field);
    if (!index) return ResidentColumn();
    TR_ASSIGN(const Decoded decoded, loaded->decode({&*index, 1}));
    return ResidentColumn{decoded.columns.front()};
  };
  TR_ASSIGN(const auto resident,
            resident_.get<ResidentColumn>({Residency::Slot::column, field}, Keep::yes, decode));
  return resident->column;
}

}  // namespace tailrace::store
