#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/progress.h"
#include "mcap/scanner.h"
#include "mcap/summary.h"
#include "source/describe.h"
#include "source/file_status.h"
#include "source/fingerprint.h"

namespace tailrace::source {

/// How to read what is new in a file.
struct Pass {
  Progress& progress;
  std::stop_token stop;
  bool following = false;
  bool stop_at_first_end = false;
};

/// Turns one MCAP file into updates: through its index if it is finished and has a sound one, and
/// otherwise by scanning, which goes on from where it stopped each time the file has grown.
class McapFile {
 public:
  struct Setup {
    Context context;
    std::shared_ptr<ChannelPool> pool;
    std::shared_ptr<Ledger> ledger;
    std::string path;
    std::shared_ptr<const InputFile> file;
    uint64_t origin = 0;
    std::string foreign_recording;  ///< For the channels that name none.
  };
  /// Gets one block's updates at a time.
  using Emit = std::function<void(Updates)>;

  explicit McapFile(Setup setup);

  /// Emits all that is new. Damage is reported as a problem; an error means that the file cannot
  /// be read, or is no MCAP file.
  Status poll(const Emit& emit, const Pass& pass);

  const FileStatus& status() const { return status_; }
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
  bool segment_damaged_ = false;

  // The block that the scan is gathering.
  Buffer records_;
  uint64_t records_offset_ = 0;
  uint64_t uncompressed_size_ = 0;
};

}  // namespace tailrace::source
