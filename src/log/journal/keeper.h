#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "log/collector.h"
#include "log/error_log.h"
#include "log/journal/journal.h"

namespace tailrace::detail {

class FileSink;

/// Frees a journal's messages once every file has written them, and tells it which files are open.
/// It is part of the dispatcher, and is called under its lock.
class JournalKeeper {
 public:
  JournalKeeper(Registry& registry, Collector& collector, ErrorLog& errors)
      : registry_(registry), collector_(collector), errors_(errors) {}

  /// Puts the lanes in that journal, unless they are.
  void adopt(std::shared_ptr<Journal> journal);
  /// What is collected from now on is the sink's to write to `file`, which is to last until the
  /// next call for that sink.
  void seat(SinkId sink, const SinkOptions& content, FileSink& file);
  /// The journal goes with the last sink.
  void unseat(SinkId sink);

  /// Comes before each message is delivered.
  void expect(const mcap::Row& row) {
    constexpr size_t frame_size = RecordPrefix::footprint(sizeof(FrameHeader));
    if (unmarked_bytes_ >= mark_every) [[unlikely]] {
      tend();
    }
    unmarked_bytes_ +=
        frame_size + row.timelines.size() * sizeof(TimelineStamp) + row.payload.size();
  }
  /// Frees what has been written, and has the files write more while a lane is crowded.
  void tend();
  /// Has them write all, and frees it.
  void settle();
  /// Comes after each flush.
  void rest();
  /// No lane may be read after this.
  void close();

 private:
  struct Seat {
    SinkId sink;
    Journal::Word file_id;
    FileSink* file;
  };
  /// A moment between two messages.
  struct Mark {
    std::vector<std::pair<std::shared_ptr<Lane>, Lane::Position>> lanes;
    std::vector<uint64_t> rows_taken;  ///< By each seat's file.
  };

  static constexpr size_t mark_every = size_t{128} << 10;

  void mark();
  bool is_written(const Mark& mark) const;
  void release_oldest();

  Registry& registry_;
  Collector& collector_;
  ErrorLog& errors_;

  std::shared_ptr<Journal> journal_;
  std::vector<std::weak_ptr<Journal>> retired_;  ///< A thread may have a lane in one still.
  std::vector<Seat> seats_;
  std::deque<Mark> marks_;
  size_t unmarked_bytes_ = 0;
};

}  // namespace tailrace::detail
