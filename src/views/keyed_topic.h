#pragma once

#include "views/message.h"

namespace tailrace::views {

/// A topic's markers or scene entities, as its last message left them. Until the next, they can
/// only expire.
struct KeyListing {
  struct Entry {
    std::string key;
    std::optional<Time> time;  ///< Nothing if it is static.
    Time last_alive = max_time;
  };

  Time listed_at = 0;
  std::vector<Entry> entries;  ///< By key.

  /// At the end of time, it goes by the last message: whoever asks for the newest would otherwise
  /// never see anything that has a lifetime.
  bool is_alive(const Entry& entry, Time at) const {
    return (at == max_time ? listed_at : at) <= entry.last_alive;
  }
  size_t bytes() const;
};

/// Gives each key of a topic an answer of its own, which outlasts changes to the others. It serves
/// one call of a view, whose misses share one decoding of the topic's state.
class KeyedTopic {
 public:
  struct Choice {
    std::string_view function;  ///< The listing's name in the resolver.
    Status (*check_last_message)(const store::Latest& message);
    bool (*is_listed)(const columns::Cell& value);
  };

  KeyedTopic(const MessageQuery& query, Choice choice) : query_(query), choice_(choice) {}

  View<KeyListing> list(cache::Scope& scope);

  /// The cached Result<T> that `compute` makes of a scope and the entry's value.
  template <typename T>
  View<T> resolve(cache::Scope& scope, std::string_view function, const KeyListing& listing,
                  const KeyListing::Entry& entry, const auto& compute) {
    return scope.resolve<T>({function, spell(entry)}, [&](cache::Scope& inner) -> Result<T> {
      TR_ASSIGN(const columns::Cell value, read(inner, listing, entry));
      return compute(inner, value);
    });
  }

 private:
  Result<KeyListing> list_at(cache::Scope& scope, Time at);
  std::string spell(const KeyListing::Entry& entry) const;
  Result<columns::Cell> read(cache::Scope& scope, const KeyListing& listing,
                             const KeyListing::Entry& entry);

  const MessageQuery& query_;
  const Choice choice_;
  std::vector<store::KeyState> state_;
};

}  // namespace tailrace::views
