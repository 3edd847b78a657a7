#pragma once

#include <utility>  // Boost 1.74 uses it, and does not include it.
//
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "live/listener.h"

namespace tailrace::live {

using Executor = boost::asio::io_context::executor_type;
using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, Executor>;

/// One connection to a server, from its HTTP request to its end. For the listener's thread.
class Session {
 public:
  /// What all of a server's sessions share. It outlives their work.
  struct Setting {
    ServeOptions options;
    Gate gate;
    Inbox& inbox;
    Counts& counts;
    std::function<void()> on_end;
  };

  static std::shared_ptr<Session> start(Socket socket, const Setting& setting);

  virtual ~Session() = default;

  /// Sends what the outbox has, as far as the client takes it.
  virtual void send() = 0;
  /// Call it a few times within each ServeOptions::timeout, and at least each second.
  virtual void check_pulse() = 0;
  /// Ends in order, once all is sent.
  virtual void finish() = 0;
  /// Drops what may be dropped, so that the rest and the farewell can still leave.
  virtual void hurry() = 0;
  /// Ends now, and counts what was not sent as dropped.
  virtual void abandon() = 0;
  virtual bool has_ended() const = 0;
};

}  // namespace tailrace::live
