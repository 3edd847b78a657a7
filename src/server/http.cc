#include "server/http.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <atomic>
#include <list>
#include <thread>

#include "base/errors.h"
#include "base/json_writer.h"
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

/// Takes the message's body.
Request to_request(HttpRequest& message, std::stop_token stop) {
  const std::string_view target = message.target();
  const size_t mark = std::min(target.find('?'), target.size());
  return {message.method_string(),
          std::string(target.substr(0, mark)),
          std::string(target.substr(std::min(mark + 1, target.size()))),
          message[http::field::host],
          message[http::field::origin],
          message[http::field::authorization],
          message[http::field::cookie],
          std::move(message.body()),
          std::move(stop)};
}

http::response<http::string_body> to_message(Response response, bool keep_alive) {
  http::response<http::string_body> message;
  message.result(response.status);
  message.set(http::field::content_type, response.content_type);
  message.set(http::field::cache_control, "no-store");
  message.set("Content-Security-Policy",
              "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
              "frame-ancestors 'none'");
  message.set("X-Content-Type-Options", "nosniff");
  message.set("Referrer-Policy", "no-referrer");  // The page's address may hold a token.
  if (!response.set_cookie.empty()) message.set(http::field::set_cookie, response.set_cookie);
  message.keep_alive(keep_alive);
  message.body() = std::move(response.body);
  message.prepare_payload();
  return message;
}

class Connection {
 public:
  Connection(tcp::socket accepted, tcp protocol, const HttpServer::Handler& handler, Usage& usage,
             bool admitted)
      : socket_(context_, protocol, accepted.release()),
        handler_(handler),
        usage_(usage),
        admitted_(admitted),
        thread_([this](const std::stop_token& stop) {
          const std::stop_callback interrupt(stop, [this] { context_.stop(); });
          while (!stop.stop_requested() && serve_request(stop)) {
          }
          ErrorCode ignored;
          std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
          finished_ = true;
        }) {}

  bool finished() const { return finished_; }

 private:
  /// Starts an operation and runs it to its end, which Beast's blocking calls cannot time out.
  ErrorCode await(const auto& start, const std::stop_token& stop) {
    result_ = asio::error::timed_out;
    context_.restart();
    start([this](ErrorCode error, size_t /*bytes*/) { result_ = error; });
    if (!stop.stop_requested()) context_.run_for(patience);
    return result_;
  }

  Response respond(HttpRequest& message, const std::stop_token& stop) const {
    if (!admitted_) return error_response(503, "too many connections");
    try {
      return handler_(to_request(message, stop));
    } catch (const std::exception& error) {
      return error_response(500, error.what());
    }
  }

  /// Returns whether the connection stays open.
  bool serve_request(const std::stop_token& stop) {
    auto& parser = parser_.emplace();
    parser.body_limit(HttpServer::max_body_bytes);
    const ErrorCode error =
        await([&](auto done) { http::async_read(socket_, buffer_, parser, done); }, stop);
    if (error == http::error::body_limit) {
      reply_ = to_message(error_response(413, "the request is larger than 1 MiB"), false);
    } else if (!error) {
      const bool keep_alive = admitted_ && parser.get().keep_alive();
      const auto in_use = usage_.begin();
      Response response = respond(parser.get(), stop);
      if (response.converse) {
        if (asks_for_websocket(parser.get(), response.protocol)) {
          context_.restart();
          if (!stop.stop_requested()) run_websocket(socket_, parser.get(), response);
          return false;
        }
        response = error_response(
            400, concat("open a WebSocket here, with the subprotocol ", response.protocol));
      }
      // Whoever is refused must not keep one of the few places.
      const bool is_refused = response.status == 401 || response.status == 403;
      reply_ = to_message(std::move(response), keep_alive && !is_refused);
    } else if (error != asio::error::timed_out && parser.got_some()) {
      reply_ = to_message(error_response(400, "malformed request: " + error.message()), false);
    } else {
      return false;
    }
    const bool sent = !await([&](auto done) { http::async_write(socket_, reply_, done); }, stop);
    reply_.body() = std::string();
    return sent && reply_.keep_alive();
  }

  // Before the context, which holds an operation that timed out until it is destroyed.
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> reply_;
  ErrorCode result_;

  asio::io_context context_;
  Socket socket_;
  const HttpServer::Handler& handler_;
  Usage& usage_;
  const bool admitted_;
  std::atomic<bool> finished_ = false;
  std::jthread thread_;
};

class BeastServer final : public HttpServer {
 public:
  /// Throws if the port cannot be had.
  BeastServer(const std::string& address, uint16_t port, Handler handler)
      : handler_(std::move(handler)),
        acceptor_(context_, {asio::ip::make_address(address), port}),
        port_(acceptor_.local_endpoint().port()),
        thread_([this](const std::stop_token& stop) {
          const std::stop_callback interrupt(stop, [this] { context_.stop(); });
          accept_next();
          context_.run();
        }) {}

  uint16_t port() const override { return port_; }
  Clock::time_point last_used() const override { return usage_.last(); }

 private:
  void accept_next() {
    acceptor_.async_accept([this](ErrorCode error, tcp::socket socket) {
      connections_.remove_if([](const Connection& connection) { return connection.finished(); });
      if (error || !add_connection(std::move(socket))) {
        // Out of descriptors or threads: give others time to end.
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
      accept_next();
    });
  }

  bool add_connection(tcp::socket socket) {
    // A few more than the limit get a thread, only to be told why they are refused.
    if (connections_.size() >= 2 * max_connections) return false;
    try {
      socket.set_option(tcp::no_delay(true));
      connections_.emplace_back(std::move(socket), acceptor_.local_endpoint().protocol(), handler_,
                                usage_, connections_.size() < max_connections);
    } catch (const std::exception&) {
      return false;
    }
    return true;
  }

  Usage usage_;
  const Handler handler_;
  std::list<Connection> connections_;
  asio::io_context context_;
  tcp::acceptor acceptor_;
  const uint16_t port_;
  std::jthread thread_;
};

}  // namespace

Response error_response(unsigned status, std::string_view message) {
  Response response{status};
  JsonWriter(response.body).begin_object().member("error", message).end_object();
  return response;
}

Result<std::unique_ptr<HttpServer>> HttpServer::start(const std::string& address, uint16_t port,
                                                      Handler handler) {
  try {
    return std::make_unique<BeastServer>(address, port, std::move(handler));
  } catch (const boost::system::system_error& error) {
    return Status(StatusCode::io_error,
                  concat("cannot listen on ", address, ":", port, ": ", error.code().message()));
  }
}

}  // namespace tailrace::server
