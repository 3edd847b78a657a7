#include "live/requests.h"

#include "live/json_reader.h"

namespace tailrace::live {
namespace {

/// The recording's thread matches them against every topic, so they must be quick to match.
Result<std::vector<std::string>> read_patterns(const Json& message, const char* name) {
  auto patterns = message.value(name, std::vector<std::string>());
  const auto is_long = [](const std::string& pattern) {
    return std::ranges::count(pattern, '*') > max_stars;
  };
  if (patterns.size() <= max_patterns && std::ranges::none_of(patterns, is_long)) return patterns;
  return invalid_argument("a client may give ", max_patterns, " patterns of ", max_stars, " stars");
}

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
  SubscribeAll request{.is_patient = message.value("patient", false),
                       .wants_documents = message.value("documents", false)};
  TR_ASSIGN(request.content.topics, read_patterns(message, "topics"));
  TR_ASSIGN(request.content.exclude, read_patterns(message, "exclude"));
  return request;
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
