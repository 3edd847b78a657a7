#include "store/state_at.h"

#include <arrow/type.h>

#include <map>

#include "store/survivors.h"

namespace tailrace::store {
namespace {

class StateSearch {
 public:
  StateSearch(const Snapshot& snapshot, const StateQuery& query)
      : topic_(snapshot.topic(query.topic)),
        query_(query),
        cleared_(snapshot.clears->floor(query.topic, query.timeline, query.at)),
        floor_(cleared_.temporal) {}

  Status read_temporal() {
    Status status;
    Time floor_time = floor_ ? floor_->time : min_time;
    KeyedRows rows;
    topic_.on(query_.timeline)
        .chunks.visit_backwards(query_.at, floor_time, [&](const auto& entry) {
          status = add_rows(*entry.value, rows);
          floor_ = std::max(floor_, rows.last_wipe());
          if (floor_) floor_time = floor_->time;
          return status.ok();
        });
    TR_TRY(status);
    // A lifetime is in nanoseconds, which a count of steps cannot be held against.
    const bool ages = topic_.on(query_.timeline).kind != TimelineKind::sequence;
    return decode(rows.state(ages ? query_.at : min_time));
  }

  Status read_static() {
    KeyedRows rows;
    for (const ChunkPtr& chunk : topic_.statics.chunks()) {
      const RowId id = chunk->info().static_row->id;
      if (id < cleared_.all) continue;
      TR_ASSIGN(const auto loaded, chunk->load(Keep::yes));
      TR_ASSIGN(auto changes, read_changes(*chunk->info().channel, *loaded));
      if (changes.empty()) continue;
      chunks_[chunk->id()] = chunk.get();
      rows.add({{0, id}, chunk->id()}, std::move(changes.front()));
    }
    return decode(rows.state(min_time));
  }

  const std::optional<Rank>& floor() const { return floor_; }

  std::vector<KeyState> keys() && {
    std::vector<KeyState> all;
    all.reserve(keys_.size());
    for (auto& [key, state] : keys_) all.push_back(std::move(state));
    return all;
  }

 private:
  Status add_rows(const Chunk& chunk, KeyedRows& rows) {
    TR_ASSIGN(const auto order, chunk.order(query_.timeline));
    const size_t count = order->count_until(query_.at);
    if (count == 0 || order->rank(count - 1) <= floor_) return {};
    TR_ASSIGN(const auto loaded, chunk.load(Keep::yes));
    TR_ASSIGN(auto changes, read_changes(*chunk.info().channel, *loaded));
    if (changes.size() != order->chunk_rows()) return file_changed();
    chunks_[chunk.id()] = &chunk;
    for (size_t place = count; place-- > 0;) {
      if (order->rank(place) <= floor_) break;
      const Candidate row{order->rank(place), chunk.id(), order->row(place)};
      if (row.rank.id < cleared_.all || topic_.statics.hide(order->written(place))) continue;
      rows.add(row, std::move(changes[row.row]));
    }
    return {};
  }

  /// The fields that the row writes and shows, as one struct.
  Result<Column> decode_message(const Chunk& chunk, uint32_t row) const {
    TR_ASSIGN(const auto loaded, chunk.load(Keep::yes));
    if (row >= loaded->rows().size()) return file_changed();
    TR_ASSIGN(const DecodedRow decoded, loaded->decode_row(row));
    const FieldNames* written = loaded->rows()[row].written;
    Fields fields;
    std::vector<Column> values;
    for (size_t i = 0; i < decoded.fields.size(); ++i) {
      const std::string& name = decoded.fields[i]->name();
      if ((written && !has_field(*written, name)) || !topic_.statics.shows(chunk, name)) continue;
      fields.push_back(decoded.fields[i]);
      values.push_back(decoded.columns[i]);
    }
    return columns::make_struct(fields, std::move(values), 1);
  }

  Status decode(const std::vector<KeyedRows::Alive>& alive) {
    std::map<std::pair<uint64_t, uint32_t>, Column> messages;
    for (const auto& [row, change] : alive) {
      const Chunk& chunk = *chunks_.at(row.chunk_id);
      Column& message = messages[{row.chunk_id, row.row}];
      if (!message) {
        TR_ASSIGN(message, decode_message(chunk, row.row));
      }
      const Channel& channel = *chunk.info().channel;
      const bool has_scope = known_type(channel.schema_name) == KnownType::marker;
      const std::string key = has_scope ? concat(change.scope, '/', change.key) : change.key;
      keys_[key] = {key, message, item_of(channel, {*message, 0}, change.item),
                    chunk.is_static() ? std::nullopt : std::optional(row.rank.time)};
    }
    return {};
  }

  const Topic& topic_;
  const StateQuery& query_;
  const Clears::Floor cleared_;
  std::optional<Rank> floor_;  ///< Nothing below it is part of the state.
  std::map<uint64_t, const Chunk*> chunks_;
  std::map<std::string, KeyState> keys_;
};

}  // namespace

Result<State> state_at(const Snapshot& snapshot, const StateQuery& query) {
  StateSearch search(snapshot, query);
  State state;
  if (!snapshot.topic(query.topic).statics.hide_everything()) {
    TR_TRY(search.read_temporal());
    const std::optional<Rank>& floor = search.floor();
    for (const Gap& gap : snapshot.gaps(query.topic, query.timeline)) {
      if (gap.hides(query.at, floor)) return gone(query.topic, query.timeline, gap);
    }
    state.span = {floor ? floor->time : min_time, query.at};
  }
  TR_TRY(search.read_static());
  state.keys = std::move(search).keys();
  return state;
}

}  // namespace tailrace::store
