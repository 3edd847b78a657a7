#include "store/state_at.h"

#include <arrow/type.h>

#include <map>

#include "store/derived.h"
#include "store/key_replay.h"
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
    const Topic::Timeline& line = topic_.on(query_.timeline);
    TR_ASSIGN(const KeyReplay replay,
              replay_keys(line, {query_.timeline, cleared_.all, topic_.statics},
                          floor_ ? floor_->time : min_time, query_.at));
    floor_ = std::max(floor_, replay.events.last_wipe());
    // A lifetime is in nanoseconds, which a count of steps cannot be held against.
    const bool ages = line.kind != TimelineKind::sequence;
    for (const auto& [key, event] : replay.events.alive(ages ? query_.at : min_time)) {
      if (event->rank <= cleared_.temporal) continue;
      TR_TRY(set(*key, *replay.chunks.at(event->chunk), *event, event->rank.time));
    }
    return {};
  }

  Status read_static() {
    KeyedRows rows;
    std::map<uint64_t, const Chunk*> chunks;
    for (const ChunkPtr& chunk : topic_.statics.chunks()) {
      const RowId id = chunk->info().static_row->id;
      if (id < cleared_.all) continue;
      TR_ASSIGN(const auto loaded, chunk->load(Keep::yes));
      TR_ASSIGN(auto changes, read_changes(*chunk->info().channel, *loaded));
      if (changes.empty()) continue;
      chunks[chunk->id()] = chunk.get();
      rows.add({{0, id}, chunk->id()}, std::move(changes.front()));
    }
    for (const auto& [row, change] : rows.state(min_time)) {
      TR_TRY(set({change.scope, change.key}, *chunks.at(row.chunk_id),
                 {.chunk_rows = 1, .item = change.item}, {}));
    }
    return {};
  }

  const std::optional<Rank>& floor() const { return floor_; }

  std::vector<KeyState> keys() && {
    std::vector<KeyState> all;
    all.reserve(keys_.size());
    for (auto& [key, state] : keys_) all.push_back(std::move(state));
    return all;
  }

 private:
  /// The fields that the row writes and shows, as one struct.
  Result<Column> decode_message(const Chunk& chunk, const KeyEvent& event) const {
    const uint32_t row = event.row;
    TR_ASSIGN(const auto loaded, chunk.load(Keep::yes));
    if (loaded->rows().size() != event.chunk_rows) return file_changed();
    TR_ASSIGN(const DecodedRow decoded, decode_row(chunk, *loaded, row));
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

  Status set(const ScopedKey& name, const Chunk& chunk, const KeyEvent& event,
             std::optional<Time> time) {
    Column& message = messages_[{chunk.id(), event.row}];
    if (!message) {
      TR_ASSIGN(message, decode_message(chunk, event));
    }
    const Channel& channel = *chunk.info().channel;
    const bool has_scope = known_type(channel.schema_name) == KnownType::marker;
    const std::string key = has_scope ? concat(name.first, '/', name.second) : name.second;
    keys_[key] = {key, message, item_of(channel, {*message, 0}, event.item), time};
    return {};
  }

  const Topic& topic_;
  const StateQuery& query_;
  const Clears::Floor cleared_;
  std::optional<Rank> floor_;  ///< Nothing below it is part of the state.
  std::map<std::pair<uint64_t, uint32_t>, Column> messages_;  ///< By chunk and row.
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
