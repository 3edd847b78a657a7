#include "source/message_chunk.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "columns/unify.h"
#include "store/field_path.h"

namespace tailrace::source {
namespace {

using Times = std::vector<std::optional<Time>>;

std::vector<Bytes> payloads_of(std::span<const store::Row> rows) {
  std::vector<Bytes> payloads(rows.size());
  std::ranges::transform(rows, payloads.begin(), &store::Row::payload);
  return payloads;
}

/// A decoder gives a default where a partial row does not write the field.
Result<Column> null_where_unwritten(const Column& column, std::string_view field,
                                    std::span<const store::Row> rows) {
  std::vector<columns::Piece> pieces;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool writes =
        rows[i].written == nullptr || std::ranges::count(*rows[i].written, field) > 0;
    const int32_t source = writes ? 0 : columns::Piece::null_source;
    if (pieces.empty() || pieces.back().source != source) {
      pieces.push_back({source, static_cast<int64_t>(i), 0});
    }
    ++pieces.back().length;
  }
  return columns::gather(column->type, {&column, 1}, pieces);
}

std::optional<Time> to_stamp(std::optional<double> seconds, std::optional<double> nanos) {
  constexpr double max_seconds = 9e9;
  if (!seconds || !nanos) return std::nullopt;
  const bool fits = std::abs(*seconds) < max_seconds && std::abs(*nanos) < max_seconds;
  if (!fits) return std::nullopt;
  return static_cast<Time>(*seconds) * nanos_per_second + static_cast<Time>(*nanos);
}

}  // namespace

class MessageChunk::MessageRows final : public store::Rows {
 public:
  MessageRows(std::shared_ptr<const MessageChunk> chunk, std::shared_ptr<const Unpacked> unpacked)
      : chunk_(std::move(chunk)), unpacked_(std::move(unpacked)) {
    const auto group = unpacked_->groups.find(chunk_->group_);
    if (group == unpacked_->groups.end()) return;
    rows_ = chunk_->rows_in(group->second);
    if (!chunk_->info().static_row) matches_ = group->second.matches;
  }

  std::span<const store::Row> rows() const override { return rows_; }

  Result<Times> times(std::string_view timeline) const override {
    Times times(rows_.size());
    if (chunk_->info().static_row) return times;
    if (timeline == log_time_timeline) {
      std::ranges::transform(rows_, times.begin(), &store::Row::log_time);
    } else if (timeline == publish_time_timeline) {
      std::ranges::transform(rows_, times.begin(), &store::Row::publish_time);
    } else if (timeline == header_stamp_timeline) {
      TR_TRY(read_header_stamps(times));
    } else {
      read_user_times(timeline, times);
    }
    return times;
  }

  const Fields& fields() const override {
    static const Fields none;
    const PlanPtr plan = chunk_->plan_for(rows_);  // Owned by the chunk or its channel.
    return plan ? plan->fields() : none;
  }

  Result<store::Decoded> decode(std::span<const int> wanted) const override {
    store::Decoded out;
    const PlanPtr plan = chunk_->plan_for(rows_);
    if (!plan) {
      const std::string& reason = channel().plan().status().message();
      for (size_t row = 0; row < rows_.size(); ++row) out.failures.push_back({row, reason});
      return out;
    }
    TR_ASSIGN(decode::Decoded decoded, plan->decode(payloads_of(rows_), wanted));
    out.columns = std::move(decoded.columns);
    for (auto& [row, reason] : decoded.failures) out.failures.push_back({row, std::move(reason)});
    if (!out.failures.empty()) report(out.failures.size(), out.failures.front().reason);

    if (!matches_.empty() || chunk_->info().static_row) TR_TRY(mask_partial(*plan, wanted, out));
    return out;
  }

  Result<store::DecodedRow> decode_row(size_t row) const override {
    store::DecodedRow out;
    if (!channel().plan().ok()) {
      out.failure = channel().plan().status().message();
      return out;
    }
    // Inferring from this row alone makes the answer the same however the file is chunked.
    const std::span<const Bytes> payload(&rows_[row].payload, 1);
    PlanPtr plan = *channel().plan();
    if (plan->needs_inference()) plan = plan->infer(payload);
    std::vector<int> all(plan->fields().size());
    std::iota(all.begin(), all.end(), 0);
    TR_ASSIGN(decode::Decoded decoded, plan->decode(payload, all));
    out = {plan->fields(), std::move(decoded.columns)};
    if (!decoded.failures.empty()) {
      out.failure = decoded.failures.front().reason;
      report(1, decoded.failures.front().reason);
    }
    return out;
  }

