#pragma once

#include "live/gate.h"
#include "server/http.h"

namespace tailrace::server {

/// Nothing if the gate admits the request, whose body is not looked at.
std::optional<Response> refusal_of(const live::Gate& gate, const Request& request);

/// For an admitted request of the page. A token in its address becomes a cookie, which the page's
/// own requests then bring. Empty if there is none.
std::string token_cookie(const live::Gate& gate, const Request& request);

}  // namespace tailrace::server
