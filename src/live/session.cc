#include "live/session.h"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "base/text.h"
#include "base/utf8.h"
#include "live/frames.h"

namespace tailrace::live {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using ErrorCode = boost::system::error_code;
using namespace std::chrono_literals;

/// Small, since what has left the outbox can no longer give way to anything newer.
constexpr size_t batch_bytes = size_t{64} << 10;
constexpr auto handshake_patience = 10s;
constexpr auto farewell_patience = 2s;
/// Of a client that asks faster than it is answered, or pings and does not read.
constexpr size_t max_backlog_bytes = 8 * max_request_bytes;

/// The stream under Beast. It reads from the socket, but only collects what Beast writes, which is
/// a whole response or control frame each time. The session sends that between its own frames.
class Wire {
 public:
  using executor_type = Executor;  // NOLINT(readability-identifier-naming): Asio's name

  explicit Wire(Socket connected) : socket(std::move(connected)) {}

  Executor get_executor() { return socket.get_executor(); }
  void async_read_some(const auto& buffers, auto&& handler) {
    socket.async_read_some(buffers, std::forward<decltype(handler)>(handler));
  }
  void async_write_some(const auto& buffers, auto&& handler) {
    const std::span<std::byte> space = written.extend(asio::buffer_size(buffers));
    asio::buffer_copy(asio::buffer(space.data(), space.size()), buffers);
    on_written();
    complete(std::forward<decltype(handler)>(handler), space.size());
  }
  void complete(auto&& handler, auto... results) {
    asio::post(get_executor(), beast::bind_front_handler(std::forward<decltype(handler)>(handler),
                                                         ErrorCode(), results...));
  }

  Socket socket;
  Buffer written;
  std::function<void()> on_written;
};

// The session closes the socket itself, once all is sent.
void beast_close_socket(Wire& /*wire*/) {}
template <typename Handler>
void async_teardown(beast::role_type /*role*/, Wire& wire, Handler&& handler) {
  wire.complete(std::forward<Handler>(handler));
}

std::string_view view_of(beast::string_view text) { return {text.data(), text.size()}; }

/// The first of ours that the client offers.
std::optional<std::string> choose_subprotocol(const http::request<http::empty_body>& request) {
  for (const std::string_view ours : subprotocols) {
    for (auto [at, end] = request.equal_range(http::field::sec_websocket_protocol); at != end;
         ++at) {
      for (const beast::string_view offered : http::token_list(at->value())) {
        if (view_of(offered) == ours) return std::string(ours);
      }
    }
  }
  return std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): each handler only starts the next operation.

class BeastSession final : public Session, public std::enable_shared_from_this<BeastSession> {
 public:
  BeastSession(Socket socket, const Setting& setting)
      : setting_(setting), wire_(std::move(socket)) {
    wire_.on_written = [this] { send(); };
    stream_.read_message_max(max_request_bytes);
    stream_.control_callback(
        [this](websocket::frame_type, beast::string_view) { heard_at_ = Clock::now(); });
  }

  void read_handshake() {
    http::async_read(wire_.socket, received_, handshake_, then(&BeastSession::on_handshake));
  }

  void send() override {
    if (phase_ == Phase::ended) return;
    if (wire_.written.size() > max_backlog_bytes || (peer_ && peer_->outbox.has_overflowed())) {
      abandon();
      return;
    }
    if (is_writing_) return;
    frames_.reset(wire_.written.bytes());
    wire_.written.clear();
    const bool is_open = phase_ == Phase::open && stream_.is_open();
    if (is_open) {
      peer_->outbox.take(batch_bytes, Clock::now(), is_finishing_, parcels_);
      frames_.add(parcels_);
      parcels_.clear();
    }
    if (!frames_.empty()) {
      write_frames();
    } else if (phase_ == Phase::draining) {
      ErrorCode ignored;
      std::ignore = wire_.socket.shutdown(Socket::shutdown_send, ignored);
    } else if (is_open && is_finishing_) {
      close(websocket::close_code::going_away, "");
    }
  }

