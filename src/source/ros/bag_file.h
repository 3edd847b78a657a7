#pragma once

#include "source/message_file.h"
#include "source/ros/bag_index.h"

namespace tailrace::source::ros {

/// Reads a ROS 1 bag: through its index if it has a sound one, and otherwise by scanning, which
/// goes on from where it stopped each time the file has grown.
class BagFile final : public MessageFile {
 public:
  /// Fails if what the file holds so far cannot be read.
  static Result<std::unique_ptr<FileReader>> open(const Setup& setup);
  explicit BagFile(Setup setup);

  bool only_appends() const override { return !is_in_open_chunk_; }

 private:
  struct Step {
    uint64_t size = 0;
    uint64_t content_size = 0;
  };

  Status read_new(const Emit& emit, const Pass& pass) override;
  Status begin(const BagHeader& header, const Emit& emit, const Pass& pass);
  Status scan(const BagHeader& header, const Emit& emit, const Pass& pass);
  /// Over the record at offset_, or into it if it is a plain chunk that is not whole. Nothing if
  /// that has to wait for more bytes.
  Result<std::optional<Step>> next_step(const BagHeader& header);

  uint64_t offset_ = 0;  ///< Of the next record; 0 until the header has been read.
  uint64_t chunk_infos_ = 0;
  bool is_in_open_chunk_ = false;  ///< Its head is yet to be filled in.
  Buffer scratch_;
};

}  // namespace tailrace::source::ros
