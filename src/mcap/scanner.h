#pragma once

#include <memory>
#include <optional>

#include "base/file.h"
#include "mcap/records.h"

namespace tailrace::mcap {

/// Ok if what the file holds so far can begin an MCAP file. Otherwise says what it is instead.
Status check_file(const InputFile& file);

/// Reads a file's top-level records in order, while it grows. Where files were joined end to end,
/// it goes on from one's footer to the next one's header.
class Scanner {
 public:
  /// `offset` is the start of a file, or the end of one that another may follow.
  explicit Scanner(std::shared_ptr<const InputFile> file, uint64_t offset = 0)
      : file_(std::move(file)), offset_(offset) {}

  /// The next record, valid until the next call. Nothing if no whole record is there yet: call
  /// again once the file has changed. After an error, the rest of the file cannot be framed.
  Result<std::optional<Record>> next();

  /// Checks the data section against the CRC in `record`, which next() just returned.
  Status check_data_end(const Record& record) const;

  /// After the data end record: goes past the footer, if what lies before it is a damaged summary.
  bool skip_damaged_summary();

  /// Where the next record starts.
  uint64_t offset() const { return offset_; }
  /// Whether the last thing read was a footer and its magic, or nothing has been read.
  bool between_files() const { return between_files_; }

 private:
  Result<std::optional<Record>> frame_record();
  Result<bool> enter_file();
  /// The `count` bytes at offset_, or fewer if the file ends first.
  Result<Bytes> peek(size_t count);
  Result<bool> is_torn(const Record& record) const;
  Result<bool> only_zeros_from(uint64_t offset) const;
  Result<bool> ends_with_footer() const;

  std::shared_ptr<const InputFile> file_;
  uint64_t offset_;
  uint64_t file_start_ = 0;
  bool between_files_ = true;
  uint32_t crc_ = 0;
  uint32_t crc_before_record_ = 0;

  Buffer window_;  ///< Bytes read ahead, from window_offset_.
  uint64_t window_offset_ = 0;
  uint64_t file_size_ = 0;  ///< When the window was filled.
};

}  // namespace tailrace::mcap
