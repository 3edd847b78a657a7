#include "engine/rank_sorter.h"

#include <algorithm>

#include "base/errors.h"
#include "mcap/compression.h"

namespace tailrace::engine {
namespace {

/// Runs are held, freed and read back in pages of this size, or of one larger item.
constexpr size_t page_size = size_t{1} << 16;
/// So many scratch files of one level become one of the next, which bounds the pages in memory.
constexpr ptrdiff_t fan_in = 64;
constexpr Compression page_compression = Compression::lz4;

/// Stands before each item of a page.
struct ItemHeader {
  store::Rank rank;
  uint64_t size = 0;
};

/// Stands before each page of a scratch file.
struct PageHeader {
  store::Rank first_rank;
  uint64_t size = 0;
  uint64_t stored_size = 0;
};

bool fits(const Buffer& page, Bytes item) {
  return page.empty() || page.size() + sizeof(ItemHeader) + item.size() <= page_size;
}

void put_item(Buffer& page, const store::Rank& rank, Bytes item) {
  page.put(ItemHeader{rank, item.size()});
  page.append(item);
}

class PageWriter {
 public:
  explicit PageWriter(OutputFile& file) : file_(file) {}

  Status add(const store::Rank& rank, Bytes item) {
    if (!fits(page_, item)) TR_TRY(end_page());
    put_item(page_, rank, item);
    return {};
  }

  Status end_page() {
    TR_ASSIGN(const Bytes stored, compressor_.compress(page_.bytes()));
    const PageHeader header{load<ItemHeader>(page_.data()).rank, page_.size(), stored.size()};
    TR_TRY(file_.write(std::as_bytes(std::span(&header, 1))));
    TR_TRY(file_.write(stored));
    page_.clear();
    return {};
  }

 private:
  OutputFile& file_;
  mcap::Compressor compressor_{page_compression};
  Buffer page_;
};

}  // namespace

/// Items by ascending rank: one page in memory, or a scratch file of pages.
class RankSorter::Run {
 public:
  explicit Run(Bytes page) : rank_(load<ItemHeader>(page.data()).rank) { page_.append(page); }
  /// Call advance() first.
  Run(std::unique_ptr<ScratchFile> file, uint64_t file_size, int level)
      : level_(level), file_(std::move(file)), file_size_(file_size) {}

  /// How many times its items have been written to disk.
  int level() const { return level_; }
  const store::Rank& rank() const { return rank_; }
  size_t held_bytes() const { return file_ ? 0 : sizeof(Run) + page_.size(); }

  /// Valid until advance(). A page is read only now, so that a large item waits on disk.
  Result<Bytes> take() {
    if (page_.empty()) TR_TRY(read_page());
    const Bytes item = page_.bytes().subspan(position_ + sizeof(ItemHeader),
                                             load<ItemHeader>(page_.data() + position_).size);
    position_ += sizeof(ItemHeader) + item.size();
    return item;
  }

  /// False if no item is left.
  Result<bool> advance() {
    if (position_ < page_.size()) {
      rank_ = load<ItemHeader>(page_.data() + position_).rank;
      return true;
    }
    if (file_offset_ == file_size_) return false;
    TR_ASSIGN(Buffer header, file_->read(file_offset_, sizeof(PageHeader)));
    next_page_ = load<PageHeader>(header.data());
    file_offset_ += sizeof(PageHeader) + next_page_.stored_size;
    rank_ = next_page_.first_rank;
    page_ = Buffer();
    position_ = 0;
    return true;
  }

 private:
  Status read_page() {
    const uint64_t size = next_page_.stored_size;
    TR_ASSIGN(const Buffer stored, file_->read(file_offset_ - size, size));
    const mcap::Chunk chunk{.uncompressed_size = next_page_.size,
                            .compression = std::string(mcap::name_of(page_compression)),
                            .records = {stored.bytes()}};
    return mcap::unpack(chunk, page_).status();
  }

  int level_ = 0;
  store::Rank rank_;  ///< Of the next item.
  Buffer page_;
  size_t position_ = 0;

  std::unique_ptr<ScratchFile> file_;
  uint64_t file_size_ = 0;
  uint64_t file_offset_ = 0;  ///< Of the header after next_page_.
  PageHeader next_page_;
};

RankSorter::RankSorter(size_t budget_bytes) : budget_bytes_(budget_bytes) {}

RankSorter::~RankSorter() = default;

Status RankSorter::take_one(Heap& heap, const auto& take) {
  std::ranges::pop_heap(heap, std::greater(), &Run::rank);
  Run& run = *heap.back();
  TR_ASSIGN(const Bytes item, run.take());
  TR_TRY(take(run.rank(), item));
  TR_ASSIGN(const bool has_more, run.advance());
  if (has_more) {
    std::ranges::push_heap(heap, std::greater(), &Run::rank);
  } else {
    held_bytes_ -= run.held_bytes();
    heap.pop_back();
  }
  return {};
}

Status RankSorter::drain(Heap& heap, std::optional<Time> time, const auto& take) {
  while (!heap.empty() && (!time || heap.front()->rank().time < *time)) {
    TR_TRY(take_one(heap, take));
  }
  return {};
}

Status RankSorter::add(const store::Rank& rank, Bytes item) {
  if (rank < last_rank_ || !fits(open_run_, item)) TR_TRY(end_open_run());
  put_item(open_run_, rank, item);
  last_rank_ = rank;
  return {};
}

Status RankSorter::take_before(std::optional<Time> time, const Take& take) {
  TR_TRY(end_open_run());
  return drain(runs_, time, [&](const store::Rank&, Bytes item) { return take(item); });
}

Result<std::optional<store::Rank>> RankSorter::first_rank() {
  TR_TRY(end_open_run());
  return runs_.empty() ? std::nullopt : std::optional(runs_.front()->rank());
}

Status RankSorter::take_first(const Take& take) {
  return take_one(runs_, [&](const store::Rank&, Bytes item) { return take(item); });
}

Status RankSorter::end_open_run() {
  if (open_run_.empty()) return {};
  runs_.push_back(std::make_unique<Run>(open_run_.bytes()));
  open_run_.clear();
  held_bytes_ += runs_.back()->held_bytes();
  std::ranges::push_heap(runs_, std::greater(), &Run::rank);
  return held_bytes_ > budget_bytes_ ? spill(0) : Status();
}

/// Merges the runs of this level into one of the next.
Status RankSorter::spill(int level) {
  const auto chosen =
      std::ranges::partition(runs_, [&](const auto& run) { return run->level() != level; });
  Heap merging(std::make_move_iterator(chosen.begin()), std::make_move_iterator(chosen.end()));
  runs_.erase(chosen.begin(), chosen.end());
  std::ranges::make_heap(merging, std::greater(), &Run::rank);

  TR_ASSIGN(auto file, create_scratch(scratch_folder()));
  PageWriter pages(*file);
  TR_TRY(drain(merging, std::nullopt,
               [&](const store::Rank& rank, Bytes item) { return pages.add(rank, item); }));
  TR_TRY(pages.end_page());
  TR_ASSIGN(const uint64_t size, file->size());
  runs_.push_back(std::make_unique<Run>(std::move(file), size, level + 1));
  TR_TRY(runs_.back()->advance().status());
  std::ranges::make_heap(runs_, std::greater(), &Run::rank);
  return std::ranges::count(runs_, level + 1, &Run::level) >= fan_in ? spill(level + 1) : Status();
}

}  // namespace tailrace::engine
