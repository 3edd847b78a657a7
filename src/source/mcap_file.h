#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "mcap/scanner.h"
#include "mcap/summary.h"
#include "source/block_joiner.h"
#include "source/file_reader.h"
#include "source/fingerprint.h"

namespace tailrace::source {

/// Turns one MCAP file into updates: through its index if it is finished and has a sound one, and
/// otherwise by scanning, which goes on from where it stopped each time the file has grown.
class McapFile final : public FileReader {
 public:
  explicit McapFile(Setup setup);

  Status poll(const Emit& emit, const Pass& pass) override;
  void forget(const Emit& emit) override;
  const FileStatus& status() const override { return status_; }

  const InputFile& file() const { return *setup_.file; }
  const std::vector<std::shared_ptr<const Segment>>& segments() const { return segments_; }

 private:
  void begin_segment(uint64_t offset);
  Status read_new(const Emit& emit, const Pass& pass);
  Status read_indexed(const mcap::Summary& summary, const Emit& emit, const Pass& pass);
  Status scan(mcap::Scanner& scanner, const Emit& emit, const Pass& pass);
  Status take(const mcap::Record& record, const mcap::Scanner& scanner, const Emit& emit);
  void gather(const mcap::Record& record);
  void end_block(const Emit& emit);
  void scan_block(uint64_t offset, Buffer records);
  void take_header(const mcap::Header& header);
  void take_metadata(const mcap::Metadata& metadata);
  void take_attachment(const mcap::AttachmentIndex& attachment);
  void publish(const Emit& emit);

  Setup setup_;
  FileStatus status_;
  Fingerprint fingerprint_;
  std::vector<std::shared_ptr<const Segment>> segments_;
  std::shared_ptr<const Segment> segment_;  ///< The last of them.
  mcap::Scanner scanner_;
  bool following_ = false;
  Scan scan_;
  Updates updates_;
  BlockJoiner joiner_;
  bool segment_damaged_ = false;

  // The block that the scan is gathering.
  Buffer records_;
  uint64_t records_offset_ = 0;
  uint64_t uncompressed_size_ = 0;
};

}  // namespace tailrace::source
