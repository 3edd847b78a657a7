#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/status.h"

namespace tailrace::live {

/// Where a server listens, and whom it lets in. Each member is as in ServeOptions.
struct Admission {
  std::string host = "127.0.0.1";
  std::string token;
  bool no_token = false;
  std::vector<std::string> allow_origins;
  std::vector<std::string> allow_hosts;
};

/// Decides, for each server of ours, who gets in.
///
/// Any web page can send requests to loopback. Another site's show in Origin, and those that came
/// by pointing a DNS name at this machine show in Host.
class Gate {
 public:
  struct Caller {
    std::string_view host;
    std::string_view origin;
    std::string token;
  };
  struct Refusal {
    unsigned http_status = 0;
    std::string reason;
  };

  static Result<Gate> create(Admission admission);

  std::optional<Refusal> check(const Caller& caller) const;

  /// The IP address to listen on.
  const std::string& address() const { return admission_.host; }
  /// How this machine reaches the server, such as "127.0.0.1:8765" or "[::1]:8765".
  std::string authority(uint16_t port) const;
  const std::string& token() const { return admission_.token; }

 private:
  explicit Gate(Admission admission) : admission_(std::move(admission)) {}

  bool knows_host(const std::string& host) const;

  Admission admission_;
};

/// From a bearer token in an Authorization header, or else from a query's `token`.
std::string token_in(std::string_view authorization, std::string_view query);

}  // namespace tailrace::live
