#include "views/state_bucket.h"

#include <arrow/type.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "base/utf8.h"
#include "columns/cell.h"
#include "columns/format.h"
#include "store/learned_bounds.h"
#include "views/states.h"

namespace tailrace::views {
namespace {

/// Reads the string, boolean or number at one path inside each row of a column, as text.
class TextReader {
 public:
  /// `column` may be null.
  TextReader(const arrow::ArrayData* column, std::span<const store::PathStep> path)
      : column_(column), path_(path) {}

  /// Valid until the next call.
  std::optional<std::string_view> at(int64_t row) {
    if (column_ == nullptr) return std::nullopt;
    columns::Cell cell(*column_, row);
    for (const store::PathStep& step : path_) cell = descend(cell, step);
    if (cell.is_null()) return std::nullopt;
    if (cell.column()->type->id() == arrow::Type::STRING) return to_text(cell.bytes());
    if (!cell.number()) return std::nullopt;
    spelled_.clear();
    columns::append_text(spelled_, *cell.column(), cell.row());
    return spelled_;
  }

 private:
  static columns::Cell descend(const columns::Cell& parent, const store::PathStep& step) {
    if (const auto* name = std::get_if<std::string>(&step)) return parent[*name];
    return parent.element(std::get<int64_t>(step));
  }

  const arrow::ArrayData* column_;
  std::span<const store::PathStep> path_;
  std::string spelled_;
};

std::string label_of(std::string_view text) {
  if (text.size() <= max_label_bytes) return std::string(text);
  return concat(text.substr(0, character_start(text, max_label_bytes)), "…");
}

void add_rows(const TileRows& rows, const store::Slice& slice, TileBuilder<StateBucket>& builder) {
  TextReader texts(slice.column.get(), rows.path);
  for (auto [place, end] = slice.places; place < end; ++place) {
    const store::FieldNames* written = slice.order.written(place);
    if (written != nullptr && !store::has_field(*written, rows.range.field)) continue;
    const store::Rank rank = slice.order.rank(place);
    builder.at(rank.time).add(rank, texts.at(slice.order.row(place)));
  }
}

}  // namespace

Result<store::RangeExtras> StateBucket::read(const TileRows& rows,
                                             TileBuilder<StateBucket>& builder) {
  std::unordered_set<uint64_t> visited;
  const auto visit = [&](const store::Slice& slice) {
    visited.insert(slice.chunk.id());
    add_rows(rows, slice, builder);
    return Status();
  };
  TR_ASSIGN(store::RangeExtras extras, rows.scope.range(rows.store, rows.range, visit));
  if (extras.is_static) return extras;

  // A range leaves out the chunks that lack the field, but their whole rows end a state too.
  const store::Topic& topic = rows.scope.topic(rows.store, rows.range);
  for (const auto& chunk : topic.on(rows.range.timeline).chunks.overlapping(rows.range.times)) {
    if (visited.contains(chunk->id()) || !chunk->may_write(rows.range.field)) continue;
    if (!store::LearnedBounds::of(*chunk, rows.range.timeline).overlaps(rows.range.times)) continue;
    TR_TRY(rows.scope.check_running());
    TR_ASSIGN(const auto order, chunk->order(rows.range.timeline));
    add_rows(rows, {*chunk, *order, order->within(rows.range.times), nullptr}, builder);
  }
  return extras;
}

StateBucket StateBucket::of_static(const arrow::ArrayData& column,
                                   std::span<const store::PathStep> path) {
  StateBucket bucket;
  bucket.add({}, TextReader(&column, path).at(0));
  return bucket;
}

size_t StateBucket::heap_bytes() const {
  size_t bytes = views::heap_bytes(visits);
  for (const Visit& visit : visits) bytes += views::heap_bytes(visit.label);
  return bytes;
}

const StateBucket::Visit* StateBucket::visit_of(std::optional<StateId> state) const {
  const auto found = std::ranges::find(visits, state, &Visit::state);
  return found == visits.end() ? nullptr : &*found;
}

void StateBucket::add(const store::Rank& rank, std::optional<std::string_view> text) {
  std::optional<StateId> state;
  if (text) {
    state = std::hash<std::string_view>()(*text);
    auto visit = std::ranges::find(visits, *state, &Visit::state);
    if (visit == visits.end()) visit = visits.insert(visit, {*state, label_of(*text)});
    visit->times.include(rank.time);
  }
  note(rank, state);
  thin_if_crowded();
}

void StateBucket::add_clear(Time time) {
  clears.include(time);
  // A range does not give a clear's id, so it ranks below the rows of its time.
  add({time, {min_time}}, std::nullopt);
}

void StateBucket::include(const StateBucket& other) {
  for (const Visit& theirs : other.visits) {
    const auto ours = std::ranges::find(visits, theirs.state, &Visit::state);
    if (ours == visits.end()) {
      visits.push_back(theirs);
    } else {
      ours->times.include(theirs.times);
    }
  }
  is_crowded |= other.is_crowded;
  first = std::min(first, other.first);
  clears.include(other.clears);
  if (other.last) note(*other.last, other.last_state);
  thin_if_crowded();
}

void StateBucket::note(const store::Rank& rank, std::optional<StateId> state) {
  first = std::min(first, rank.time);
  if (last >= rank) return;
  last = rank;
  last_state = state;
}

void StateBucket::thin_if_crowded() {
  is_crowded |= visits.size() > max_states_in_band;
  if (!is_crowded) return;
  std::erase_if(visits, [&](const Visit& visit) { return visit.state != last_state; });
  if (visits.capacity() > 2) visits.shrink_to_fit();
}

}  // namespace tailrace::views
