#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "mcap/chunk_groups.h"
#include "source/block.h"
#include "source/file_reader.h"
#include "store/bundle.h"

namespace tailrace::source {

/// Consecutive blocks of an indexed file, which are described only when they are needed. The store
/// gets a store::Bundle for each of their channels. Thread-safe.
class BlockBundle {
 public:
  struct Content {
    std::map<store::ChannelPtr, std::vector<store::ChunkPtr>> chunks;
    Ledger ledger;  ///< Lists these blocks alone.
  };

  BlockBundle(std::shared_ptr<const Segment> segment, std::vector<mcap::ChunkGroup> groups,
              Ordinals first_ordinals)
      : segment_(std::move(segment)),
        groups_(std::move(groups)),
        first_ordinals_(std::move(first_ordinals)) {}

  const Content& open() const;
  bool is_open() const { return is_open_; }

  using Wants = std::function<bool(const std::string& topic, TimeRange log_times)>;
  /// Instead of open(), for one pass in time order: appends the blocks that may have a wanted
  /// message. They have no chunks, and their messages no ordinals.
  void list_blocks(const Wants& wants, std::vector<TimedBlock>& blocks) const;

 private:
  /// For a group whose entry in our index cannot be read any more.
  void read_group(const mcap::ChunkGroup& group, const Ordinals& ordinals, Updates& updates) const;

  std::shared_ptr<const Segment> segment_;
  mutable std::vector<mcap::ChunkGroup> groups_;
  Ordinals first_ordinals_;
  mutable std::once_flag opened_;
  mutable std::atomic<bool> is_open_ = false;
  mutable Content content_;
};

/// One channel of a BlockBundle.
class ChannelBundle final : public store::Bundle {
 public:
  ChannelBundle(store::ChunkInfo info, const Segment& segment,
                std::shared_ptr<const BlockBundle> blocks)
      : Bundle(std::move(info), segment.context.residency), blocks_(std::move(blocks)) {}

  const std::vector<store::ChunkPtr>& open() const override;
  const BlockBundle& blocks() const { return *blocks_; }

 private:
  std::shared_ptr<const BlockBundle> blocks_;
};

struct Bundled {
  size_t groups = 0;     ///< How many of the first ones this is about: at least one.
  bool is_done = false;  ///< If not, each of them has to be described by itself.
};

/// Makes one bundle of the first groups, and moves them into it, as far as they are plain: the
/// indexes tell all about them, and they hold only temporal rows that no other block holds.
/// `ordinals` are those before the groups, and move past the bundle.
Bundled bundle_groups(const std::shared_ptr<const Segment>& segment,
                      std::span<mcap::ChunkGroup> groups, mcap::SpanReader& spans,
                      Ordinals& ordinals, Ledger& ledger, Updates& updates);

}  // namespace tailrace::source
