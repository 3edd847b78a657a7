#pragma once

#include <memory>
#include <string>

#include "base/file.h"
#include "source/context.h"
#include "source/fault_count.h"
#include "source/ledger.h"
#include "source/unpack.h"

namespace tailrace::source {

/// One file of messages. MCAP files that were joined end to end have one each.
struct Segment {
  Context context;
  std::string path;
  std::shared_ptr<const InputFile> file;
  uint64_t origin = 0;
  std::unique_ptr<ChannelTable> channels;
  std::shared_ptr<const Container> container;  ///< Null for MCAP.

  Result<BlockContent> read(uint64_t begin, uint64_t end) const;
  void report_damage(std::string message, uint64_t count = 1) const {
    context.problems->report({Problem::Kind::damaged_bytes, path, std::move(message), count});
  }
};

/// What passes from block to block while a segment is read in order.
struct Scan {
  RunTable runs;
  Ordinals ordinals;
};

/// Consecutive records of a file, which load as one: a chunk, several small ones, messages
/// outside chunks, or rows. The store's chunks of all its channels share it. Thread-safe.
class Block {
 public:
  using Content = BlockContent;

  /// How many uncompressed bytes a block gathers before it ends.
  static constexpr uint64_t target_size = uint64_t{1} << 20;

  Block(std::shared_ptr<const Segment> segment, uint64_t offset, uint64_t end)
      : segment_(std::move(segment)),
        offset_(offset),
        end_(end),
        resident_(segment_->context.residency) {}

  const Segment& segment() const { return *segment_; }
  uint64_t offset() const { return offset_; }
  uint64_t end() const { return end_; }
  /// Roughly what it takes once it is loaded.
  uint64_t loaded_size() const { return loaded_size_; }

  /// The rows that it leaves out each time that it loads.
  struct Duplicates {
    mcap::IdentitySet taken;   ///< By earlier blocks.
    bool has_repeats = false;  ///< Whether it holds an identity more than once.
  };

  // Call one of these three before the block is shared.

  /// Loads it for the first time, from what Segment::read() would give.
  std::shared_ptr<const Unpacked> scan(Content content, Scan& scan, Ledger& ledger,
                                       store::Keep keep);
  /// Takes from the file's index what scan() would find out.
  void set_listed(Ordinals first_ordinals, Duplicates duplicates, uint64_t uncompressed_size);
  /// Takes the place of `parts`, which it spans and which hold the identities `held`.
  void set_joined(std::span<const std::shared_ptr<const Block>> parts,
                  const mcap::IdentitySet& held);

  Result<std::shared_ptr<const Unpacked>> load(store::Keep keep) const;
  /// As unpack_as_one_group(). It reads into `spare.input`. Nothing is kept, and its faults are
  /// left for report_faults().
  Result<Unpacked> load_as_one_group(Unpacked spare) const;
  void report_faults(const Unpacked& unpacked) const;
  bool is_loaded() const { return resident_.has({store::Residency::Slot::rows}); }
  /// The chunk is unloaded when the block is.
  void note_reader(const store::ChunkPtr& chunk) const {
    resident_.note_reader({store::Residency::Slot::rows}, chunk);
  }
  /// Whether it needs runs that an earlier block holds.
  bool inherits_runs() const { return !inherited_runs_.empty(); }

 private:
  Unpacked unpack_and_report(Content content, const Ordinals& ordinals, RunTable& runs) const;
  bool has_duplicates() const { return duplicates_.has_repeats || !duplicates_.taken.empty(); }
  void drop_duplicates(Unpacked& unpacked) const;

  std::shared_ptr<const Segment> segment_;
  uint64_t offset_;
  uint64_t end_;
  uint64_t loaded_size_ = 0;
  RunTable inherited_runs_;
  Ordinals first_ordinals_;
  Duplicates duplicates_;
  mutable FaultCount faults_;
  store::Residency::Owner resident_;
};

struct TimedBlock {
  Time start = 0;  ///< None of the messages that are wanted of it has an earlier log time.
  std::shared_ptr<const Block> block;
};

}  // namespace tailrace::source
