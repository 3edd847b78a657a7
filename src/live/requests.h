#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "live/outbox.h"

/// What clients ask of a server, on its way from the network's thread to the recording's.
namespace tailrace::live {

inline constexpr size_t max_request_bytes = size_t{1} << 20;
inline constexpr size_t max_subscriptions = 16384;
inline constexpr size_t max_patterns = 256;
inline constexpr int max_stars = 8;  ///< In each pattern.

struct Joined {
  bool has_extension = false;
};
struct Left {};
struct Subscribe {
  struct Entry {
    uint32_t id = 0;
    ChannelId channel = 0;
  };
  std::vector<Entry> entries;
};
struct Unsubscribe {
  std::vector<uint32_t> ids;
};
/// The extension's one request: every channel that matches, now and later.
struct SubscribeAll {
  SinkOptions content;
  bool is_patient = false;
  bool wants_documents = false;
};
/// Such as publishing, parameters and services.
struct Unsupported {
  std::string what;
};
using Request = std::variant<Joined, Left, Subscribe, Unsubscribe, SubscribeAll, Unsupported>;

/// An error means that it is malformed.
Result<Request> parse_request(std::string_view text);

/// What both threads have of a client.
struct Peer {
  Peer(Outbox::Limits limits, std::atomic<uint64_t>& dropped) : outbox(limits, dropped) {}

  Outbox outbox;
  std::atomic<size_t> unread_request_bytes = 0;
};

/// Thread-safe.
class Inbox {
 public:
  struct Letter {
    std::shared_ptr<Peer> from;
    Request request;
  };

  explicit Inbox(std::function<void()> wake_reader) : wake_reader_(std::move(wake_reader)) {}

  void post(Letter letter);
  std::vector<Letter> take();

 private:
  const std::function<void()> wake_reader_;
  std::mutex mutex_;
  std::vector<Letter> letters_;
};

}  // namespace tailrace::live
