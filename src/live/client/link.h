#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>

#include "base/file.h"
#include "live/client/address.h"

struct ssl_st;

namespace tailrace::live {

/// A TCP connection, with TLS if its address asks for it. For one thread, which must have SIGPIPE
/// blocked. An io_error may pass; with any other error, trying again is of no use.
class Link {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// `stop` ends every wait, with the error `cancelled`.
  explicit Link(std::stop_token stop);

  Status connect(const Address& address, Deadline deadline);
  /// Does not wait. Returns how much it read, which is 0 only if nothing is there yet.
  Result<size_t> read_some(std::span<std::byte> out);
  Status write(Bytes bytes, Deadline deadline);
  /// Until the last call that found nothing to do may go on. False at the deadline.
  Result<bool> wait(Deadline deadline);

 private:
  Status connect_socket(const Address& address, Deadline deadline);
  Status shake_hands(const Address& address, Deadline deadline);
  /// As wait(), but the deadline is an error.
  Status wait_or_fail(Deadline deadline);
  /// Of a read or a write: its count, 0 if it would wait for `events`, or its error.
  Result<size_t> outcome_of(ssize_t result, short events);

  const std::stop_token stop_;
  const Descriptor interruption_;
  Descriptor socket_;
  std::shared_ptr<ssl_st> tls_;
  short awaited_ = 0;
};

}  // namespace tailrace::live
