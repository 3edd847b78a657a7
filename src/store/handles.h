#pragma once

#include <memory>
#include <vector>

#include "columns/cell.h"
#include "tailrace/hub.h"

namespace tailrace::detail {

struct TableData {
  Fields fields;
  std::vector<Column> batches;  ///< Of structs with those fields. None is empty.
  std::vector<int64_t> ends;    ///< For each batch, the rows up to its end.
  std::vector<CollectedSpan> collected;
  std::vector<Time> clears;

  void append(std::vector<Column> columns, int64_t rows);
};

/// Puts the engine's objects into the public handles, and takes them out.
struct Handles {
  /// `owner` keeps the cell's column alive.
  static Value wrap(const std::shared_ptr<const void>& owner, columns::Cell cell);
  static columns::Cell unwrap(const Value& value);

  static Table wrap(TableData data);

  static Chunk wrap(std::shared_ptr<const store::Chunk> chunk) {
    Chunk handle;
    handle.chunk_ = std::move(chunk);
    return handle;
  }
  static const std::shared_ptr<const store::Chunk>& unwrap(const Chunk& chunk) {
    return chunk.chunk_;
  }

  static Store wrap(std::shared_ptr<const store::Store> store) {
    Store handle;
    handle.store_ = std::move(store);
    return handle;
  }
  static const std::shared_ptr<const store::Store>& unwrap(const Store& store) {
    return store.store_;
  }

  static store::Switchboard& unwrap(const Hub& hub) { return *hub.switchboard_; }
  static Hub limit_to_group(Hub hub, uint64_t group) {
    hub.group_ = group;
    return hub;
  }
};

}  // namespace tailrace::detail
