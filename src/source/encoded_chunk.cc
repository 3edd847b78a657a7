#include "source/encoded_chunk.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "columns/unify.h"
#include "store/derived.h"
#include "store/field_path.h"

namespace tailrace::source {
namespace {

struct InferredPlan {
  PlanPtr plan;

  /// Roughly: its nodes and types take many times the text that spells them.
  size_t bytes() const { return 24 * arrow::struct_(plan->fields())->ToString().size(); }
};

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
    const bool writes = rows[i].written == nullptr || store::has_field(*rows[i].written, field);
    columns::append_row(pieces, writes ? 0 : columns::Piece::null_source, static_cast<int64_t>(i));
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

class EncodedChunk::EncodedRows final : public store::Rows {
 public:
  EncodedRows(std::shared_ptr<const EncodedChunk> chunk, Content content)
      : chunk_(std::move(chunk)), content_(std::move(content)) {}

  std::span<const store::Row> rows() const override { return content_.rows; }

  Result<Times> times(std::string_view timeline) const override {
    Times times(content_.rows.size());
    if (chunk_->is_static()) return times;
    if (timeline == log_time_timeline) {
      std::ranges::transform(content_.rows, times.begin(), &store::Row::log_time);
    } else if (timeline == publish_time_timeline) {
      std::ranges::transform(content_.rows, times.begin(), &store::Row::publish_time);
    } else if (timeline == header_stamp_timeline) {
      TR_TRY(read_header_stamps(times));
    } else {
      content_.read_user_times(timeline, times);
    }
    return times;
  }

  const Fields& fields() const override {
    static const Fields none;
    return plan() ? plan()->fields() : none;
  }

  Result<store::Decoded> decode(std::span<const int> wanted) const override {
    store::Decoded out;
    if (!plan()) {
      const std::string& reason = channel().plan().status().message();
      for (size_t row = 0; row < content_.rows.size(); ++row) out.failures.push_back({row, reason});
      return out;
    }
    TR_ASSIGN(decode::Decoded decoded, plan()->decode(payloads_of(content_.rows), wanted));
    out.columns = std::move(decoded.columns);
    for (auto& [row, reason] : decoded.failures) out.failures.push_back({row, std::move(reason)});
    if (!out.failures.empty()) report(out.failures.size(), out.failures.front().reason);

    if (content_.may_be_partial) TR_TRY(mask_partial(wanted, out));
    return out;
  }

  Result<store::DecodedRow> decode_row(size_t row) const override {
    store::DecodedRow out;
    if (!channel().plan().ok()) {
      out.failure = channel().plan().status().message();
      return out;
    }
    // Inferring from this row alone makes the answer the same however the file is chunked.
    const std::span<const Bytes> payload(&content_.rows[row].payload, 1);
    PlanPtr own = *channel().plan();
    if (own->needs_inference()) own = own->infer(payload);
    std::vector<int> all(own->fields().size());
    std::iota(all.begin(), all.end(), 0);
    TR_ASSIGN(decode::Decoded decoded, own->decode(payload, all));
    out = {own->fields(), std::move(decoded.columns)};
    if (!decoded.failures.empty()) {
      out.failure = decoded.failures.front().reason;
      report(1, decoded.failures.front().reason);
    }
    return out;
  }

 private:
  const MessageChannel& channel() const { return chunk_->channel(); }

  void report(uint64_t failures, const std::string& reason) const {
    if (const uint64_t count = chunk_->bad_messages_.raise_to(failures)) {
      channel().report_bad_messages(count, reason);
    }
  }

  Status mask_partial(std::span<const int> wanted, store::Decoded& out) const {
    if (std::ranges::none_of(content_.rows, &store::Row::written)) return {};
    for (size_t i = 0; i < wanted.size(); ++i) {
      TR_ASSIGN(out.columns[i],
                null_where_unwritten(out.columns[i], fields()[wanted[i]]->name(), content_.rows));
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

  /// Null if the channel cannot be decoded.
  const PlanPtr& plan() const {
    std::call_once(planned_, [this] { plan_ = chunk_->plan_for(content_.rows); });
    return plan_;
  }

  std::shared_ptr<const EncodedChunk> chunk_;
  Content content_;
  mutable std::once_flag planned_;
  mutable PlanPtr plan_;
};

std::shared_ptr<const store::Rows> EncodedChunk::to_rows(Content content) const {
  return std::make_shared<const EncodedRows>(
      std::static_pointer_cast<const EncodedChunk>(shared_from_this()), std::move(content));
}

PlanPtr EncodedChunk::plan_for(std::span<const store::Row> rows) const {
  const Result<PlanPtr>& plan = channel().plan();
  if (!plan.ok()) return nullptr;
  if (!(*plan)->needs_inference()) return *plan;
  const auto inferred = store::Derived(*this).get<InferredPlan>(
      "plan",
      [&]() -> Result<InferredPlan> { return InferredPlan{(*plan)->infer(payloads_of(rows))}; });
  return (*inferred)->plan;
}

Result<Fields> EncodedChunk::fields() const {
  const auto declared = channel().fields();
  if (!declared.ok()) return Fields();
  if (const std::optional<Fields>& known = *declared) return *known;
  if (const auto remembered = inferred_fields_.load()) return *remembered;
  TR_ASSIGN(const auto rows, load(store::Keep::no));
  inferred_fields_ = channel().share(rows->fields());
  return rows->fields();
}

}  // namespace tailrace::source
