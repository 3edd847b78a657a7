#pragma once

#include <functional>
#include <string>

#include "base/problems.h"
#include "live/client/client.h"
#include "source/reader_options.h"

namespace tailrace::source {

live::ClientOptions client_options(const ReaderOptions& options, live::Reconnect reconnect);

/// Turns what befalls one connection into problems, and into lines for someone who is waiting.
class NewsDesk {
 public:
  using Tell = std::function<void(const std::string& address, const std::string& what)>;

  NewsDesk(std::string address, std::shared_ptr<Problems> problems)
      : address_(std::move(address)), problems_(std::move(problems)) {}

  /// Does not tell what it has just told. `tell` may be null.
  void report(const live::Receiver::News& news, const Tell& tell);

 private:
  const std::string address_;
  const std::shared_ptr<Problems> problems_;
  std::string last_told_;
  bool is_away_ = false;
};

}  // namespace tailrace::source