  void check_pulse() override {
    const auto now = Clock::now();
    // A ping may wait behind much else. That a full socket takes more shows a reader just as well.
    const bool has_progressed = std::exchange(has_progressed_, false);
    if (is_writing_ && has_progressed) heard_at_ = now;
    const auto timeout = setting_.options.timeout;
    if (now > (phase_ == Phase::open ? heard_at_ + timeout : deadline_)) {
      abandon();
      return;
    }
    if (phase_ == Phase::open && stream_.is_open() && now > pinged_at_ + timeout / 4) {
      pinged_at_ = now;
      constexpr std::array ping = {std::byte{0x89}, std::byte{0}};
      wire_.written.append(ping);
    }
    send();
  }

  void finish() override {
    is_finishing_ = true;
    if (phase_ == Phase::handshake) end();
    send();
  }

  void hurry() override {
    if (peer_) peer_->outbox.hurry();
  }

  void abandon() override {
    if (peer_) peer_->outbox.abandon();
    if (is_writing_ && !has_ended()) setting_.counts.dropped += frames_.rows();
    end();
  }

  bool has_ended() const override { return phase_ == Phase::ended; }

 private:
  enum class Phase { handshake, open, closing, draining, ended };

  /// A handler that keeps the session alive, and does nothing once it has ended.
  struct Then {
    std::shared_ptr<BeastSession> session;
    void (BeastSession::*step)(ErrorCode);

    void operator()(ErrorCode error, size_t /*bytes*/ = 0) const {
      if (!session->has_ended()) std::invoke(step, *session, error);
    }
  };
  Then then(void (BeastSession::*step)(ErrorCode)) { return {shared_from_this(), step}; }

  // The handshake.

  std::optional<Gate::Refusal> check_handshake() const {
    const std::string_view target = view_of(handshake_.target());
    const std::string token =
        token_in(view_of(handshake_[http::field::authorization]),
                 target.substr(std::min(target.find('?'), target.size() - 1) + 1));
    if (auto refusal = setting_.gate.check({view_of(handshake_[http::field::host]),
                                            view_of(handshake_[http::field::origin]), token})) {
      return refusal;
    }
    if (!websocket::is_upgrade(handshake_) || !choose_subprotocol(handshake_)) {
      return Gate::Refusal{400, concat("this is a WebSocket server with the subprotocols ",
                                       subprotocols[0], " and ", subprotocols[1])};
    }
    const size_t most = setting_.options.max_clients;
    if (setting_.counts.clients < most) return std::nullopt;
    return Gate::Refusal{503, concat("this server takes ", count_of(most, "client"))};
  }

  void refuse(const Gate::Refusal& refusal) {
    const auto status = static_cast<http::status>(refusal.http_status);
    wire_.written.append(to_bytes(
        concat("HTTP/1.1 ", refusal.http_status, " ", view_of(http::obsolete_reason(status)),
               "\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: ",
               refusal.reason.size() + 1, "\r\n\r\n", refusal.reason, "\n")));
    drain();
  }

  void on_handshake(ErrorCode error) {
    const std::optional<Gate::Refusal> refusal =
        error ? Gate::Refusal{400, "the request is malformed"} : check_handshake();
    if (refusal) {
      refuse(*refusal);
      return;
    }
    ++setting_.counts.clients;
    is_counted_ = true;
    stream_.set_option(websocket::stream_base::decorator(
        [chosen = choose_subprotocol(handshake_).value_or("")](websocket::response_type& response) {
          response.set(http::field::sec_websocket_protocol, chosen);
          response.set(http::field::server, "tailrace");
        }));
    stream_.async_accept(handshake_, then(&BeastSession::on_accepted));
  }

  void on_accepted(ErrorCode error) {
    if (error) {
      drain();
      return;
    }
    phase_ = Phase::open;
    heard_at_ = pinged_at_ = Clock::now();
    const ServeOptions& options = setting_.options;
    peer_ = std::make_shared<Peer>(Outbox::Limits{options.queue_bytes, options.max_delay},
                                   setting_.counts.dropped);
    const std::string_view offered = view_of(handshake_[std::string(extension_header)]);
    setting_.inbox.post({peer_, Joined{offered == extension_version}});
    read_request();
  }

  // Requests.

  void read_request() {
    received_.clear();
    stream_.async_read(received_, then(&BeastSession::on_request));
  }

