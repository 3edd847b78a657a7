#include "server/http.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <poll.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include "base/errors.h"
#include "base/json_writer.h"
#include "server/rate_limit.h"
#include "server/websocket.h"

namespace tailrace::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;

/// For a client to send a request, or to take a response.
constexpr std::chrono::seconds patience{30};
/// For a connection's first header, until which nothing is known of its client.
constexpr std::chrono::seconds patience_with_strangers{10};
/// For a client to see that its connection was closed.
constexpr std::chrono::seconds linger{2};
/// Connections that hold no place. A further one pushes the oldest out.
constexpr ptrdiff_t max_strangers = 128;
/// The least that a stranger gets, so that the clients in a burst do not push each other out.
constexpr std::chrono::milliseconds grace{100};
constexpr std::chrono::milliseconds check_interval{100};

/// When a server was last needed.
class Usage {
 public:
  /// It is needed until the result is destroyed.
  std::shared_ptr<void> begin() {
    ++users_;
    return {nullptr, [this](void* /*nothing*/) {
              last_ = Clock::now();
              --users_;
            }};
  }

  Clock::time_point last() const { return users_ > 0 ? Clock::now() : last_.load(); }

 private:
  std::atomic<size_t> users_ = 0;
  std::atomic<Clock::time_point> last_ = Clock::now();
};

/// What all connections of one server share.
struct Shared {
  const HttpServer::Handler handler;
  const Door door;
  RateLimit rate{door.limits.requests_per_second};
  Usage usage;
};

/// Without its body.
Request to_request(const HttpRequest& message) {
  const std::string_view target = message.target();
  const size_t mark = std::min(target.find('?'), target.size());
  return {message.method_string(),
          std::string(target.substr(0, mark)),
          std::string(target.substr(std::min(mark + 1, target.size()))),
          message[http::field::host],
          message[http::field::origin],
          message[http::field::authorization],
          message[http::field::cookie]};
}

