#include "live/client/client.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include <csignal>

#include "base/random_id.h"
#include "base/sleep.h"
#include "base/utf8.h"
#include "live/blot_tokens.h"
#include "live/client/conversation.h"
#include "live/client/link.h"
#include "mcap/writer.h"

namespace tailrace::live {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using ErrorCode = boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Kind = Receiver::News::Kind;
using namespace std::chrono_literals;

constexpr auto connect_patience = 10s;
constexpr auto ping_after = 3s;
constexpr auto dead_after = 15s;
constexpr auto advertise_patience = 1s;
constexpr auto pause_interval = 20ms;
constexpr auto first_retry = 100ms;
constexpr auto slowest_retry = 5000ms;

/// A link as Beast's blocking stream. Beast reads in small pieces, so it reads ahead.
class Stream {
 public:
  /// Called before each read from the link. It returns how long that may wait.
  using Attend = std::function<Result<Clock::time_point>()>;

  Stream(Link& link, Attend attend) : link_(link), attend_(std::move(attend)) {
    buffer_.extend(size_t{256} << 10);
  }

  asio::io_context::executor_type get_executor() { return unused_.get_executor(); }
  using executor_type = asio::io_context::executor_type;  // NOLINT(readability-identifier-naming)

  size_t read_some(const auto& buffers, ErrorCode& error) {
    error = note(unread_.empty() ? fill() : Status());
    const size_t count = asio::buffer_copy(buffers, asio::buffer(unread_.data(), unread_.size()));
    unread_ = unread_.subspan(count);
    return count;
  }
  size_t write_some(const auto& buffers, ErrorCode& error) {
    std::string bytes(asio::buffer_size(buffers), '\0');
    asio::buffer_copy(asio::buffer(bytes), buffers);
    error = note(link_.write(to_bytes(bytes), Clock::now() + dead_after));
    return error ? 0 : bytes.size();
  }
  // Beast's concept of a stream has these too, but its members that take an error never call them.
  size_t read_some(const auto& buffers);
  size_t write_some(const auto& buffers);

  Status failure;  ///< What the first error stands for.
  Clock::time_point heard_at = Clock::now();

 private:
  Status fill() {
    while (true) {
      TR_ASSIGN(const size_t count, link_.read_some({buffer_.data(), buffer_.size()}));
      if (count > 0) heard_at = Clock::now();
      if (Clock::now() > heard_at + dead_after)
        return {StatusCode::io_error, "the server is silent"};
      TR_ASSIGN(const Clock::time_point until, attend_());
      unread_ = buffer_.bytes().first(count);
      if (count > 0) return {};
      TR_TRY(link_.wait(until).status());
    }
  }

  ErrorCode note(Status status) {
    if (status.ok()) return {};
    if (failure.ok()) failure = std::move(status);
    return asio::error::connection_aborted;
  }

  Link& link_;
  const Attend attend_;
  asio::io_context unused_{1};
  Buffer buffer_;
  Bytes unread_;
};

void teardown(beast::role_type /*role*/, Stream& /*stream*/, ErrorCode& error) { error = {}; }

/// One try at a connection, to its end.
class Attempt {
 public:
  Attempt(const Address& address, const ClientOptions& options, Conversation& conversation,
          Receiver& receiver, const std::stop_token& stop)
      : address_(address),
        options_(options),
        conversation_(conversation),
        receiver_(receiver),
        link_(stop) {}

  /// An io_error may pass.
  Status connect() {
    TR_TRY(link_.connect(address_, Clock::now() + connect_patience));
    stream_.heard_at = Clock::now();
    socket_.read_message_max(mcap::max_payload_size + (size_t{1} << 20));
    socket_.set_option(websocket::stream_base::decorator([](websocket::request_type& request) {
      request.set(http::field::sec_websocket_protocol,
                  concat(subprotocols[0], ", ", subprotocols[1]));
      request.set(http::field::user_agent, "tailrace");
      // Debian 12's Beast does not take a std::string_view.
      request.set(std::string(extension_header), std::string(extension_version));
    }));
    websocket::response_type response;
    ErrorCode error;
    socket_.handshake(response, address_.authority, address_.target, error);
    if (error == websocket::error::upgrade_declined) return refusal_in(response);
    if (error) return explain(error);
    const std::string chosen(response[http::field::sec_websocket_protocol]);
    if (std::ranges::count(subprotocols, chosen) == 0) {
      return unsupported("the server does not speak the Foxglove protocol");
    }
    connected_at_ = Clock::now();
    return {};
  }

  /// After connect(). Returns whether to connect again; an error is the receiver's.
  Result<bool> run() {
    receiver_.on_news({Kind::connected});
    const Status end = converse();
    TR_TRY(receiver_failure_);
    const bool was_ours = end.code() == StatusCode::cancelled;
    was_ours ? say_goodbye()
             : receiver_.on_news({end.ok() ? Kind::closed : Kind::lost, end.message()});
    TR_TRY(receiver_.on_pause());
    return !was_ours && options_.reconnect != Reconnect::never &&
           (!end.ok() || options_.reconnect == Reconnect::always);
  }

 private:
  /// Ok if the server has closed in order, and `cancelled` if it was time to end.
  Status converse() {
    conversation_.begin_connection();
    beast::flat_buffer message;
    for (ErrorCode error; receiver_failure_.ok(); message.clear()) {
      socket_.read(message, error);
      if (error == websocket::error::closed) return explain(socket_.reason());
      if (error) return explain(error);
      needs_pause_ = true;
      TR_TRY(hear({static_cast<const std::byte*>(message.data().data()), message.size()}));
    }
    return receiver_failure_;
  }

