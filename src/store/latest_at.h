#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace tailrace::store {

/// A topic's state at one time. With partial rows, its fields may come from several.
struct Latest {
  struct Value {
    std::string field;
    Column column;  ///< Of length one. A null pointer where a whole row lacks the field.
  };
  struct Undecoded {
    std::string reason;
    std::string payload;
  };

  std::vector<Value> values;
  std::optional<Time> time;            ///< Of the newest temporal row; nothing if all are static.
  std::optional<Undecoded> undecoded;  ///< A row that should have given fields, and could not.
};

/// For each field, the top-ranked row that wrote it at or before `at`, unless a clear hides it.
/// Static rows outrank all others. Nothing if no row shows.
Result<std::optional<Latest>> latest_at(const Store& store, std::string_view topic,
                                        std::string_view timeline, Time at);

}  // namespace tailrace::store
