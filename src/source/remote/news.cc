#include "source/remote/news.h"

#include <utility>

namespace tailrace::source {

live::ClientOptions client_options(const ReaderOptions& options, live::Reconnect reconnect) {
  return {.content = {options.only_topics},
          .latch = options.latch.value_or(live::default_latched_topics()),
          .reconnect = options.reconnects ? reconnect : live::Reconnect::never};
}

void NewsDesk::report(const live::Receiver::News& news, const Tell& tell) {
  using Kind = live::Receiver::News::Kind;
  std::string line;
  switch (news.kind) {
    case Kind::connected:
      if (std::exchange(is_away_, false)) line = "connected";
      break;
    case Kind::unreachable:
      is_away_ = true;
      line = "waiting for the server: " + news.text;
      break;
    case Kind::lost:
      is_away_ = true;
      line = "the connection was lost: " + news.text;
      problems_->report({Problem::Kind::interrupted, address_,
                         "what was sent while the connection was lost is missing"});
      break;
    case Kind::closed: is_away_ = true; break;
    case Kind::dropped:
      line = "messages are being dropped: " + news.text;
      problems_->report({Problem::Kind::dropped, address_, news.text, news.count});
      break;
    case Kind::notice:
      line = "the server says: " + news.text;
      problems_->report({Problem::Kind::changed, address_, line});
      break;
  }
  if (tell && !line.empty() && std::exchange(last_told_, line) != line) tell(address_, line);
}

}  // namespace tailrace::source
