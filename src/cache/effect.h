#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/read.h"
#include "store/snapshot.h"

namespace tailrace::cache {

/// Why an answer left the cache.
enum class Cause : uint8_t {
  new_rows,
  overwritten,
  hidden,
  cleared,
  collected,
  dropped,
  schema,
  input,
  closed,
  space,
};

std::string_view name_of(Cause cause);

/// The reads that some change may have made wrong.
struct Effect {
  enum class Target : uint8_t {
    rows_in_time,  ///< Reads of rows that overlap `times` on `timeline`.
    rows,          ///< All reads of rows.
    latest_rows,   ///< All of Read::Kind::latest.
    schema,
    catalog,
    input,
    store,  ///< Every read of it.
  };

  Target target = Target::rows;
  Cause cause = Cause::new_rows;
  StoreId store = 0;
  std::string topic;
  bool recursive = false;
  std::shared_ptr<const store::FieldNames> fields;  ///< Null for all.
  std::string timeline;
  TimeRange times;
  /// The rows that came or went. While they are at hand, their own times count and not `times`.
  std::weak_ptr<const store::Chunk> chunk;

  bool hits(const Read& read) const;
  Cause cause_for(const Read& read) const;
};

/// Of the batch that made `after` from `before`. Compaction and unloading have none.
std::vector<Effect> effects_of(const EventBatch& batch, const store::Snapshot& before,
                               const store::Snapshot& after);

}  // namespace tailrace::cache
