#include "server/websocket.h"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include <algorithm>
#include <array>
#include <deque>

namespace tailrace::server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using ErrorCode = boost::system::error_code;

/// For the handshakes, and for a sign of life.
constexpr std::chrono::seconds patience{30};
/// Pings pass between fragments, so that a long answer on a slow link is not taken for silence.
constexpr size_t fragment_size = size_t{1} << 18;

class WebSocket final : public Peer {
 public:
  explicit WebSocket(Socket& socket)
      : context_(socket.get_executor().context()), stream_(socket), ticks_(context_) {
    stream_.binary(true);
    stream_.write_buffer_bytes(fragment_size);
    stream_.read_message_max(HttpServer::max_body_bytes);
    stream_.set_option(websocket::stream_base::timeout{patience, 2 * patience, true});
  }

  void run(const HttpRequest& request, const Response& response) {
    stream_.set_option(websocket::stream_base::decorator([&](websocket::response_type& reply) {
      reply.set(http::field::sec_websocket_protocol, response.protocol);
    }));
    stream_.async_accept(request, [&](ErrorCode error) {
      if (has_ended(error)) return;
      conversation_ = response.converse(*this);
      read_next();
      await_tick();
    });
    context_.run();
  }

  void send(std::string head, std::string body, std::function<void()> on_sent) override {
    outbox_.push_back({std::move(head), std::move(body), std::move(on_sent)});
    if (outbox_.size() == 1) write_next();
  }

  void post(std::function<void()> task) override { asio::post(context_, std::move(task)); }

 private:
  struct Outgoing {
    std::string head;
    std::string body;
    std::function<void()> on_sent;
  };

  bool has_ended(ErrorCode error) {
    if (error) context_.stop();
    return error.failed();
  }

  // NOLINTBEGIN(misc-no-recursion): each call only starts an operation.
  void read_next() {
    stream_.async_read(received_, [this](ErrorCode error, size_t size) {
      if (has_ended(error)) return;
      const Status status =
          conversation_->receive({static_cast<const char*>(received_.data().data()), size});
      received_.clear();
      status.ok() ? read_next() : close(status.message());
    });
  }

  void write_next() {
    if (is_closing_) return;
    const Outgoing& next = outbox_.front();
    const std::array parts = {asio::buffer(next.head), asio::buffer(next.body)};
    stream_.async_write(parts, [this](ErrorCode error, size_t /*bytes*/) {
      if (has_ended(error)) return;
      const std::function<void()> on_sent = std::move(outbox_.front().on_sent);
      outbox_.pop_front();
      if (!outbox_.empty()) write_next();
      on_sent();
    });
  }

  void await_tick() {
    ticks_.expires_after(Conversation::tick_interval);
    ticks_.async_wait([this](ErrorCode /*error*/) {
      conversation_->tick();
      await_tick();
    });
  }
  // NOLINTEND(misc-no-recursion)

  void close(std::string_view why) {
    is_closing_ = true;
    const websocket::close_reason reason(websocket::close_code::policy_error,
                                         why.substr(0, websocket::reason_string::static_capacity));
    stream_.async_close(reason, [this](ErrorCode /*error*/) { context_.stop(); });
  }

  asio::io_context& context_;
  websocket::stream<Socket&, /*deflateSupported=*/false> stream_;
  asio::steady_timer ticks_;
  boost::beast::flat_buffer received_;
  std::deque<Outgoing> outbox_;
  bool is_closing_ = false;
  std::unique_ptr<Conversation> conversation_;  ///< Last, so that it ends first.
};

}  // namespace

bool asks_for_websocket(const HttpRequest& request, std::string_view protocol) {
  http::token_list offered(request[http::field::sec_websocket_protocol]);
  return websocket::is_upgrade(request) && offered.exists(protocol);
}

void run_websocket(Socket& socket, const HttpRequest& request, const Response& response) {
  try {
    WebSocket(socket).run(request, response);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // Out of threads or memory. The connection closes, and the peer may try again.
  }
}

}  // namespace tailrace::server
