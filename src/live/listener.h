#pragma once

#include <atomic>
#include <memory>

#include "live/gate.h"
#include "live/requests.h"

namespace tailrace::live {

/// These outlive the server.
struct Counts {
  std::atomic<size_t> clients = 0;
  std::atomic<size_t> viewers = 0;  ///< As Broadcast::count_viewers().
  std::atomic<uint64_t> dropped = 0;
};

/// A server's sockets, on a thread of their own. It posts what the clients ask to an inbox, and
/// sends what their outboxes hold. No member waits but the destructor.
class Listener {
 public:
  /// `inbox` and `counts` must outlive it.
  static Result<std::unique_ptr<Listener>> start(const ServeOptions& options, Gate gate,
                                                 Inbox& inbox, Counts& counts);

  /// Closes, and waits for that.
  virtual ~Listener() = default;

  virtual uint16_t port() const = 0;
  /// Some outbox has more.
  virtual void send() = 0;
  /// Stops listening, and ends each connection once its outbox is empty, or the linger is over.
  virtual void close() = 0;
};

}  // namespace tailrace::live