  /// Beast's own close would wait for the answer, behind all that the server has queued.
  void say_goodbye() {
    constexpr auto normal_close = std::to_array<uint8_t>({0x88, 0x82, 0, 0, 0, 0, 0x03, 0xe8});
    std::ignore = link_.write(std::as_bytes(std::span(normal_close)), Clock::now());
  }

  static Status refusal_in(const websocket::response_type& response) {
    const unsigned code = response.result_int();
    const std::string& body = response.body();
    const bool is_plain = response[http::field::content_type].starts_with("text/plain");
    const std::string why = is_plain && !body.empty()
                                ? body.substr(0, std::min<size_t>(body.find('\n'), 200))
                                : std::string(response.reason());
    const bool may_pass = code >= 500 || code == 408 || code == 429;
    return {may_pass ? StatusCode::io_error : StatusCode::invalid_argument,
            concat("it answers ", code, ": ", blot_tokens(printable(valid_utf8(why))))};
  }

  static Status explain(const websocket::close_reason& reason) {
    if (reason.code <= websocket::close_code::going_away) return {};
    return {StatusCode::io_error, concat("the server closed with code ", reason.code, " ",
                                         blot_tokens(printable(reason.reason.c_str())))};
  }

  Status explain(ErrorCode error) const {
    return stream_.failure.ok() ? Status(StatusCode::io_error, error.message()) : stream_.failure;
  }

  Status from_receiver(Status status) {
    if (!status.ok() && status.code() != StatusCode::damaged) receiver_failure_ = status;
    return status;
  }

  Status hear(Bytes message) {
    if (socket_.got_binary()) return from_receiver(conversation_.hear_binary(message));
    const Result<std::string> answer = conversation_.hear_text(to_text(message));
    if (!answer.ok() || answer->empty()) return from_receiver(answer.status());
    return say(*answer);
  }

  Status say(const std::string& request) {
    ErrorCode error;
    socket_.write(asio::buffer(request), error);
    return error ? explain(error) : Status();
  }

  /// Does what is due by the clock, and returns when more will be.
  Result<Clock::time_point> attend() {
    const Clock::time_point now = Clock::now();
    Clock::time_point next = now + ping_after;
    if (!connected_at_) return next;
    const auto is_due = [&](Clock::time_point time) {
      if (time > now) next = std::min(next, time);
      return time <= now;
    };
    if (!conversation_.is_ready() && is_due(*connected_at_ + advertise_patience)) {
      TR_TRY(from_receiver(conversation_.give_up_waiting()));
      needs_pause_ = true;
    }
    if (conversation_.is_ready() && options_.listen) {
      if (!ready_at_) ready_at_ = now;
      if (is_due(*ready_at_ + *options_.listen)) return cancelled("done");
    }
    if (conversation_.wants_to_retry() && !retry_at_) retry_at_ = now + first_retry;
    if (retry_at_ && is_due(*retry_at_)) {
      retry_at_.reset();
      TR_TRY(say(conversation_.retry()));
    }
    if (needs_pause_ && is_due(paused_at_ + pause_interval)) {
      needs_pause_ = false;
      paused_at_ = now;
      TR_TRY(from_receiver(receiver_.on_pause()));
    }
    if (is_due(std::max(stream_.heard_at, pinged_at_) + ping_after)) {
      pinged_at_ = now;
      ErrorCode noted_by_stream;
      socket_.ping({}, noted_by_stream);
    }
    return next;
  }

  const Address& address_;
  const ClientOptions& options_;
  Conversation& conversation_;
  Receiver& receiver_;
  Link link_;
  Stream stream_{link_, [this] { return attend(); }};
  websocket::stream<Stream&, /*deflateSupported=*/false> socket_{stream_};

  Status receiver_failure_;
  bool needs_pause_ = false;
  std::optional<Clock::time_point> connected_at_;
  std::optional<Clock::time_point> ready_at_;
  std::optional<Clock::time_point> retry_at_;
  Clock::time_point paused_at_;
  Clock::time_point pinged_at_;
};

void block_sigpipe() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

Status receive(const Address& address, const ClientOptions& options, Receiver& receiver,
               const std::stop_token& stop) {
  block_sigpipe();
  Conversation conversation(address.authority, options, receiver);
  bool has_connected = false;
  for (auto delay = first_retry; !stop.stop_requested();
       delay = std::min(2 * delay, slowest_retry)) {
    Attempt attempt(address, options, conversation, receiver, stop);
    const Status refusal = attempt.connect();
    if (refusal.code() == StatusCode::cancelled) break;
    const bool is_final = !has_connected && refusal.code() != StatusCode::io_error;
    if (refusal.ok()) {
      has_connected = true;
      const Clock::time_point start = Clock::now();
      TR_ASSIGN(const bool is_to_go_on, attempt.run());
      if (!is_to_go_on) break;
      // A server that fails each connection at once is not asked any faster for it.
      if (Clock::now() - start > slowest_retry) delay = first_retry;
    } else if (is_final || options.reconnect == Reconnect::never) {
      return within("cannot connect to " + address.shown, refusal);
    } else {
      receiver.on_news({Kind::unreachable, refusal.message()});
    }
    // At random, so that a robot's viewers do not all come back at one moment.
    sleep_unless_stopped(delay / 2 + delay * static_cast<int>(random_id() % 51) / 100, stop);
  }
  return {};
}

}  // namespace tailrace::live
