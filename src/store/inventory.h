#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "store/chunk.h"
#include "store/clears.h"
#include "tailrace/hub.h"

namespace tailrace::store {

/// A subscriber that keeps the stores' chunks and clears in the order that upkeep needs them.
class Inventory final : public Subscriber {
 public:
  explicit Inventory(std::shared_ptr<Residency> residency) : residency_(std::move(residency)) {}

  std::string name() const override { return "upkeep"; }
  void on_events(const EventBatch& batch) override;

  struct Bytes {
    size_t live = 0;   ///< Of temporal live chunks, remnants apart.
    size_t files = 0;  ///< Of temporal chunks in files.
    size_t remnants = 0;
    size_t statics = 0;
    size_t clears = 0;

    size_t total() const { return live + files + remnants + statics + clears; }
  };
  const Bytes& bytes() const { return bytes_; }
  /// Only its counts are filled in.
  const Statistics& counts() const { return counts_; }

  /// Chunks by recording and topic.
  using Chosen = std::map<std::string, std::map<std::string, std::vector<ChunkPtr>>>;

  /// The live chunks or the files' that came first, up to `bytes`, with their topics' remnants.
  Chosen oldest(bool live, size_t bytes) const;
  /// Those of the topic whose remnants take the most.
  Chosen largest_remnants() const;
  /// By recording, the temporal clears that came first, up to `bytes`.
  std::map<std::string, std::vector<ClearPtr>> oldest_clears(size_t bytes) const;

  struct Crowd {
    std::string recording;
    std::vector<ChunkPtr> chunks;
  };
  /// The small chunks of each channel that has gained enough of them since it was last taken.
  std::vector<Crowd> take_crowds();

 private:
  struct ByArrival {
    bool operator()(const ChunkPtr& a, const ChunkPtr& b) const {
      return std::pair(a->arrival(), a->id()) < std::pair(b->arrival(), b->id());
    }
  };
  using Chunks = std::set<ChunkPtr, ByArrival>;
  struct Small {
    Chunks chunks;
    size_t gained = 0;
  };
  struct Recording {
    Chunks live;
    Chunks files;
    std::map<std::string, Chunks> remnants;  ///< By topic.
    std::map<const Channel*, Small> small;
    std::set<const Channel*> crowded;
    std::map<RowId, ClearPtr> clears;  ///< The temporal ones.
  };

  void add(Recording& recording, const ChunkPtr& chunk, Reason reason);
  void remove(Recording& recording, const ChunkPtr& chunk, Reason reason);
  size_t& counter_of(const Chunk& chunk);

  const std::shared_ptr<Residency> residency_;
  Budget::Charge clears_charge_{residency_->budget(), Use::index};
  std::map<std::string, Recording> recordings_;
  Bytes bytes_;
  Statistics counts_;
};

}  // namespace tailrace::store
