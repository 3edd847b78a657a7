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
  Status scan(mcap::Scanner& scanner, const Emit& emit, const Pass& pass);
  Status take(const mcap::Record& record, const mcap::Scanner& scanner, const Emit& emit);
  void gather(const mcap::Record& record);
  void end_block(const Emit& emit);
  void take_header(const mcap::Header& header);
  void take_metadata(const mcap::Metadata& metadata);
  void take_attachment(const mcap::AttachmentIndex& attachment);

  Fingerprint fingerprint_;
  mcap::Scanner scanner_;
  bool segment_damaged_ = false;

  // The block that the scan is gathering.
  Buffer records_;
  uint64_t records_offset_ = 0;
  uint64_t uncompressed_size_ = 0;
};

}  // namespace tailrace::source
