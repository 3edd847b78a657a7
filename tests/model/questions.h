#pragma once

#include <variant>

#include "cache/scope.h"
#include "model/twin.h"

namespace tailrace::test {

/// A query, in a form that a store, a cache and the twin can all be asked.
struct Question {
  enum class Kind : uint8_t { latest, one_field, shared_latest, state, range };

  Kind kind = Kind::latest;
  Twin::Place place;
  TimeRange times;  ///< All but a range ask at its end.

  std::string spell() const;
};

struct Reply {
  std::variant<Values, Twin::State, Samples> content;
  /// The query failed for it; or, for a range, said that it is incomplete.
  bool met_gap = false;

  bool operator==(const Reply&) const = default;
  size_t bytes() const { return sizeof *this; }
};

Reply ask(const store::Snapshot& snapshot, const Question& question);
Reply ask(cache::Scope& scope, cache::StoreId store, const Question& question);
/// It meets a gap only in a range that has lost something.
Reply ask(const Twin& twin, const Question& question);

}  // namespace tailrace::test