http::response<http::string_body> to_message(Response response, bool keep_alive) {
  http::response<http::string_body> message;
  message.result(response.status);
  message.set(http::field::content_type, response.content_type);
  message.set(http::field::cache_control, "no-store");
  message.set("Content-Security-Policy",
              "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
              "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
  message.set("Cross-Origin-Resource-Policy", "same-origin");
  message.set("X-Content-Type-Options", "nosniff");
  message.set("Referrer-Policy", "no-referrer");  // The page's address may hold a token.
  if (!response.set_cookie.empty()) message.set(http::field::set_cookie, response.set_cookie);
  if (response.status == 401) message.set(http::field::www_authenticate, "Bearer");
  if (response.status == 429) message.set(http::field::retry_after, "1");
  message.keep_alive(keep_alive);
  message.body() = std::move(response.body);
  message.prepare_payload();
  return message;
}

Response explain_unread(ErrorCode error, std::chrono::seconds allowed) {
  if (error == http::error::body_limit) {
    return error_response(
        413, concat("the request is larger than ", HttpServer::max_body_bytes >> 20, " MiB"));
  }
  if (error == http::error::header_limit) {
    return error_response(431, concat("the request's header is larger than ",
                                      HttpServer::max_header_bytes >> 10, " KiB"));
  }
  if (error == asio::error::timed_out)
    return error_response(408, concat("the request took over ", allowed.count(), " seconds"));
  return error_response(400, "malformed request: " + error.message());
}

std::string address_of_peer(const Socket& socket) {
  ErrorCode gone;
  return socket.remote_endpoint(gone).address().to_string();
}

/// Serves one client on a thread of its own. Its public members are for the accepting thread.
class Connection {
 public:
  Connection(tcp::socket accepted, tcp protocol, Shared& shared)
      : socket_(context_, protocol, accepted.release()),
        shared_(shared),
        traffic_(*shared.door.traffic),
        peer_(address_of_peer(socket_)),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  bool has_finished() const { return standing_ == Standing::finished; }
  bool is_stranger() const { return standing_ == Standing::stranger; }
  Clock::time_point opened_at() const { return opened_at_; }

  /// Closes it, unless it has got a place meanwhile.
  void push_out() {
    Standing expected = Standing::stranger;
    if (standing_.compare_exchange_strong(expected, Standing::pushed_out)) thread_.request_stop();
  }

  /// Stops the work on an answer if its client has left.
  void check_client() {
    const std::scoped_lock lock(mutex_);
    // A client that only closes its sending half looks the same, and still gets a quick answer.
    if (!work_ || Clock::now() < work_->began_at + check_interval) return;
    pollfd closed{socket_.native_handle(), POLLRDHUP, 0};
    if (::poll(&closed, 1, 0) > 0) work_->stop.request_stop();
  }

 private:
  enum class Standing : uint8_t { stranger, placed, pushed_out, finished };
  struct Work {
    std::stop_source stop;
    Clock::time_point began_at;
  };

  void run(const std::stop_token& stop) {
    stop_ = stop;
    const std::stop_callback interrupt(stop, [this] { context_.stop(); });
    try {
      while (!stop.stop_requested() && serve_request()) {
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // Out of memory. The connection closes, and the client may try again.
    }
    if (standing_ == Standing::placed) {
      --traffic_.connections;
      standing_ = Standing::stranger;
    }
    close();
    standing_ = Standing::finished;
  }

  /// Closing with bytes unread would reset the connection, and the client might lose its refusal.
  void close() {
    ErrorCode ignored;
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
    std::array<char, 4096> unread{};
    const auto read = [&](auto done) { socket_.async_read_some(asio::buffer(unread), done); };
    const Clock::time_point deadline = Clock::now() + linger;
    while (may_linger_ && Clock::now() < deadline && !await(read, deadline)) {
    }
  }

  /// Starts an operation and runs it to its end, which Beast's blocking calls cannot time out.
  ErrorCode await(const auto& start, Clock::time_point deadline) {
    std::optional<ErrorCode> result;
    context_.restart();
    start([&result](ErrorCode error, size_t /*bytes*/) { result = error; });
    if (!stop_.stop_requested()) context_.run_until(deadline);
    if (result) return *result;
    for (ErrorCode ignored; !result; context_.run_one()) {
      std::ignore = socket_.cancel(ignored);
      context_.restart();
    }
    return asio::error::timed_out;
  }

  std::optional<Response> admit(const Request& request) {
    if (shared_.door.refusal_of) {
      if (auto refusal = shared_.door.refusal_of(request)) return refusal;
    }
    if (standing_ == Standing::placed) return std::nullopt;
    uint64_t taken = traffic_.connections;
    while (taken < HttpServer::max_connections) {
      if (!traffic_.connections.compare_exchange_weak(taken, taken + 1)) continue;
      standing_ = Standing::placed;
      return std::nullopt;
    }
    return error_response(503, concat("too many connections: this server takes ",
                                      HttpServer::max_connections, " at once"));
  }

  void set_work(std::optional<Work> work) {
    const std::scoped_lock lock(mutex_);
    work_ = std::move(work);
  }

  Response respond(Request& request) {
    if (!shared_.rate.admit(peer_)) {
      return error_response(429, concat("too many requests: an address may send ",
                                        shared_.rate.per_second(), " a second (--request-rate)"));
    }
    std::stop_source unwanted;
    const std::stop_callback forward(stop_, [&] { unwanted.request_stop(); });
    request.stop = unwanted.get_token();
    set_work(Work{unwanted, Clock::now()});
    Response response;
    try {
      response = shared_.handler(request);
    } catch (const std::exception& error) {
      response = error_response(500, error.what());
    }
    set_work(std::nullopt);
    return response;
  }

  // Each of these returns whether the connection stays open.

  bool send(Response response, bool keep_alive) {
    ++traffic_.responses.at(response.status);
    const auto reply = to_message(std::move(response), keep_alive);
    const bool is_sent = !await([&](auto done) { http::async_write(socket_, reply, done); },
                                Clock::now() + patience);
    may_linger_ = is_sent && !keep_alive;
    return is_sent && keep_alive;
  }

  bool serve_request() {
    http::request_parser<http::string_body> parser;
    parser.header_limit(HttpServer::max_header_bytes);
    parser.body_limit(HttpServer::max_body_bytes);
    const auto allowed = standing_ == Standing::placed ? patience : patience_with_strangers;
    ErrorCode error =
        await([&](auto done) { http::async_read_header(socket_, buffer_, parser, done); },
              Clock::now() + allowed);
    if (error) return parser.got_some() && send(explain_unread(error, allowed), false);

    Request request = to_request(parser.get());
    if (auto refusal = admit(request)) return send(*std::move(refusal), false);
    if (!parser.is_done()) {
      error = await([&](auto done) { http::async_read(socket_, buffer_, parser, done); },
                    Clock::now() + patience);
    }
    if (error) return send(explain_unread(error, patience), false);
    request.body = std::move(parser.get().body());
    return answer(request, parser.get());
  }

  bool answer(Request& request, const HttpRequest& message) {
    const auto in_use = shared_.usage.begin();
    Response response = respond(request);
    if (!response.converse) return send(std::move(response), message.keep_alive());
    if (!asks_for_websocket(message, response.protocol)) {
      const std::string advice =
          concat("open a WebSocket here, with the subprotocol ", response.protocol);
      return send(error_response(400, advice), message.keep_alive());
    }
    const Counted watching(traffic_.websockets);
    context_.restart();
    if (!stop_.stop_requested()) run_websocket(socket_, message, response);
    return false;
  }

  asio::io_context context_;
  Socket socket_;
  boost::beast::flat_buffer buffer_;
  Shared& shared_;
  Traffic& traffic_;
  const std::string peer_;
  const Clock::time_point opened_at_ = Clock::now();
  std::atomic<Standing> standing_ = Standing::stranger;
  bool may_linger_ = false;  ///< Never after a WebSocket, whose context must not run again.
  std::stop_token stop_;
  std::mutex mutex_;  ///< Guards `work_`.
  std::optional<Work> work_;
  std::jthread thread_;
};

// NOLINTBEGIN(misc-no-recursion): each handler only starts the next operation.

class BeastServer final : public HttpServer {
 public:
  /// Throws if the port cannot be had.
  BeastServer(const std::string& address, uint16_t port, Handler handler, Door door)
      : shared_{std::move(handler), std::move(door)},
        acceptor_(context_, {asio::ip::make_address(address), port}),
        port_(acceptor_.local_endpoint().port()),
        thread_([this](const std::stop_token& stop) {
          const std::stop_callback interrupt(stop, [this] { context_.stop(); });
          accept_next();
          context_.run();
        }) {}

  uint16_t port() const override { return port_; }
  Clock::time_point last_used() const override { return shared_.usage.last(); }

 private:
  void accept_next() {
    acceptor_.async_accept([this](ErrorCode error, tcp::socket socket) {
      connections_.remove_if(std::mem_fn(&Connection::has_finished));
      if (error || !add_connection(std::move(socket))) {
        // Out of descriptors or threads: give others time to end.
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
      if (!std::exchange(is_checking_, true)) check_connections();
      accept_next();
    });
  }

  bool add_connection(tcp::socket socket) {
    make_room_for_stranger();
    try {
      socket.set_option(tcp::no_delay(true));
      connections_.emplace_back(std::move(socket), acceptor_.local_endpoint().protocol(), shared_);
    } catch (const std::exception&) {
      return false;
    }
    return true;
  }

  void make_room_for_stranger() {
    if (std::ranges::count_if(connections_, &Connection::is_stranger) < max_strangers) return;
    const auto oldest = std::ranges::find_if(connections_, &Connection::is_stranger);
    if (oldest == connections_.end()) return;
    std::this_thread::sleep_until(oldest->opened_at() + grace);
    oldest->push_out();
  }

  void check_connections() {
    connections_.remove_if(std::mem_fn(&Connection::has_finished));
    for (Connection& connection : connections_) connection.check_client();
    is_checking_ = !connections_.empty();
    if (!is_checking_) return;
    checks_.expires_after(check_interval);
    checks_.async_wait([this](ErrorCode /*error*/) { check_connections(); });
  }

  Shared shared_;
  std::list<Connection> connections_;  ///< The oldest first.
  asio::io_context context_;
  tcp::acceptor acceptor_;
  asio::steady_timer checks_{context_};
  bool is_checking_ = false;
  const uint16_t port_;
  std::jthread thread_;
};

// NOLINTEND(misc-no-recursion)

}  // namespace

Response error_response(unsigned status, std::string_view message) {
  Response response{status};
  JsonWriter(response.body).begin_object().member("error", message).end_object();
  return response;
}

Result<std::unique_ptr<HttpServer>> HttpServer::start(const std::string& address, uint16_t port,
                                                      Handler handler, Door door) {
  try {
    return std::make_unique<BeastServer>(address, port, std::move(handler), std::move(door));
  } catch (const boost::system::system_error& error) {
    return Status(StatusCode::io_error,
                  concat("cannot listen on ", address, ":", port, ": ", error.code().message()));
  }
}

}  // namespace tailrace::server
