#pragma once

#include <atomic>
#include <memory>
#include <unordered_set>

#include "native/callback.h"
#include "tailrace/sink.h"

namespace tailrace::python {

/// Feeds a Courier of _sink.py, which calls the user's sink.
///
/// It gathers messages until a flush. A busy interpreter gives the GIL away only every 5 ms, so
/// taking it for each message would hold all the recording's sinks to 200 messages a second.
class PythonSink : public Sink {
 public:
  /// `lost` counts the messages that the sink fails to take, since write() cannot tell yet.
  PythonSink(std::shared_ptr<Callback> courier, std::shared_ptr<std::atomic<uint64_t>> lost)
      : courier_(std::move(courier)), lost_(std::move(lost)) {}

  Status write(const Message& message) override;
  Status attach(const Attachment& attachment) override;
  Status add_metadata(const Metadata& metadata) override;
  Status flush() override;
  Status close() override;

 private:
  struct Time {
    std::string timeline;
    TimelineKind kind;
    int64_t time;
  };
  struct Waiting {
    Message header;  ///< Its views are empty.
    std::vector<Time> times;
    std::vector<std::byte> data;
    std::vector<std::string> fields;
  };

  /// Hands over what waits, and then runs `next`. Returns the first error since the last time.
  Status deliver(const std::function<void(nb::handle)>& next);
  /// Whether the sink took it.
  bool hand_over(nb::handle courier, const Waiting& message);

  std::shared_ptr<Callback> courier_;
  std::shared_ptr<std::atomic<uint64_t>> lost_;
  std::unordered_set<uint32_t> known_channels_;
  std::vector<Waiting> waiting_;
  size_t waiting_bytes_ = 0;
  bool needs_flush_ = false;
  Status unreported_;
};

}  // namespace tailrace::python
