#include "store/subset.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <ranges>

#include "columns/unify.h"

namespace tailrace::store {
namespace {

class SelectedRows final : public Rows {
 public:
  SelectedRows(std::shared_ptr<const Rows> all, std::vector<uint32_t> indexes)
      : all_(std::move(all)), indexes_(std::move(indexes)) {
    // A damaged file gives fewer rows than there were.
    indexes_.erase(std::ranges::lower_bound(indexes_, all_->rows().size()), indexes_.end());
    rows_.reserve(indexes_.size());
    for (const uint32_t index : indexes_) rows_.push_back(all_->rows()[index]);
  }

  std::span<const Row> rows() const override { return rows_; }
  const Fields& fields() const override { return all_->fields(); }
  Result<DecodedRow> decode_row(size_t row) const override {
    return all_->decode_row(indexes_[row]);
  }

  Result<std::vector<std::optional<Time>>> times(std::string_view timeline) const override {
    TR_ASSIGN(auto times, all_->times(timeline));
    for (size_t row = 0; row < indexes_.size(); ++row) times[row] = times[indexes_[row]];
    times.resize(indexes_.size());
    return times;
  }

  Result<Decoded> decode(std::span<const int> wanted) const override {
    TR_ASSIGN(Decoded all, all_->decode(wanted));
    std::vector<columns::Piece> pieces;
    for (const uint32_t index : indexes_) columns::append_row(pieces, 0, index);
    Decoded selected;
    for (const Column& column : all.columns) {
      TR_ASSIGN(selected.columns.emplace_back(),
                columns::gather(column->type, {&column, 1}, pieces));
    }
    for (DecodeFailure& failure : all.failures) {
      const auto place = std::ranges::lower_bound(indexes_, failure.row);
      if (place == indexes_.end() || *place != failure.row) continue;
      selected.failures.push_back(
          {static_cast<size_t>(place - indexes_.begin()), std::move(failure.reason)});
    }
    return selected;
  }

 private:
  std::shared_ptr<const Rows> all_;
  std::vector<uint32_t> indexes_;
  std::vector<Row> rows_;
};

class Subset final : public Chunk {
 public:
  Subset(ChunkInfo info, ChunkPtr whole, const std::vector<uint32_t>& indexes)
      : Chunk(std::move(info), whole->residency(),
              {whole->is_live() ? std::optional<size_t>(0) : std::nullopt, whole->arrival()}),
        whole_(std::move(whole)),
        indexes_(PackedInts::of(indexes.size(), [&](size_t i) { return indexes[i]; })) {}

  Result<std::shared_ptr<const Rows>> load(Keep keep) const override {
    TR_ASSIGN(auto all, whole_->load(keep));
    std::vector<uint32_t> indexes(info().row_count);
    for (size_t i = 0; i < indexes.size(); ++i) indexes[i] = static_cast<uint32_t>(indexes_[i]);
    return select_rows(std::move(all), std::move(indexes));
  }
  bool is_at_hand() const override { return whole_->is_at_hand(); }
  const void* file() const override { return whole_->file(); }
  Result<Fields> fields() const override { return whole_->fields(); }

 private:
  ChunkPtr whole_;
  PackedInts indexes_;
};

}  // namespace

std::shared_ptr<const Rows> select_rows(std::shared_ptr<const Rows> rows,
                                        std::vector<uint32_t> indexes) {
  return std::make_shared<const SelectedRows>(std::move(rows), std::move(indexes));
}

Result<ChunkPtr> make_subset(const ChunkPtr& chunk, const std::vector<uint32_t>& indexes) {
  TR_ASSIGN(auto all, chunk->load(Keep::yes));
  const auto rows = select_rows(std::move(all), indexes);
  ChunkInfo info{chunk->info().channel, indexes.size(), {}, written_by(rows->rows())};
  for (const TimelineBounds& timeline : chunk->info().timelines) {
    TR_ASSIGN(const auto times, rows->times(timeline.name));
    TimeRange range;
    for (const std::optional<Time>& time : times) {
      if (time) range.include(*time);
    }
    if (!range.empty()) info.timelines.push_back({timeline.name, timeline.kind, range});
  }
  return std::make_shared<const Subset>(std::move(info), chunk, indexes);
}

std::vector<uint32_t> complement(const std::vector<uint32_t>& indexes, size_t count) {
  std::vector<uint32_t> others;
  std::ranges::set_difference(std::views::iota(0U, static_cast<uint32_t>(count)), indexes,
                              std::back_inserter(others));
  return others;
}

}  // namespace tailrace::store
