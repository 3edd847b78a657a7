#pragma once

#include <map>
#include <set>

#include "live/catalog.h"
#include "live/requests.h"
#include "log/audience.h"

namespace tailrace::live {

struct Client {
  std::shared_ptr<Peer> peer;
  bool has_extension = false;
  std::optional<SubscribeAll> standing;  ///< What it asked for with the extension.
  std::map<uint32_t, Channel*> subscriptions;
  std::set<Channel*> channels;
  std::set<Channel*> owed_replays;
  bool is_owed_welcome = false;
  size_t complaints = 0;

  Outbox& outbox() const { return peer->outbox; }
  bool wants_documents() const { return standing && standing->wants_documents; }
};

/// A server's side of the protocol, with no sockets: it takes requests and rows, and fills the
/// clients' outboxes. For one thread at a time.
class Broadcast {
 public:
  /// Rows whose channel names no owner are `writer`'s, of `recording`.
  Broadcast(const RecordingInfo& recording, uint64_t writer);

  // As detail::Audience's.
  void offer(const mcap::ChannelSpec& spec, bool is_keyed);
  std::optional<detail::Requests> hear(const std::vector<Inbox::Letter>& letters);
  void attend(const detail::Interlude& interlude);

  /// Returns whether any client gets it.
  bool write(const mcap::Row& row);
  void write(const Attachment& attachment);
  void write(const Metadata& metadata);

  void tell_all(std::string_view notice);
  Status unadvertise(std::string_view topic);

  /// Those that have subscribed to something.
  size_t count_viewers() const;

 private:
  void answer(Client& client, const Joined& request);
  void answer(Client& client, const Left& request);
  void answer(Client& client, const Subscribe& request);
  void answer(Client& client, const Unsubscribe& request);
  void answer(Client& client, const SubscribeAll& request);
  static void answer(Client& client, const Unsupported& request);
  static void complain(Client& client, std::string_view text);

  void advertise(Channel& channel);
  void subscribe(Client& client, Channel& channel, std::optional<uint32_t> id);
  void unsubscribe(Client& client, Channel& channel);
  /// Subscribes a client of the extension, if it asked for that topic and is not yet.
  bool extend(Client& client, Channel& channel);
  void describe(const Client& client, const mcap::ChannelSpec& stream);
  void share(const std::function<PacketPtr()>& make_document);

  detail::Requests list_requests();
  void replay(const detail::Interlude& interlude);
  static void welcome(const Client& client, const detail::Backlog& backlog);

  const std::string recording_;
  const uint64_t writer_;
  const std::string session_;
  Catalog catalog_;
  std::map<std::string, RecordingInfo> recordings_;
  std::map<const Peer*, Client> clients_;
  /// The last of each that says the same, for a client that missed it while it was away.
  std::map<uint64_t, std::pair<const mcap::ChannelSpec*, PacketPtr>> clears_;
  bool requests_changed_ = false;
  Time told_time_ = min_time;
};

}  // namespace tailrace::live
