#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "tailrace/status.h"

namespace tailrace::metrics {

struct HttpRequest {
  std::string method;
  std::string url;
  std::vector<std::string> headers;  ///< Each as "Name: value".
  std::string body;                  ///< Of a POST.
  std::chrono::milliseconds timeout = std::chrono::minutes(2);
};

struct HttpReply {
  int status = 0;
  std::string body;
  std::chrono::seconds retry_after{0};
};

/// Makes one request at a time with libcurl, and keeps its connection. It follows no redirect.
class HttpClient {
 public:
  /// Certificates are checked against `ca_file`, or if that is empty, against the system's.
  static Result<HttpClient> open(std::string ca_file);

  /// An error is an io_error, or else cancelled soon after `stop`.
  Result<HttpReply> send(const HttpRequest& request, const std::stop_token& stop);

 private:
  std::string ca_file_;
  std::shared_ptr<void> transfers_;
};

}  // namespace tailrace::metrics
