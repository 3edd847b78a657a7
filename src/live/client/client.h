#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "live/client/address.h"
#include "mcap/row.h"
#include "tailrace/sink.h"

namespace tailrace::live {

/// What ROS robots latch, which their bridge does not say.
inline const std::vector<std::string>& default_latched_topics() {
  static const std::vector<std::string> topics = {"/tf_static", "/robot_description", "/map"};
  return topics;
}

enum class Reconnect {
  never,
  unless_closed,  ///< Unless the server ends the connection in order.
  always,
};

struct ClientOptions {
  SinkOptions content;
  std::vector<std::string> latch = default_latched_topics();  ///< For other servers than ours.
  Reconnect reconnect = Reconnect::always;
  /// Ends this long after what is retained has come.
  std::optional<std::chrono::nanoseconds> listen;
  /// Asks for every message, also late, and for the attachments and metadata.
  bool is_recording = false;
};

/// Gets what a server sends, each thing once, however often the client connects. An error from
/// any member ends the client.
class Receiver {
 public:
  struct News {
    enum class Kind {
      connected,
      unreachable,  ///< It will try again.
      lost,         ///< In the middle of a connection.
      closed,       ///< By the server, in order.
      dropped,  ///< The server left out `count` messages, which are rows of the drops topic too.
      notice,   ///< A warning or an error of the server's.
    };
    Kind kind;
    std::string text;
    uint64_t count = 1;
  };

  virtual ~Receiver() = default;

  /// `spec` has an owner, is numbered densely from 1, and lasts until the client ends. Another
  /// server's messages get an identity here.
  virtual Status on_channel(const mcap::ChannelSpec& spec, const RecordingInfo& recording) = 0;
  virtual Status on_row(const mcap::Row& row) = 0;
  virtual Status on_attachment(Attachment&& /*attachment*/) { return {}; }
  virtual Status on_metadata(Metadata&& /*metadata*/) { return {}; }
  /// Once for each connection: its first channels have come, and from a Tailrace server all that
  /// was retained.
  virtual Status on_ready() { return {}; }
  /// The server no longer has the recording, as after a restart. Returns whether the receiver has
  /// forgotten it too: should it come back, its channels and what they retain then come again.
  virtual bool forget(const std::string& /*recording*/) { return false; }
  /// Soon after any of the others, and at most some dozens of times a second.
  virtual Status on_pause() { return {}; }
  virtual void on_news(const News& news) = 0;
};

/// Subscribes to a server of the Foxglove protocol, until the end that `options` give or `stop`.
/// Fails if the server refuses the first connection, or if there is none and it is not to try
/// again. It blocks SIGPIPE on this thread.
Status receive(const Address& address, const ClientOptions& options, Receiver& receiver,
               const std::stop_token& stop);

}  // namespace tailrace::live
