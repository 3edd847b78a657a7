#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "native/callback.h"
#include "tailrace/recording.h"

namespace tailrace::python {

/// The native half of Python's Recording. Its members need the GIL, and release it to wait.
/// `arguments` are those of the Python method of the same name.
class Recorder {
 public:
  explicit Recorder(const nb::dict& arguments);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  Recording& recording() { return *recording_; }
  detail::Inlet& inlet(nb::handle topic);

  uint64_t save(const nb::bytes& path, const nb::dict& arguments);
  uint64_t add_sink(nb::handle courier, const nb::dict& arguments);
  uint64_t add_native_sink(nb::handle capsule, const nb::dict& arguments);
  void remove_sink(nb::handle sink);
  Channel channel(const nb::dict& arguments);
  /// The one that log() uses for the topic.
  Channel default_channel(nb::handle topic);
  void clear(const nb::dict& arguments);
  void set_time(nb::handle timeline, nb::handle sequence, nb::handle duration,
                nb::handle timestamp);
  void reset_time(nb::handle timeline);
  void set_clock(nb::handle time_ns);
  void attach(const nb::dict& arguments);
  void add_metadata(const nb::dict& arguments);
  void flush();
  void close();
  uint64_t dropped() const;

  // For the garbage collector.

  int traverse(visitproc visit, void* arg) const;
  void release_callbacks();

 private:
  std::shared_ptr<Callback> keep_callback(nb::handle target);

  std::vector<std::shared_ptr<Callback>> callbacks_;
  std::shared_ptr<std::atomic<uint64_t>> lost_by_sinks_ = std::make_shared<std::atomic<uint64_t>>();
  std::unique_ptr<Recording> recording_;
};

}  // namespace tailrace::python
