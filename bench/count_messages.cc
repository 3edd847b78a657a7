// Subscribes some clients to a server's first channel, and counts what they get until it closes.
// It does as little as a client can, so that the server is what gets measured.

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

class Client {
 public:
  explicit Client(uint16_t port) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      return;
    send(
        "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Protocol: foxglove.sdk.v1\r\n\r\n");
    while (!is_subscribed && read()) {
    }
  }

  int descriptor() const { return socket_; }

  /// False at the end.
  bool read() {
    const ssize_t count = ::read(socket_, &buffer_[size_], buffer_.size() - size_);
    if (count <= 0) return false;
    std::string_view rest(buffer_.data(), size_ + count);
    if (!has_response_) {
      const size_t end = rest.find("\r\n\r\n");
      has_response_ = end != std::string_view::npos;
      if (has_response_) rest.remove_prefix(end + 4);
    }
    while (has_response_ && take_frame(rest)) {
    }
    size_ = std::ranges::copy(rest, buffer_.begin()).out - buffer_.begin();
    return true;
  }

  bool is_subscribed = false;
  uint64_t messages = 0;

 private:
  void send(std::string_view bytes) const {
    ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  /// With a mask of zeros.
  void send_frame(char first, const std::string& content) const {
    send(std::string{first, static_cast<char>(0x80 | content.size()), 0, 0, 0, 0} + content);
  }

  /// None here is 64 KiB long.
  bool take_frame(std::string_view& rest) {
    const auto byte = [&](size_t at) -> size_t { return static_cast<unsigned char>(rest[at]); };
    if (rest.size() < 2 || (byte(1) == 126 && rest.size() < 4)) return false;
    const size_t header = byte(1) == 126 ? 4 : 2;
    const size_t size = byte(1) == 126 ? byte(2) << 8 | byte(3) : byte(1);
    if (rest.size() < header + size) return false;
    const std::string_view content = rest.substr(header, size);
    if (byte(0) == 0x82 && content[0] == 1) ++messages;
    if (byte(0) == 0x89) send_frame('\x8a', std::string(content));
    if (byte(0) == 0x81 && !is_subscribed && content.find(R"("id":)") != std::string_view::npos) {
      const int id = std::stoi(std::string(content.substr(content.find(R"("id":)") + 5)));
      send_frame('\x81', R"({"op":"subscribe","subscriptions":[{"id":1,"channelId":)" +
                             std::to_string(id) + "}]}");
      is_subscribed = true;
    }
    rest.remove_prefix(header + size);
    return true;
  }

  int socket_;
  std::string buffer_ = std::string(size_t{1} << 18, '\0');
  size_t size_ = 0;
  bool has_response_ = false;
};

}  // namespace

// Prints a line once all have subscribed. At the end it prints the fewest messages that a reading
// client got, and the seconds between the first message and the last.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 4) return 2;
  const auto reading = static_cast<size_t>(std::stoi(argv[2]));
  std::vector<Client> clients;
  std::vector<pollfd> waits;
  for (size_t i = 0; i < reading + std::stoi(argv[3]); ++i) {
    if (!clients.emplace_back(static_cast<uint16_t>(std::stoi(argv[1]))).is_subscribed) return 1;
    if (i < reading) waits.push_back({clients.back().descriptor(), POLLIN, 0});
  }
  std::cout << '\n' << std::flush;

  Clock::time_point first;
  Clock::time_point last;
  for (size_t open = reading; open > 0 && ::poll(waits.data(), waits.size(), 10'000) > 0;) {
    for (size_t i = 0; i < reading; ++i) {
      const uint64_t before = clients[i].messages;
      if (waits[i].revents != 0 && !clients[i].read()) {
        waits[i].fd = -1;
        --open;
      }
      if (clients[i].messages > before) last = Clock::now();
      if (first == Clock::time_point()) first = last;
    }
  }
  uint64_t fewest = UINT64_MAX;
  for (size_t i = 0; i < reading; ++i) fewest = std::min(fewest, clients[i].messages);
  std::cout << fewest << ' ' << std::chrono::duration<double>(last - first).count();
}