 private:
  const MessageChannel& channel() const { return *chunk_->group_.channel; }

  void report(uint64_t failures, const std::string& reason) const {
    if (const uint64_t count = chunk_->bad_messages_.raise_to(failures)) {
      channel().report_bad_messages(count, reason);
    }
  }

  Status mask_partial(const decode::Plan& plan, std::span<const int> wanted,
                      store::Decoded& out) const {
    if (std::ranges::none_of(rows_, &store::Row::written)) return {};
    for (size_t i = 0; i < wanted.size(); ++i) {
      TR_ASSIGN(out.columns[i],
                null_where_unwritten(out.columns[i], plan.fields()[wanted[i]]->name(), rows_));
    }
    return {};
  }

  Status read_header_stamps(Times& times) const {
    const std::optional<int> header = store::find_field(fields(), "header");
    if (!header) return {};
    const auto paths = store::find_stamp(*fields()[*header]->type());
    if (!paths) return {};
    TR_ASSIGN(const store::Decoded decoded, decode({&*header, 1}));
    const store::NumberReader seconds(*decoded.columns[0], paths->seconds);
    const store::NumberReader nanos(*decoded.columns[0], paths->nanos);
    for (int64_t row = 0; row < std::ssize(times); ++row) {
      times[row] = to_stamp(seconds.at(row), nanos.at(row));
    }
    return {};
  }

  void read_user_times(std::string_view timeline, Times& times) const {
    for (size_t row = 0; row < matches_.size(); ++row) {
      const auto& [run, index] = matches_[row];
      if (run == nullptr) continue;
      const auto found = std::ranges::find(run->timelines, timeline, &mcap::Run::Timeline::name);
      if (found != run->timelines.end()) times[row] = found->times.at(index);
    }
  }

  std::shared_ptr<const MessageChunk> chunk_;
  std::shared_ptr<const Unpacked> unpacked_;
  std::span<const store::Row> rows_;
  std::span<const RunTable::Match> matches_;
};

MessageChunk::MessageChunk(store::ChunkInfo info, std::shared_ptr<const Block> block,
                           Group::Key group)
    : Chunk(std::move(info), block->segment().context.residency),
      block_(std::move(block)),
      group_(std::move(group)) {}

Result<std::shared_ptr<const store::Rows>> MessageChunk::load(store::Keep keep) const {
  TR_ASSIGN(auto unpacked, block_->load(keep));
  return std::make_shared<const MessageRows>(shared_from_this(), std::move(unpacked));
}

Result<StoredMessages> MessageChunk::load_stored(store::Keep keep) const {
  StoredMessages messages;
  TR_ASSIGN(messages.owner, block_->load(keep));
  const auto found = messages.owner->groups.find(group_);
  if (found == messages.owner->groups.end()) return messages;
  const Group& group = found->second;
  const std::span<const store::Row> rows = rows_in(group);
  messages.all.reserve(rows.size());
  for (const store::Row& row : rows)
    messages.all.push_back(group.message(&row - group.rows.data()));
  return messages;
}

std::span<const store::Row> MessageChunk::rows_in(const Group& group) const {
  const auto& row = info().static_row;
  if (!row) return group.rows;
  const std::span<const store::Row> equal = std::ranges::equal_range(
      group.rows, store::Rank{row->logged_at, row->id}, {}, &store::Row::rank);
  return equal.first(std::min<size_t>(equal.size(), 1));
}

PlanPtr MessageChunk::plan_for(std::span<const store::Row> rows) const {
  const Result<PlanPtr>& plan = group_.channel->plan();
  if (!plan.ok()) return nullptr;
  if (!(*plan)->needs_inference()) return *plan;
  const std::scoped_lock lock(mutex_);
  if (!inferred_plan_) inferred_plan_ = (*plan)->infer(payloads_of(rows));
  return inferred_plan_;
}

Result<Fields> MessageChunk::fields() const {
  const auto declared = group_.channel->fields();
  if (!declared.ok()) return Fields();
  if (const std::optional<Fields>& known = *declared) return *known;
  if (const std::scoped_lock lock(mutex_); inferred_plan_) return inferred_plan_->fields();
  TR_ASSIGN(const auto rows, load(store::Keep::no));
  return rows->fields();
}

}  // namespace tailrace::source