  void on_request(ErrorCode error) {
    if (error) {
      drain();  // Beast has said why, if the client broke a rule.
      return;
    }
    heard_at_ = Clock::now();
    if (phase_ == Phase::open) {
      pass_on({static_cast<const char*>(received_.data().data()), received_.size()});
    }
    read_request();
  }

  void pass_on(std::string_view message) {
    const size_t unread = peer_->unread_request_bytes += sizeof(Inbox::Letter) + message.size();
    const bool is_known_binary = !message.empty() && message[0] >= 1 && message[0] <= 3;
    Result<Request> request = Status(StatusCode::damaged, "a binary message has no known opcode");
    if (stream_.got_text()) {
      request = parse_request(message);
    } else if (is_known_binary) {
      request = Unsupported{"publishing, services or playback control"};
    }
    if (!request.ok()) {
      close(websocket::close_code::bad_payload, request.status().message());
    } else if (unread > max_backlog_bytes) {
      close(websocket::close_code::policy_error, "too many requests");
    } else {
      setting_.inbox.post({peer_, *std::move(request)});
    }
  }

  // Sending.

  void write_frames() {
    is_writing_ = true;
    const auto [copied, tail] = frames_.parts();
    const std::array buffers = {asio::const_buffer(copied.data(), copied.size()),
                                asio::const_buffer(tail.data(), tail.size())};
    const auto go_on = [this](ErrorCode error, size_t sent) {
      has_progressed_ = has_progressed_ || sent > 0;
      return error ? 0 : size_t{1} << 20;
    };
    asio::async_write(wire_.socket, buffers, go_on, then(&BeastSession::on_written));
  }

  void on_written(ErrorCode error) {
    is_writing_ = false;
    error ? end() : send();
  }

  // Ending.

  void begin_farewell(Phase phase) {
    if (phase_ < Phase::closing) {
      // The listener ends those that it has asked to finish.
      deadline_ = is_finishing_ ? Clock::time_point::max() : Clock::now() + farewell_patience;
    }
    phase_ = phase;
  }

  void close(websocket::close_code code, std::string_view why) {
    begin_farewell(Phase::closing);
    std::string reason(why.substr(0, websocket::reason_string().max_size()));
    if (!is_utf8(reason)) reason.clear();
    stream_.async_close({code, reason}, [session = shared_from_this()](ErrorCode) {});
  }

  /// Reads to the end, since closing a socket with unread bytes discards what it has yet to send.
  void drain() {
    begin_farewell(Phase::draining);
    leave();
    send();
    on_drained({});
  }

  void on_drained(ErrorCode error) {
    if (error) {
      end();
      return;
    }
    received_.clear();
    wire_.socket.async_read_some(received_.prepare(4096), then(&BeastSession::on_drained));
  }

  void leave() {
    if (std::exchange(is_counted_, false)) --setting_.counts.clients;
    if (peer_) setting_.inbox.post({std::exchange(peer_, nullptr), Left{}});
  }

  void end() {
    if (std::exchange(phase_, Phase::ended) == Phase::ended) return;
    leave();
    // A forked child may hold the socket too, which closing alone would leave connected.
    ErrorCode ignored;
    std::ignore = wire_.socket.shutdown(Socket::shutdown_both, ignored);
    std::ignore = wire_.socket.close(ignored);
    setting_.on_end();
  }

  const Setting& setting_;
  Wire wire_;
  websocket::stream<Wire&, /*deflateSupported=*/false> stream_{wire_};
  beast::flat_buffer received_;
  http::request<http::empty_body> handshake_;
  std::shared_ptr<Peer> peer_;
  std::vector<Outbox::Parcel> parcels_;
  Frames frames_;

  Phase phase_ = Phase::handshake;
  bool is_counted_ = false;
  bool is_writing_ = false;
  bool is_finishing_ = false;
  bool has_progressed_ = false;
  Clock::time_point deadline_ = Clock::now() + handshake_patience;
  Clock::time_point heard_at_;
  Clock::time_point pinged_at_;
};

// NOLINTEND(misc-no-recursion)

}  // namespace

std::shared_ptr<Session> Session::start(Socket socket, const Setting& setting) {
  auto session = std::make_shared<BeastSession>(std::move(socket), setting);
  session->read_handshake();
  return session;
}

}  // namespace tailrace::live
