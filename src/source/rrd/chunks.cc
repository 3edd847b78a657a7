#include "source/rrd/chunks.h"

#include <arrow/type.h>

#include <algorithm>

#include "source/rrd/batch.h"
#include "source/rrd/components.h"
#include "store/subset.h"

namespace tailrace::source::rrd {
namespace {

using LoadedRows = Result<std::shared_ptr<const store::Rows>>;

constexpr store::Residency::Slot rows_slot{store::Residency::Slot::rows};

/// Such as "Points3D+Transform3D".
std::string archetypes_in(const Fields& fields) {
  std::vector<std::string> names;
  for (const auto& field : fields) {
    const std::string_view name = archetype_of(field->name());
    if (!name.empty() && std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  return tailrace::join(names, "+");
}

class EntityChunk : public store::Chunk {
 public:
  using store::Chunk::Chunk;

  Result<Fields> fields() const final {
    TR_ASSIGN(const std::optional<Fields> declared, info().channel->fields());
    return declared.value_or(Fields());
  }
};

class MemoryChunk final : public EntityChunk {
 public:
  MemoryChunk(store::ChunkInfo info, std::shared_ptr<store::Residency> residency, uint64_t arrival,
              Table table)
      : EntityChunk(std::move(info), std::move(residency), {table.bytes(), arrival}),
        table_(std::make_shared<const Table>(std::move(table))) {}

  LoadedRows load(store::Keep /*keep*/) const override { return to_rows(table_); }
  size_t unpacked_bytes() const override { return table_->bytes(); }

 private:
  const std::shared_ptr<const Table> table_;
};

/// Frames of one channel that load as one table.
class FrameGroup {
 public:
  FrameGroup(std::shared_ptr<const Origin> origin, std::vector<FramePlace> frames,
             uint64_t row_count)
      : origin_(std::move(origin)),
        frames_(std::move(frames)),
        row_count_(row_count),
        resident_(origin_->residency) {}

  const Origin& origin() const { return *origin_; }
  const store::Residency::Owner& resident() const { return resident_; }

  Result<Table> read(const EntityChannel& channel) const {
    std::vector<Table> tables;
    uint64_t row_count = 0;
    for (const auto& [offset, length, first_arrival] : frames_) {
      TR_ASSIGN(Buffer body, origin_->file->read(offset + frame_header_size, length));
      TR_ASSIGN(const Frame frame, parse_frame(FrameKind::chunk, offset, std::move(body)));
      TR_ASSIGN(Batch batch, read_batch(frame, first_arrival));
      if (batch.entity != channel.topic || !channel.has_fields(batch.table.fields))
        return store::file_changed();
      row_count += batch.table.rows.size();
      tables.push_back(std::move(batch.table));
    }
    if (row_count != row_count_) return store::file_changed();
    if (tables.size() == 1) return std::move(tables.front());
    std::vector<Selection> selections;
    selections.reserve(tables.size());
    for (const Table& table : tables) selections.push_back({&table});
    return join(selections);
  }

 private:
  const std::shared_ptr<const Origin> origin_;
  const std::vector<FramePlace> frames_;
  const uint64_t row_count_;
  const store::Residency::Owner resident_;
};

class FileChunk final : public EntityChunk {
 public:
  /// A static one is only one row of its frames.
  FileChunk(store::ChunkInfo info, std::shared_ptr<const FrameGroup> frames, uint32_t static_row)
      : EntityChunk(std::move(info), frames->origin().residency),
        frames_(std::move(frames)),
        static_row_(static_row) {}

  LoadedRows load(store::Keep keep) const override {
    const auto& channel = static_cast<const EntityChannel&>(*info().channel);
    const auto table =
        frames_->resident().get<Table>(rows_slot, keep, [&] { return frames_->read(channel); });
    if (!table.ok()) return within(frames_->origin().path, table.status());
    if (keep == store::Keep::yes) frames_->resident().note_reader(rows_slot, shared_from_this());
    return is_static() ? store::select_rows(to_rows(*table), {static_row_}) : to_rows(*table);
  }
  bool is_at_hand() const override { return frames_->resident().has(rows_slot); }
  const void* file() const override { return frames_->origin().file.get(); }

 private:
  const std::shared_ptr<const FrameGroup> frames_;
  const uint32_t static_row_;
};

}  // namespace

EntityChannel::EntityChannel(std::string entity, Fields fields)
    : Channel(std::move(entity), archetypes_in(fields), "rerun"), fields_(std::move(fields)) {}

bool EntityChannel::has_fields(const Fields& fields) const {
  return std::ranges::equal(fields, fields_,
                            [](const auto& a, const auto& b) { return a->Equals(b); });
}

Result<store::ChunkPtr> EntityChannel::pack(std::span<const store::Portion> portions,
                                            store::Remnant remnant) const {
  std::vector<Table> tables(portions.size());
  std::vector<Selection> selections;
  uint64_t arrival = 0;
  for (size_t i = 0; i < portions.size(); ++i) {
    TR_ASSIGN(tables[i], to_table(*portions[i].chunk));
    selections.push_back({&tables[i], portions[i].rows});
    arrival = std::max(arrival, portions[i].chunk->arrival());
  }
  TR_ASSIGN(Table table, join(selections));
  TR_TRY(detach(table));
  const store::Chunk& first = *portions.front().chunk;
  store::ChunkInfo info = describe(first.info().channel, table);
  info.is_remnant = remnant == store::Remnant::yes;
  return std::make_shared<const MemoryChunk>(std::move(info), first.residency(), arrival,
                                             std::move(table));
}

store::ChunkPtr make_temporal_chunk(std::shared_ptr<const Origin> origin, store::ChunkInfo info,
                                    std::vector<FramePlace> frames) {
  auto group =
      std::make_shared<const FrameGroup>(std::move(origin), std::move(frames), info.row_count);
  return std::make_shared<const FileChunk>(std::move(info), std::move(group), 0);
}

std::vector<store::ChunkPtr> make_static_chunks(std::shared_ptr<const Origin> origin,
                                                const store::ChannelPtr& channel,
                                                const Table& table, FramePlace frame) {
  const auto group =
      std::make_shared<const FrameGroup>(std::move(origin), std::vector{frame}, table.rows.size());
  std::vector<store::ChunkPtr> chunks;
  chunks.reserve(table.rows.size());
  for (uint32_t row = 0; row < table.rows.size(); ++row) {
    chunks.push_back(std::make_shared<const FileChunk>(
        store::describe_static(channel, table.rows[row]), group, row));
  }
  return chunks;
}

}  // namespace tailrace::source::rrd
