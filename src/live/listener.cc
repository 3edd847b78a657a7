#include "live/listener.h"

#include <fcntl.h>
#include <netinet/tcp.h>

#include "live/session.h"
//
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/errors.h"
#include "base/thread.h"

namespace tailrace::live {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using namespace std::chrono_literals;

/// Connections besides the clients': those that are shaking hands, or are being refused.
constexpr size_t max_callers = 256;

void tune(Socket& socket) {
  const int descriptor = socket.native_handle();
  // The kernel would otherwise take megabytes, which could then neither be dropped nor overtaken.
  const int unsent_bytes = 64 << 10;
  const int yes = 1;
  ::setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
  ::setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

// NOLINTBEGIN(misc-no-recursion): each handler only starts the next operation.

class AsioListener final : public Listener {
 public:
  /// Throws if the port cannot be had.
  AsioListener(const ServeOptions& options, Gate gate, Inbox& inbox, Counts& counts)
      : setting_{options, std::move(gate), inbox, counts,
                 [this] { asio::post(context_, [this] { forget_ended(); }); }},
        acceptor_(context_, {asio::ip::make_address(setting_.gate.address()), options.port}),
        port_(acceptor_.local_endpoint().port()) {
    ::fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  ~AsioListener() override {  // NOLINT(bugprone-exception-escape): only if memory has run out
    if (!thread_.joinable()) return;
    close();
    thread_.join();
  }

  Status start_thread() {
    accept_next();
    TR_ASSIGN(thread_, tailrace::start_thread("tailrace-server", [this] { context_.run(); }));
    return {};
  }

  uint16_t port() const override { return port_; }

  void send() override {
    if (send_is_posted_.exchange(true)) return;
    asio::post(context_, [this] {
      send_is_posted_ = false;
      for (const auto& session : sessions_) session->send();
    });
  }

  void close() override {
    asio::post(context_, [this] {
      if (acceptor_.is_open()) finish();
    });
  }

 private:
  void accept_next() {
    acceptor_.async_accept([this](ErrorCode error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (!error) {
        admit(std::move(socket));
        accept_next();
        return;
      }
      // Out of descriptors: give others time to end.
      timer_.expires_after(50ms);
      timer_.async_wait([this](ErrorCode cancelled) {
        if (!cancelled && acceptor_.is_open()) accept_next();
      });
    });
  }

  void admit(Socket socket) {
    if (sessions_.size() >= setting_.counts.clients + max_callers) return;
    tune(socket);
    sessions_.push_back(Session::start(std::move(socket), setting_));
    if (!std::exchange(is_checking_pulses_, true)) check_pulses();
  }

  void check_pulses() {
    for (const auto& session : sessions_) session->check_pulse();
    is_checking_pulses_ = !sessions_.empty();
    if (!is_checking_pulses_) return;
    pulse_.expires_after(std::min<Clock::duration>(500ms, setting_.options.timeout / 4));
    pulse_.async_wait([this](ErrorCode) { check_pulses(); });
  }

  void forget_ended() {
    std::erase_if(sessions_, [](const auto& session) { return session->has_ended(); });
    if (sessions_.empty() && !acceptor_.is_open()) context_.stop();
  }

  void finish() {
    ::shutdown(acceptor_.native_handle(), SHUT_RDWR);  // For a forked child's copy too.
    ErrorCode ignored;
    std::ignore = acceptor_.close(ignored);
    for (const auto& session : sessions_) session->finish();
    forget_ended();
    timer_.expires_after(setting_.options.linger / 2);
    timer_.async_wait([this](ErrorCode) {
      for (const auto& session : sessions_) session->hurry();
      timer_.expires_after(setting_.options.linger / 2);
      timer_.async_wait([this](ErrorCode) {
        for (const auto& session : sessions_) session->abandon();
      });
    });
  }

  const Session::Setting setting_;
  asio::io_context context_{1};
  asio::basic_socket_acceptor<tcp, Executor> acceptor_;
  const uint16_t port_;
  asio::steady_timer timer_{context_};
  asio::steady_timer pulse_{context_};
  std::vector<std::shared_ptr<Session>> sessions_;
  bool is_checking_pulses_ = false;
  std::atomic<bool> send_is_posted_ = false;
  std::thread thread_;
};

// NOLINTEND(misc-no-recursion)

}  // namespace

Result<std::unique_ptr<Listener>> Listener::start(const ServeOptions& options, Gate gate,
                                                  Inbox& inbox, Counts& counts) {
  const std::string address = gate.address();
  try {
    auto listener = std::make_unique<AsioListener>(options, std::move(gate), inbox, counts);
    TR_TRY(listener->start_thread());
    return listener;
  } catch (const boost::system::system_error& error) {
    return Status(StatusCode::io_error, concat("cannot listen on port ", options.port, " of ",
                                               address, ": ", error.code().message()));
  }
}

}  // namespace tailrace::live
