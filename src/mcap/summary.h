#pragma once

#include <optional>
#include <vector>

#include "base/file.h"
#include "mcap/chunk_groups.h"
#include "mcap/records.h"

namespace tailrace::mcap {

/// A finished file's index, complete enough to find every message without reading any.
struct Summary {
  uint64_t file_size = 0;
  Header header;
  std::vector<Schema> schemas;
  std::vector<Channel> channels;
  std::vector<ChunkGroup> groups;  ///< In file order.
  std::vector<AttachmentIndex> attachments;
  std::vector<Metadata> metadata;
  Statistics statistics;
};

/// Nothing if the file is unfinished, or its summary is missing, fails its CRC, contradicts itself
/// or leaves anything out; or has no CRC and differs from the records that it points to. Such a
/// file has to be scanned. See ChunkGrouper for `group_size`.
std::optional<Summary> read_summary(const InputFile& file, uint64_t group_size = 0);

/// The file's size, if its footer puts the summary at `data_end` and that summary is damaged. The
/// data is then known to be all there. Where files were joined, `file_start` is this one's start.
std::optional<uint64_t> end_of_damaged_summary(const InputFile& file, uint64_t file_start,
                                               uint64_t data_end);

/// Reads the body of the record that an index points to.
Result<Buffer> read_record(const InputFile& file, uint64_t offset, Opcode opcode);

}  // namespace tailrace::mcap
