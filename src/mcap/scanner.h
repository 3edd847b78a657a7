#pragma once

#include <memory>
#include <optional>

#include "base/file.h"
#include "mcap/framing.h"
#include "mcap/records.h"

namespace tailrace::mcap {

/// Ok if what the file holds so far can begin an MCAP file, or is one whose start is damaged.
/// Otherwise says what it is instead.
Status check_file(const InputFile& file);

/// Reads a file's top-level records in order, while it grows. Where files were joined end to end,
/// it goes on from one's footer to the next one's header.
class Scanner {
 public:
  /// `offset` is the start of a file, or the end of one that another may follow.
  explicit Scanner(std::shared_ptr<const InputFile> file, uint64_t offset = 0)
      : file_(std::move(file)), offset_(offset) {}

  /// The next record, valid until the next call. Nothing if no whole record is there yet: call
  /// again once the file has changed. After an error, only skip_damage() can lead on.
  Result<std::optional<Record>> next();

  struct Skip {
    Gap gap;
    bool has_landed = false;   ///< If not, the gap reaches the file's end, and offset() stays.
    bool begins_file = false;  ///< What follows belongs to another file, which was joined on.
    bool is_in_summary = false;
  };
  /// After an error of next(): goes to the next sound record. Nothing if it was not one of framing.
  std::optional<Skip> skip_damage();

  /// Says whether a writer may be at work, as is assumed at first. If none is, a record that runs
  /// past the file's end is searched for the records that a wrong length would hide.
  void set_may_grow(bool may_grow) { may_grow_ = may_grow; }

  /// Checks the data section against the CRC in `record`, which next() just returned.
  Status check_data_end(const Record& record) const;

  /// After the data end record: goes past the footer, if what lies before it is a damaged summary.
  bool skip_damaged_summary();

  /// Frees the bytes that it has read ahead, and the last record. Going on costs one allocation, no
  /// larger than what is then read.
  void release() { window_ = {}; }

  /// Where the next record starts.
  uint64_t offset() const { return offset_; }
  /// Whether the last thing read was a footer and its magic, or nothing has been read.
  bool between_files() const { return between_files_; }

 private:
  Result<std::optional<Record>> frame_record();
  Result<bool> enter_file();
  Status fail(Framing::Verdict verdict);
  /// The `count` bytes at offset_, or fewer if the file ends first.
  Result<Bytes> peek(size_t count);
  Probe make_probe() const { return {file_.get(), file_size_, window_.bytes(), window_offset_}; }

  std::shared_ptr<const InputFile> file_;
  uint64_t offset_;
  bool between_files_ = true;
  bool is_in_summary_ = false;
  bool may_grow_ = true;
  uint32_t crc_ = 0;
  uint32_t crc_before_record_ = 0;
  Framing framing_;
  std::optional<Framing::Verdict> broken_;  ///< Why next() last failed.

  Buffer window_;  ///< Bytes read ahead, from window_offset_.
  uint64_t window_offset_ = 0;
  uint64_t file_size_ = 0;  ///< When the window was filled.
};

}  // namespace tailrace::mcap
