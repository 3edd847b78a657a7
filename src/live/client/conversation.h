#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "live/client/client.h"
#include "live/client/seen.h"
#include "live/json_reader.h"
#include "live/protocol.h"

namespace tailrace::live {

/// A client's side of the protocol, with no sockets, over any number of connections. The error
/// `damaged` means that the server broke the protocol; any other is the receiver's.
class Conversation {
 public:
  /// Another server's channels make up a recording whose id is `server`.
  Conversation(std::string server, const ClientOptions& options, Receiver& receiver);

  void begin_connection() { connection_ = {}; }
  /// Returns the answer, or an empty one.
  Result<std::string> hear_text(std::string_view text);
  Status hear_binary(Bytes message);

  /// Whether the server has refused subscriptions that it is likely to take a moment later.
  bool wants_to_retry() const { return !connection_.refused.empty(); }
  /// Returns the request for those.
  std::string retry();

  /// As Receiver::on_ready().
  bool is_ready() const { return connection_.is_ready; }
  /// For a server that has nothing to advertise, and so says nothing.
  Status give_up_waiting() { return connection_.has_extension ? Status() : become_ready(); }

 private:
  struct Channel {
    mcap::ChannelSpec spec;
    RecordingInfo recording;
    SeenSequences sequences;
    SeenContents contents;
    // Of a channel whose messages get their identity here.
    uint64_t next_sequence = 0;
    Time last_order = 0;
  };
  struct Connection {
    bool has_extension = false;
    bool is_ready = false;
    /// By stream, or by the server's channel id, which is also that of the subscription.
    std::unordered_map<uint32_t, Channel*> channels;
    std::set<uint32_t> subscribed;
    std::vector<uint32_t> refused;
    std::map<uint32_t, int> refusals;
    std::set<std::string> recordings;
  };

  Result<std::string> hear(const std::string& op, const Json& message);
  std::string hear_server_info(const Json& message);
  Result<std::string> hear_advertise(const Json& message);
  Status hear_stream(const Json& message);
  Status hear_status(const Json& message);
  bool will_retry_after(std::string_view complaint);
  Status hear_message(Bytes message);
  Status hear_row(Bytes message);
  Status become_ready();

  Result<Channel*> add(mcap::ChannelSpec spec, const RecordingInfo& recording);
  /// For a channel that has no owner yet: finds the one that is like it, or gives it ours.
  Result<Channel*> adopt(mcap::ChannelSpec spec, const RecordingInfo& recording);
  Status pass_on(Channel& channel, Time time, Bytes payload);
  bool is_new_document(std::string name, Bytes content);

  const ClientOptions& options_;
  Receiver& receiver_;
  const uint64_t writer_;
  RecordingInfo foreign_;
  Connection connection_;

  std::deque<Channel> channels_;
  std::map<mcap::Stream, Channel*> by_owner_;
  std::map<std::array<std::string, 6>, Channel*> adopted_;  ///< By recording, topic and format.
  std::map<std::string, Channel*> last_by_topic_;
  std::map<std::string, uint32_t> documents_;  ///< The CRC of the last of each name.
  std::set<std::string> recordings_;           ///< Those that have not been told as gone.
  RowDecoder decoder_;
  Time last_time_ = 0;
};

}  // namespace tailrace::live
