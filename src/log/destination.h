#pragma once

#include <functional>

#include "log/audience.h"
#include "mcap/row.h"
#include "tailrace/sink.h"

namespace tailrace::detail {

class FileSink;

enum class Flush {
  tick,   ///< The timer's. It need not wait for what other threads are writing.
  timed,  ///< Likewise, but all is written on return.
  requested,
};

/// How often the timer ticks while nothing needs it.
inline constexpr std::chrono::milliseconds doze_interval{1000};

/// A sink, as the dispatcher sees it. It is called by one thread at a time, never in a log call.
class Destination {
 public:
  virtual ~Destination() = default;

  /// Called before each row and attachment. True if it has begun again, as with a new file, and so
  /// needs all that is retained once more.
  virtual bool begins_again(const mcap::Row& /*next*/) { return false; }
  virtual bool begins_again(const Attachment& /*next*/) { return false; }
  /// It has now been given all that is retained.
  virtual void caught_up() {}

  /// An error from any of these means that its argument is lost.
  virtual Status write(const mcap::Row& row) = 0;
  virtual Status write(const Attachment& attachment, Time log_time) = 0;
  virtual Status write(const Metadata& metadata) = 0;
  virtual Status flush(Flush reason) = 0;
  /// What takes long is better left to the destructor, for which no log call waits.
  virtual Status close() = 0;

  using FileHook = std::function<void(FileSink&)>;
  /// If it writes files, it calls this with the open one, and with each later one before the last
  /// is closed.
  virtual void on_each_file(const FileHook& /*hook*/) {}

  /// Whether the next tick should come on time, even if no message does.
  virtual bool needs_tick() const { return true; }

  /// Whether it runs code of the user's.
  virtual bool is_custom() const { return false; }
  /// Null unless it is a server.
  virtual Audience* audience() { return nullptr; }
};

}  // namespace tailrace::detail
