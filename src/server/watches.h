#pragma once

#include <memory>

#include "server/conversation.h"
#include "server/route.h"

namespace tailrace::server {

inline constexpr std::string_view watch_protocol = "tailrace.watch.v1";

/// Answers a peer's requests, and answers each again when that would differ and the peer has taken
/// the last answer. docs/http.md has the protocol.
std::unique_ptr<Conversation> keep_watches(Site& site, Peer& peer);

}  // namespace tailrace::server
