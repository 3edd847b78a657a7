#pragma once

#include "mcap/probe.h"

namespace tailrace::mcap {

/// Compares a summary that has no CRC with the heads of the records that it points to.
class IndexCheck {
 public:
  /// `data_end` is where the data end record starts.
  IndexCheck(const InputFile& file, uint64_t data_end) : probe_(&file, data_end) {}

  /// Takes the body of each chunk index, in file order. False if it differs from its chunk or that
  /// chunk's message indexes, or if messages lie between this chunk and the last.
  bool add(Bytes chunk_index);
  /// False if messages lie after the last chunk.
  bool finish() { return walk_to(probe_.size()); }
  bool matches(const AttachmentIndex& index);

  // Of the records that it has passed.
  uint64_t attachment_count() const { return attachment_count_; }
  uint64_t metadata_count() const { return metadata_count_; }

 private:
  bool walk_to(uint64_t end);

  Probe probe_;
  uint64_t offset_ = magic.size();
  uint64_t attachment_count_ = 0;
  uint64_t metadata_count_ = 0;
};

}  // namespace tailrace::mcap
