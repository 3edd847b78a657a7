#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "mcap/records.h"
#include "mcap/span_index.h"

namespace tailrace::mcap {

/// A span whose entries are left in the file, since they take a megabyte for each gigabyte of it.
struct StoredSpan {
  // As Span's.
  uint64_t offset = 0;
  uint64_t end = 0;
  uint64_t uncompressed_size = 0;

  uint64_t attachment_offset = 0;
  // Within the attachment's data.
  uint32_t position = 0;
  uint32_t size = 0;
};

/// Reads our own index, and holds one of its attachments at a time. The file must outlive it.
class SpanReader {
 public:
  explicit SpanReader(const InputFile& file) : file_(file) {}

  /// The spans of those attachments that hold an index and are sound.
  std::vector<StoredSpan> find(std::span<const AttachmentIndex> attachments);
  /// Nothing if the file no longer holds it. Quickest in file order.
  std::optional<EncodedSpan> read(const StoredSpan& span);

 private:
  void load(uint64_t attachment_offset);

  const InputFile& file_;
  std::optional<uint64_t> loaded_offset_;
  std::shared_ptr<const Buffer> record_;
  Bytes data_;  ///< In `record_`. Empty if that is not sound.
};

}  // namespace tailrace::mcap
