#pragma once

#include <mutex>

#include "log/file_series.h"
#include "log/intake.h"
#include "tailrace/recording_info.h"

namespace tailrace::detail {

/// What a Recording and its Channels share. It puts the parts together, and guards their life.
class RecordingCore {
 public:
  /// `options` must be in range.
  RecordingCore(std::string_view name, RecordingOptions options);

  const RecordingInfo& info() const { return info_; }
  Intake& intake() { return intake_; }
  ErrorLog& errors() { return errors_; }
  uint64_t writer_id() const { return writer_id_; }

  Result<SinkId> save(const std::string& path, const FileOptions& options,
                      const SinkOptions& content, const FileCreator& create = create_output);
  Result<SinkId> add_sink(std::shared_ptr<Sink> sink, const SinkOptions& content);
  using Opener = std::function<Result<std::unique_ptr<Destination>>()>;
  /// Adds what `open` gives, which is called only if the recording can take it. `journal` is read
  /// afterwards, so `open` may set it.
  Result<SinkId> add(std::string_view call, const SinkOptions& content, const Opener& open,
                     const std::shared_ptr<Journal>& journal = nullptr);
  /// As Dispatcher's.
  Status visit(std::string_view call, SinkId sink, const std::function<void(Destination&)>& visit);
  /// Has the writer's thread attend to the servers. It takes no lock.
  void wake() { writer_.wake(); }
  bool is_dozing() const { return writer_.is_dozing(); }
  Status remove_sink(SinkId sink);
  /// Does nothing if it has left, or the recording is closed.
  Status remove_if_there(SinkId sink);
  Status attach(Attachment attachment, Retain retain);
  Status add_metadata(Metadata metadata, Retain retain);
  Status flush();
  Status close();

  /// Closes the user's sinks, and stops calling on_error.
  void retire_user_code();

 private:
  friend class Relay;

  /// Whether this thread may wait for the sinks, as `call` must.
  Status check_may_wait(std::string_view call) const;
  /// Likewise, and keeps the recording open for as long as the lock is held.
  Result<std::unique_lock<std::mutex>> hold_open(std::string_view call);

  const RecordingInfo info_;
  const uint64_t writer_id_;
  const bool is_crash_safe_;
  const Birthplace birthplace_;

  ErrorLog errors_;
  Registry registry_;
  CallOrder order_;
  LogClock clock_;
  Dispatcher dispatcher_{registry_, order_, clock_, errors_};
  WriterThread writer_;
  Intake intake_;

  std::mutex lifecycle_mutex_;
  bool closed_ = false;
};

}  // namespace tailrace::detail
