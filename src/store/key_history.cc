#include "store/key_history.h"

#include <algorithm>

namespace tailrace::store {
namespace {

/// Null if none is at or before `at`.
const KeyEvent* last_until(const std::vector<KeyEvent>& events, Time at) {
  const auto time_of = [](const KeyEvent& event) { return event.rank.time; };
  const auto after = std::ranges::upper_bound(events, at, {}, time_of);
  return after == events.begin() ? nullptr : &*std::prev(after);
}

size_t heap_bytes(const std::string& text) { return text.size(); }
size_t heap_bytes(const ScopedKey& key) { return key.first.size() + key.second.size(); }
size_t heap_bytes(const KeyEvent& /*event*/) { return 0; }
size_t heap_bytes(const std::vector<KeyEvent>& events) {
  return events.capacity() * sizeof(KeyEvent);
}

size_t map_bytes(const auto& map) {
  constexpr size_t node_overhead = 48;
  size_t total = 0;
  for (const auto& entry : map)
    total += node_overhead + sizeof entry + heap_bytes(entry.first) + heap_bytes(entry.second);
  return total;
}

}  // namespace

std::string RowFilter::spell() const {
  std::string text = concat(timeline.size(), ':', timeline);
  if (lowest_id)
    text += concat(" from ", lowest_id->order, '.', lowest_id->origin, '.', lowest_id->position);
  FieldNames hidden;
  for (const ChunkPtr& chunk : statics.chunks()) {
    if (!chunk->info().written) return text + " none";
    include_fields(hidden, *chunk->info().written);
  }
  if (!statics.chunks().empty()) text += " without";
  for (const std::string& field : hidden) text += concat(' ', field.size(), ':', field);
  return text;
}

Result<KeyHistory> KeyHistory::of(const Chunk& chunk, const RowFilter& filter) {
  TR_ASSIGN(const auto order, chunk.order(filter.timeline));
  KeyHistory history;
  if (order->times().empty()) return history;
  TR_ASSIGN(const auto loaded, chunk.load(Keep::yes));
  TR_ASSIGN(auto changes, read_changes(*chunk.info().channel, *loaded));
  if (changes.size() != order->chunk_rows()) return file_changed();
  for (size_t place = 0; place < order->times().size(); ++place) {
    const Rank rank = order->rank(place);
    if (rank.id < filter.lowest_id || filter.statics.hide(order->written(place))) continue;
    const uint32_t row = order->row(place);
    for (uint32_t index = 0; Change& change : changes[row]) {
      std::vector<KeyEvent>& events =
          change.action == Change::Action::remove_all
              ? history.wipes[change.scope]
              : history.keys[{std::move(change.scope), std::move(change.key)}];
      events.push_back({.rank = rank,
                        .index = index++,
                        .row = row,
                        .chunk_rows = static_cast<uint32_t>(changes.size()),
                        .item = change.item,
                        .lifetime = change.lifetime,
                        .sets = change.action == Change::Action::set});
    }
  }
  for (auto& [key, events] : history.keys) events.shrink_to_fit();
  return history;
}

std::optional<Rank> KeyHistory::last_wipe(Time at) const {
  const auto all = wipes.find("");
  const KeyEvent* last = all == wipes.end() ? nullptr : last_until(all->second, at);
  return last ? std::optional(last->rank) : std::nullopt;
}

size_t KeyHistory::bytes() const { return map_bytes(keys) + map_bytes(wipes); }

void LastEvents::add(const KeyHistory& history, uint32_t chunk, Time at) {
  const auto merge = [&](const auto& from, auto& into) {
    for (const auto& [name, events] : from) {
      const KeyEvent* last = last_until(events, at);
      if (last == nullptr) continue;
      const auto [known, is_new] = into.try_emplace(name);
      if (!is_new && last->precedes(known->second)) continue;
      known->second = *last;
      known->second.chunk = chunk;
    }
  };
  merge(history.keys, keys_);
  merge(history.wipes, wipes_);
}

void LastEvents::settle(Time horizon, Time aged_until) {
  std::erase_if(keys_, [&](const auto& entry) {
    return entry.second.rank.time < horizon && !is_alive(entry.first, entry.second, aged_until);
  });
  // The wipe of every scope stays, as it tells how far back the state reaches.
  std::erase_if(wipes_, [&](const auto& entry) {
    return !entry.first.empty() && entry.second.rank.time < horizon;
  });
}

bool LastEvents::is_alive(const ScopedKey& key, const KeyEvent& event, Time time) const {
  const auto is_wiped = [&](const std::string& scope) {
    const auto wipe = wipes_.find(scope);
    return wipe != wipes_.end() && event.precedes(wipe->second);
  };
  const bool expired =
      event.lifetime > 0 && saturating_subtract(time, event.rank.time) > event.lifetime;
  return event.sets && !expired && !is_wiped("") && !is_wiped(key.first);
}

std::vector<std::pair<const ScopedKey*, const KeyEvent*>> LastEvents::alive(Time time) const {
  std::vector<std::pair<const ScopedKey*, const KeyEvent*>> found;
  for (const auto& [key, event] : keys_) {
    if (is_alive(key, event, time)) found.emplace_back(&key, &event);
  }
  return found;
}

std::optional<Rank> LastEvents::last_wipe() const {
  const auto wipe = wipes_.find("");
  return wipe == wipes_.end() ? std::nullopt : std::optional(wipe->second.rank);
}

size_t LastEvents::bytes() const { return map_bytes(keys_) + map_bytes(wipes_); }

}  // namespace tailrace::store
