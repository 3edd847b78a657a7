#pragma once

#include "mcap/scanner.h"
#include "mcap/summary.h"
#include "source/fingerprint.h"
#include "source/message_file.h"

namespace tailrace::source {

/// Turns one MCAP file into updates: through its index if it is finished and has a sound one, and
/// otherwise by scanning, which goes on from where it stopped each time the file has grown.
class McapFile final : public MessageFile {
 public:
  explicit McapFile(Setup setup);

 private:
  void begin_at(uint64_t offset);
  Status read_new(const Emit& emit, const Pass& pass) override;
  Status read_indexed(mcap::Summary& summary, const Emit& emit, const Pass& pass);
  Status scan(const Emit& emit, const Pass& pass);
  Status take(const mcap::Record& record, const Emit& emit);
  /// Returns whether the scan can go on.
  bool pass_over(const mcap::Scanner::Skip& skip, const Emit& emit);
  Status check_footer(const mcap::Footer& footer) const;
  void gather(const mcap::Record& record);
  void end_block(const Emit& emit);
  void take_header(const mcap::Header& header);
  void take_metadata(const mcap::Metadata& metadata);
  void take_attachment(const mcap::AttachmentIndex& attachment);

  Fingerprint fingerprint_;
  mcap::Scanner scanner_;
  std::optional<uint64_t> open_gap_;  ///< Its start, once it has been reported.

  // Of the file that is being scanned, among those that were joined end to end.
  struct Seen {
    uint64_t start = 0;
    bool is_damaged = false;
    bool follows_gap = false;  ///< Or a skipped chunk. Only message indexes have come since.
    uint64_t chunks = 0;
    uint64_t chunks_in_summary = 0;
    uint64_t summary_start = 0;
    uint64_t summary_offset_start = 0;
  };
  Seen seen_;

  // The block that the scan is gathering.
  Buffer records_;
  uint64_t records_offset_ = 0;
  uint64_t uncompressed_size_ = 0;
};

}  // namespace tailrace::source
