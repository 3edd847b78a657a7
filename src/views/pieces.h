#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/scope.h"

// For views of all the rows of some topics. They cut time in two until each piece has few rows, and
// cache every piece. An answer then depends on a piece's rows and not on how they are chunked, and
// a new row costs one small piece and one join at each level above it.

namespace tailrace::views {

struct RowSource {
  cache::StoreId store = 0;
  std::vector<std::string> topics;
  std::string timeline{log_time_timeline};

  /// For a cache::Key.
  std::string spell() const;
};

struct Halves {
  TimeRange early;
  TimeRange late;
};

/// Nothing if `times` has at most `most_rows`, or only one instant. Cuts are at round times, so
/// most of them stay where they are while rows come and go.
Result<std::optional<Halves>> halve(cache::Scope& scope, const RowSource& source, TimeRange times,
                                    size_t most_rows);

/// Whether the first rows in `times` can be had without reading a file.
bool starts_at_hand(cache::Scope& scope, const RowSource& source, TimeRange times);

/// One chunk's rows in a piece. Valid as long as the scope.
struct Run {
  size_t topic = 0;  ///< Its index in the source.
  const store::Statics* statics = nullptr;
  const store::Chunk* chunk = nullptr;
  std::shared_ptr<const store::TimeOrder> order;
  store::TimeOrder::Places places;  ///< Never empty.

  bool writes(size_t place, std::string_view field) const;
};

Result<std::vector<Run>> find_runs(cache::Scope& scope, const RowSource& source, TimeRange times);

/// Rows of one run that no other's come between.
struct Stretch {
  size_t run = 0;
  store::TimeOrder::Places places;
};

/// All the rows of `runs`, by ascending rank.
std::vector<Stretch> interleave(const std::vector<Run>& runs);

/// A field's value in each row of a chunk.
class FieldValues {
 public:
  /// All null.
  FieldValues() = default;
  /// A static value stands in for every row's. The chunk must have `rows` rows.
  static Result<FieldValues> of(const store::Statics& statics, const store::Chunk& chunk,
                                size_t rows, std::string_view field);

  columns::Cell operator[](uint32_t row) const {
    return column_ ? columns::Cell(*column_, is_static_ ? 0 : row) : columns::Cell();
  }

 private:
  Column column_;
  bool is_static_ = false;
};

/// Fails unless some channel of the topic has fields that `suits`, or may have. `kind` is such as
/// "a log", and `lacking` says what that needs.
Status check_kind(cache::Scope& scope, cache::StoreId store, const std::string& topic,
                  bool (*suits)(const Fields&), std::string_view kind, std::string_view lacking);

}  // namespace tailrace::views
