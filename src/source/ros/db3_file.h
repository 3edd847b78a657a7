#pragma once

#include "source/message_file.h"
#include "source/ros/db3_tables.h"

namespace tailrace::source::ros {

/// Reads the SQLite file of a ROS 2 bag, going on from its last row each time it has changed.
class Db3File final : public MessageFile {
 public:
  /// Fails if it is some other database.
  static Result<std::unique_ptr<FileReader>> open(const Setup& setup);
  explicit Db3File(Setup setup);

  bool only_appends() const override { return false; }

 private:
  Status read_new(const Emit& emit, const Pass& pass) override;
  Status begin(bool is_closed);
  /// Returns whether it came to the last row.
  Result<bool> read_rows(const Emit& emit, const Pass& pass);
  Status add_rows(const Db3Tables::Listing& listing);
  /// With `group`, only the topics that it has rows of: another's definition may be yet to come.
  Status declare_topics(const mcap::ChunkGroup* group);
  /// Returns whether there is more to read.
  bool skip_damage(const Status& damage);
  bool is_closed() const;

  std::shared_ptr<const Db3Tables> tables_;
  uint64_t next_id_ = 0;
  uint64_t block_size_ = Block::target_size;
};

}  // namespace tailrace::source::ros
