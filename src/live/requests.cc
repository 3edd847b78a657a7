#include "live/requests.h"

#include "live/json_reader.h"

namespace tailrace::live {
namespace {

Result<Request> read_request(const std::string& op, const Json& message) {
  if (op == "subscribe") {
    Subscribe request;
    for (const Json& entry : read_list(message, "subscriptions")) {
      request.entries.push_back({read_id(entry.at("id")), read_id(entry.at("channelId"))});
    }
    return request;
  }
  if (op == "unsubscribe") {
    Unsubscribe request;
    for (const Json& id : read_list(message, "subscriptionIds")) request.ids.push_back(read_id(id));
    return request;
  }
  if (op != "tailrace.subscribe") return Unsupported{op.substr(0, 40)};
  using Patterns = std::vector<std::string>;
  const SubscribeAll request{
      {message.value("topics", Patterns()), message.value("exclude", Patterns())},
      message.value("patient", false),
      message.value("documents", false)};
  if (request.content.topics.size() + request.content.exclude.size() <= max_patterns)
    return request;
  return invalid_argument("a client may give ", max_patterns, " patterns");
}

}  // namespace

Result<Request> parse_request(std::string_view text) { return read_operation(text, read_request); }

void Inbox::post(Letter letter) {
  {
    const std::scoped_lock lock(mutex_);
    letters_.push_back(std::move(letter));
  }
  wake_reader_();
}

std::vector<Inbox::Letter> Inbox::take() {
  const std::scoped_lock lock(mutex_);
  for (const Letter& letter : letters_) letter.from->unread_request_bytes = 0;
  return std::exchange(letters_, {});
}

}  // namespace tailrace::live
