#include "views/keyed_topic.h"

#include <algorithm>

#include "store/keys.h"
#include "views/room.h"

namespace tailrace::views {

size_t KeyListing::bytes() const {
  size_t total = sizeof *this + heap_bytes(entries);
  for (const Entry& entry : entries) total += heap_bytes(entry.key);
  return total;
}

View<KeyListing> KeyedTopic::list(cache::Scope& scope) {
  return scope.resolve_latest<KeyListing>(
      {choice_.function}, query_.store, {query_.topic, query_.timeline, query_.at},
      [&](cache::Scope& inner, const store::Latest& message) -> Result<KeyListing> {
        TR_TRY(choice_.check_last_message(message));
        return at_own_time(query_, message,
                           [&](const MessageQuery& moved) { return list_at(inner, moved.at); });
      });
}

Result<KeyListing> KeyedTopic::list_at(cache::Scope& scope, Time at) {
  TR_ASSIGN(state_, scope.state_at(query_.store, {query_.topic, query_.timeline, at}));
  const store::Topic& topic =
      scope.topic(query_.store, {query_.topic, "", query_.timeline, TimeRange()});
  const bool ages = topic.on(query_.timeline).kind != TimelineKind::sequence;
  KeyListing listing{at};
  for (const store::KeyState& each : state_) {
    if (!choice_.is_listed(each.value)) continue;
    KeyListing::Entry& entry = listing.entries.emplace_back(each.key, each.time);
    const Time lifetime = store::to_nanos(each.value["lifetime"]);
    if (ages && each.time && lifetime > 0) {
      entry.last_alive = saturating_subtract(*each.time, -lifetime);
    }
  }
  return listing;
}

std::string KeyedTopic::spell(const KeyListing::Entry& entry) const {
  return cache::spell(query_.store, query_.topic, entry.key,
                      entry.time ? cache::spell(query_.timeline, *entry.time) : "");
}

Result<columns::Cell> KeyedTopic::read(cache::Scope& scope, const KeyListing& listing,
                                       const KeyListing::Entry& entry) {
  // While it is alive, only the rows of its own time decide what it holds.
  const TimeRange own_time = entry.time ? TimeRange{*entry.time, *entry.time} : TimeRange();
  scope.topic(query_.store, {query_.topic, "", query_.timeline, own_time});
  // A static clear evicts only latest-at reads. One before all rows decodes nothing.
  const MessageQuery start{query_.store, query_.topic, query_.timeline, min_time};
  TR_TRY(KeyedTopic(start, choice_).list(scope).status());
  if (state_.empty()) {
    TR_ASSIGN(state_,
              scope.state_at(query_.store, {query_.topic, query_.timeline, listing.listed_at}));
  }
  const auto found = std::ranges::lower_bound(state_, entry.key, {}, &store::KeyState::key);
  if (found == state_.end() || found->key != entry.key) return not_found("it is gone");
  return found->value;
}

}  // namespace tailrace::views
