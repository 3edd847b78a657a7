#include "engine/time_merge.h"

#include <algorithm>
#include <memory>

#include "engine/message_lines.h"

namespace tailrace::engine {
namespace {

Time start_of(const store::ChunkPtr& chunk) {
  const auto& row = chunk->info().static_row;
  return row ? row->logged_at : chunk->bounds(log_time_timeline).min;
}

/// The next few lines of one chunk.
class Cursor {
 public:
  explicit Cursor(store::ChunkPtr chunk) : chunk_(std::move(chunk)) {}

  bool has_line() const { return next_line_ < lines_.size(); }
  const store::Rank& rank() const { return lines_[next_line_].rank; }
  size_t bytes() const { return text_.size() + lines_.size() * sizeof(Line); }

  std::string_view take_line() {
    const Line& line = lines_[next_line_++];
    return std::string_view(text_).substr(line.start, line.size);
  }

  /// Replaces the lines with the next ones: at least one, if any is left.
  Status refill(size_t allowance) {
    std::string().swap(text_);
    lines_ = std::vector<Line>();
    next_line_ = 0;
    if (!chunk_) return {};
    TR_ASSIGN(const MessageLines messages, MessageLines::open(chunk_));
    const auto rows = messages.rows();
    for (; next_row_ < rows.size() && bytes() <= allowance; ++next_row_) {
      const size_t start = text_.size();
      messages.append_line(text_, next_row_);
      lines_.push_back({rows[next_row_].rank(), start, text_.size() - start});
    }
    if (next_row_ >= rows.size()) chunk_.reset();
    return {};
  }

 private:
  struct Line {
    store::Rank rank;
    size_t start;
    size_t size;
  };

  store::ChunkPtr chunk_;  ///< Null once all its rows have become lines.
  size_t next_row_ = 0;
  std::string text_;
  std::vector<Line> lines_;
  size_t next_line_ = 0;
};

class Merge {
 public:
  Merge(size_t budget_bytes, CatOutput& output) : budget_bytes_(budget_bytes), output_(output) {}

  Status add(std::unique_ptr<Cursor> cursor) {
    if (!cursor->has_line()) {
      held_bytes_ -= cursor->bytes();
      const size_t free_bytes = budget_bytes_ - std::min(budget_bytes_, held_bytes_);
      TR_TRY(cursor->refill(std::max(free_bytes / 4, budget_bytes_ / 1024)));
      held_bytes_ += cursor->bytes();
    }
    if (cursor->has_line()) {
      heap_.push_back(std::move(cursor));
      std::ranges::push_heap(heap_, std::greater(), &Cursor::rank);
    }
    return {};
  }

  /// Writes the lines before `time`, or all of them.
  Status write_before(std::optional<Time> time) {
    while (!heap_.empty() && (!time || heap_.front()->rank().time < *time)) {
      std::ranges::pop_heap(heap_, std::greater(), &Cursor::rank);
      std::unique_ptr<Cursor> cursor = std::move(heap_.back());
      heap_.pop_back();
      TR_TRY(output_.write(cursor->take_line()));
      TR_TRY(add(std::move(cursor)));
    }
    return {};
  }

 private:
  size_t budget_bytes_;
  size_t held_bytes_ = 0;
  CatOutput& output_;
  std::vector<std::unique_ptr<Cursor>> heap_;
};

}  // namespace

Status write_in_time_order(std::vector<store::ChunkPtr> chunks, size_t budget_bytes,
                           CatOutput& output, Progress& progress) {
  std::ranges::stable_sort(chunks, {}, start_of);
  progress.begin("Printing", chunks.size());
  Merge merge(budget_bytes, output);
  for (store::ChunkPtr& chunk : chunks) {
    TR_TRY(merge.write_before(start_of(chunk)));
    // A block leaves memory with the last of its chunks.
    TR_TRY(merge.add(std::make_unique<Cursor>(std::move(chunk))));
    ++progress.done;
  }
  return merge.write_before(std::nullopt);
}

}  // namespace tailrace::engine
