#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "tailrace/hub.h"

/// Subscribers that come with Tailrace, and learn all that they know from events. Subscribe them
/// with `replay` or before any data, and reach them through Subscription::lock().
namespace tailrace {

struct Totals {
  uint64_t temporal_rows = 0;
  uint64_t static_rows = 0;
  uint64_t chunks = 0;
  uint64_t bytes = 0;  ///< As Chunk::bytes().

  uint64_t rows() const { return temporal_rows + static_rows; }
  bool operator==(const Totals&) const = default;
};

struct TopicSummary : Totals {
  std::vector<std::shared_ptr<const ChannelFormat>> channels;
  std::vector<TimelineBounds> timelines;  ///< As far as they are known without reading rows.
  uint64_t version = 0;                   ///< Changes whenever an answer about the topic may.
};

struct RecordingSummary {
  uint64_t store_id = 0;
  RecordingInfo info;
  std::map<std::string, TopicSummary> topics;

  /// Over all topics, with log_time first.
  std::vector<TimelineBounds> timelines() const;
  /// Of a topic and its descendants. "/" stands for all.
  Totals subtree(std::string_view root) const;
};

/// Keeps count of what each recording's topics hold.
class TopicTree final : public Subscriber {
 public:
  TopicTree();
  ~TopicTree() override;

  std::string name() const override { return "topic tree"; }
  void on_events(const EventBatch& batch) override;

  /// By the recording's id.
  std::vector<RecordingSummary> recordings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// NOLINTBEGIN(readability-redundant-member-init): lets callers name only some under -Wextra.

struct HistogramOptions {
  std::string topic{};     ///< By default, all.
  bool recursive = false;  ///< Counts the topic's descendants too.
  std::string timeline = "log_time";
  /// Both ends count. By default, those of the rows.
  std::optional<Time> start{};
  std::optional<Time> end{};
  int64_t buckets = 100;  ///< At most, from 1 to 65,536.
  /// Reads as many chunks from their files as an exact count takes. By default it reads 32, and
  /// spreads the rows of the others evenly between their bounds.
  bool exact = false;
  std::string recording{};  ///< By default, all.
};

// NOLINTEND(readability-redundant-member-init)

/// Bucket `i` counts the rows from `start + i * width`, up to the next bucket.
struct Histogram {
  Time start = 0;
  uint64_t width = 1;
  std::vector<uint64_t> counts;  ///< Empty if there is no row to tell the ends.
  bool is_exact = true;
};

/// Counts rows over time, for each timeline and topic, at any zoom.
class TimeHistograms final : public Subscriber {
 public:
  /// The chunks that a histogram is counted from. Counting may read files, so do it after giving
  /// back the subscriber's lock.
  class Selection {
   public:
    Result<Histogram> count(const std::stop_token& stop = {}) const;

   private:
    friend class TimeHistograms;
    HistogramOptions options_;
    std::vector<Chunk> chunks_;
  };

  TimeHistograms();
  ~TimeHistograms() override;

  std::string name() const override { return "time histograms"; }
  void on_events(const EventBatch& batch) override;

  Selection select(const HistogramOptions& options) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tailrace
