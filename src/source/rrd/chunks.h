#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "source/rrd/table.h"

namespace tailrace::source::rrd {

/// The chunks of an entity that have the same components.
class EntityChannel final : public store::Channel {
 public:
  EntityChannel(std::string entity, Fields fields);

  bool has_fields(const Fields& fields) const;

  Result<std::optional<Fields>> fields() const override { return fields_; }
  Result<store::ChunkPtr> pack(std::span<const store::Portion> portions,
                               store::Remnant remnant) const override;

 private:
  const Fields fields_;
};

/// What a file's chunks need in order to load.
struct Origin {
  std::shared_ptr<store::Residency> residency;
  std::string path;
  std::shared_ptr<const InputFile> file;
};

/// Where a chunk's frame is in the file.
struct FramePlace {
  uint64_t offset = 0;  ///< Of its header.
  uint64_t length = 0;  ///< Of its body.
  uint64_t first_arrival = 0;
};

/// A chunk that loads from temporal frames of the EntityChannel that `info` names.
store::ChunkPtr make_temporal_chunk(std::shared_ptr<const Origin> origin, store::ChunkInfo info,
                                    std::vector<FramePlace> frames);

/// A chunk for each row of a static frame, whose content is `table`.
std::vector<store::ChunkPtr> make_static_chunks(std::shared_ptr<const Origin> origin,
                                                const store::ChannelPtr& channel,
                                                const Table& table, FramePlace frame);

}  // namespace tailrace::source::rrd
