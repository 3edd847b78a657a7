#include "live/client/link.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <system_error>

#include "base/certificates.h"
#include "base/errors.h"
#include "base/stop.h"

namespace tailrace::live {
namespace {

Status io_error(std::string_view why) { return {StatusCode::io_error, std::string(why)}; }
Status system_error(int number) { return io_error(std::system_category().message(number)); }

std::string tls_reason() {
  const char* const reason = ::ERR_reason_error_string(::ERR_get_error());
  return concat("TLS failed: ", reason != nullptr ? reason : "the connection was cut");
}

int capped(size_t size) { return static_cast<int>(std::min<size_t>(size, 1 << 30)); }

}  // namespace

Link::Link(std::stop_token stop)
    : stop_(std::move(stop)), interruption_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {}

Result<bool> Link::wait(Deadline deadline) {
  const std::stop_callback interrupt(stop_, [this] { ::eventfd_write(interruption_.get(), 1); });
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
  std::array waits = {pollfd{socket_.get(), awaited_, 0}, pollfd{interruption_.get(), POLLIN, 0}};
  const int ready = ::poll(waits.data(), waits.size(),
                           static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT_MAX)));
  TR_TRY(check_running(stop_));
  return ready != 0;
}

Status Link::wait_or_fail(Deadline deadline) {
  TR_ASSIGN(const bool is_ready, wait(deadline));
  return is_ready ? Status() : io_error("the server does not answer");
}

Status Link::connect(const Address& address, Deadline deadline) {
  TR_TRY(connect_socket(address, deadline));
  return address.is_secure ? shake_hands(address, deadline) : Status();
}

Status Link::connect_socket(const Address& address, Deadline deadline) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          ::getaddrinfo(address.host.c_str(), address.port.c_str(), &wanted, &found)) {
    return io_error(::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(found, ::freeaddrinfo);
  Status status;
  for (const addrinfo* at = found; at != nullptr; at = at->ai_next) {
    socket_ = Descriptor(::socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const bool has_begun =
        socket_.valid() &&
        (::connect(socket_.get(), at->ai_addr, at->ai_addrlen) == 0 || errno == EINPROGRESS);
    awaited_ = POLLOUT;
    // One address that swallows packets must leave time for the next.
    const Deadline now = Deadline::clock::now();
    status = has_begun ? wait_or_fail(at->ai_next ? now + (deadline - now) / 2 : deadline)
                       : system_error(errno);
    if (status.code() == StatusCode::cancelled) break;
    if (!status.ok()) continue;
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (error == 0) break;
    status = system_error(error);
  }
  const int yes = 1;
  ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  return status;
}

Status Link::shake_hands(const Address& address, Deadline deadline) {
  const std::shared_ptr<SSL_CTX> context(::SSL_CTX_new(::TLS_client_method()), ::SSL_CTX_free);
  if (!context) return io_error(tls_reason());
  if (::SSL_CTX_load_verify_file(context.get(), system_certificates().c_str()) != 1) {
    ::ERR_clear_error();
    ::SSL_CTX_set_default_verify_file(context.get());
  }
  ::SSL_CTX_set_default_verify_dir(context.get());
  ::SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  tls_ = {::SSL_new(context.get()), ::SSL_free};
  SSL* const tls = tls_.get();
  if (tls == nullptr || ::SSL_set_fd(tls, socket_.get()) != 1) return io_error(tls_reason());
  const char* const host = address.host.c_str();
  const bool is_numeric = ::X509_VERIFY_PARAM_set1_ip_asc(::SSL_get0_param(tls), host) == 1;
  if (!is_numeric &&
      (::SSL_set1_host(tls, host) != 1 || SSL_set_tlsext_host_name(tls, host) != 1)) {
    return invalid_argument(tls_reason());
  }
  while (true) {
    ::ERR_clear_error();
    const Result<size_t> done = outcome_of(::SSL_connect(tls), POLLIN);
    if (const long verdict = ::SSL_get_verify_result(tls); verdict != X509_V_OK) {
      return invalid_argument(
          "its certificate is refused: ", ::X509_verify_cert_error_string(verdict),
          "; SSL_CERT_FILE can name an authority of your own");
    }
    if (!done.ok() || *done > 0) return done.status();
    TR_TRY(wait_or_fail(deadline));
  }
}

Result<size_t> Link::outcome_of(ssize_t result, short events) {
  if (result > 0) return static_cast<size_t>(result);
  awaited_ = events;
  if (tls_) {
    const int error = ::SSL_get_error(tls_.get(), static_cast<int>(result));
    if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE)
      return io_error(tls_reason());
    awaited_ = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return size_t{0};
  }
  if (result == 0) return io_error("the connection was cut");
  if (errno == EAGAIN || errno == EINTR) return size_t{0};
  return system_error(errno);
}

Result<size_t> Link::read_some(std::span<std::byte> out) {
  TR_TRY(check_running(stop_));
  if (!tls_) return outcome_of(::recv(socket_.get(), out.data(), out.size(), 0), POLLIN);
  ::ERR_clear_error();
  return outcome_of(::SSL_read(tls_.get(), out.data(), capped(out.size())), POLLIN);
}

Status Link::write(Bytes bytes, Deadline deadline) {
  while (!bytes.empty()) {
    if (tls_) ::ERR_clear_error();
    TR_ASSIGN(const size_t count,
              outcome_of(tls_ ? ::SSL_write(tls_.get(), bytes.data(), capped(bytes.size()))
                              : ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
                         POLLOUT));
    if (count == 0) TR_TRY(wait_or_fail(deadline));
    bytes = bytes.subspan(count);
  }
  return {};
}

}  // namespace tailrace::live
