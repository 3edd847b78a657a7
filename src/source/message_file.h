#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "source/block_joiner.h"
#include "source/file_reader.h"

namespace tailrace::source {

/// A reader of encoded messages, in whatever container. Its chunks are MessageChunks, so `merge`
/// can copy them. A subclass finds the blocks, and this turns them into updates.
class MessageFile : public FileReader {
 public:
  Status poll(const Emit& emit, const Pass& pass) final;
  void forget(const Emit& emit) final;
  const FileStatus& status() const final { return status_; }

  const InputFile& file() const { return *setup_.file; }
  const std::vector<std::shared_ptr<const Segment>>& segments() const { return segments_; }

 protected:
  explicit MessageFile(Setup setup);

  const Setup& setup() const { return setup_; }
  FileStatus& edit_status() { return status_; }
  Updates& updates() { return updates_; }
  bool is_following() const { return following_; }

  /// Later blocks belong to a new segment. See ChannelTable for `fingerprint`.
  void begin_segment(std::optional<uint64_t> fingerprint,
                     std::shared_ptr<const Container> container = nullptr);
  /// For a file that is one segment of `container`. Files that are alike differ by `salt`.
  Status begin_container(std::shared_ptr<const Container> container, bool is_finished,
                         uint64_t salt = 0);
  void drop_segments() { segments_.clear(); }
  const Segment& segment() const { return *segments_.back(); }

  struct Added {
    bool is_sound = true;
    bool ends_in_skipped_chunk = false;
  };
  /// Adds the next block, whose content is at hand.
  Added add_block(uint64_t begin, uint64_t end, Block::Content content);
  /// Adds the next block, and reads it only if the index does not tell enough.
  Status add_indexed(const mcap::ChunkGroup& group, const std::optional<mcap::Span>& span = {});
  /// Adds the first of these blocks, or several as a bundle if that is allowed. Returns how many.
  Result<size_t> add_some_indexed(std::span<mcap::ChunkGroup> groups, mcap::SpanReader& spans);
  /// Says that the next block does not follow on from the last.
  void leave_gap() { joiner_.finish(updates_); }
  /// Emits what has been added.
  void publish(const Emit& emit);
  /// Reports damage that cannot be passed, and reads no more.
  void give_up(const Status& damage);

 private:
  /// As poll(). The status already has the file's size.
  virtual Status read_new(const Emit& emit, const Pass& pass) = 0;

  Setup setup_;
  FileStatus status_;
  std::vector<std::shared_ptr<const Segment>> segments_;
  bool following_ = false;
  Scan scan_;
  Updates updates_;
  BlockJoiner joiner_;
};

}  // namespace tailrace::source
