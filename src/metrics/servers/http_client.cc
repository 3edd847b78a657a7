#include "metrics/servers/http_client.h"

#include <curl/curl.h>

#include <array>

#include "base/certificates.h"
#include "base/shared_library.h"
#include "base/stop.h"
#include "metrics/servers/messages.h"

namespace tailrace::metrics {
namespace {

constexpr long connect_timeout_seconds = 10;
/// Trino's pages have about a megabyte, and at most 128.
constexpr size_t max_body_bytes = size_t{512} << 20;

struct Libcurl {
  SharedLibrary library{TAILRACE_curl_FILE};
  decltype(&curl_global_init) global_init = TR_FIND(library, curl_global_init);
  decltype(&curl_easy_init) easy_init = TR_FIND(library, curl_easy_init);
  decltype(&curl_easy_setopt) set = TR_FIND(library, curl_easy_setopt);
  decltype(&curl_easy_getinfo) get = TR_FIND(library, curl_easy_getinfo);
  decltype(&curl_easy_strerror) describe = TR_FIND(library, curl_easy_strerror);
  decltype(&curl_easy_cleanup) easy_cleanup = TR_FIND(library, curl_easy_cleanup);
  decltype(&curl_slist_append) list_append = TR_FIND(library, curl_slist_append);
  decltype(&curl_slist_free_all) list_free = TR_FIND(library, curl_slist_free_all);
  decltype(&curl_multi_init) multi_init = TR_FIND(library, curl_multi_init);
  decltype(&curl_multi_add_handle) add = TR_FIND(library, curl_multi_add_handle);
  decltype(&curl_multi_remove_handle) remove = TR_FIND(library, curl_multi_remove_handle);
  decltype(&curl_multi_perform) perform = TR_FIND(library, curl_multi_perform);
  decltype(&curl_multi_poll) poll = TR_FIND(library, curl_multi_poll);
  decltype(&curl_multi_wakeup) wake = TR_FIND(library, curl_multi_wakeup);
  decltype(&curl_multi_info_read) outcome = TR_FIND(library, curl_multi_info_read);
  decltype(&curl_multi_cleanup) multi_cleanup = TR_FIND(library, curl_multi_cleanup);
  bool is_ready = library.is_whole() && global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
};

const Libcurl& curl() {
  static const Libcurl loaded;
  return loaded;
}

size_t take_body(char* data, size_t /*one*/, size_t size, void* target) {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + size > max_body_bytes) return 0;
  body.append(data, size);
  return size;
}

/// CURLE_ABORTED_BY_CALLBACK after `stop`.
CURLcode transfer(CURLM* transfers, CURL* handle, const std::stop_token& stop) {
  constexpr int longest_wait_millis = 1000;
  curl().add(transfers, handle);
  const std::stop_callback wake(stop, [transfers] { curl().wake(transfers); });
  int running = 1;
  while (!stop.stop_requested() && curl().perform(transfers, &running) == CURLM_OK && running > 0)
    curl().poll(transfers, nullptr, 0, longest_wait_millis, nullptr);
  int others = 0;
  const CURLMsg* done = curl().outcome(transfers, &others);
  const CURLcode code = done == nullptr ? CURLE_ABORTED_BY_CALLBACK : done->data.result;
  curl().remove(transfers, handle);
  return code;
}

}  // namespace

Result<HttpClient> HttpClient::open(std::string ca_file) {
  if (!curl().is_ready)
    return unsupported("Trino needs the library ", curl().library.name(),
                       ", which cannot be loaded");
  HttpClient client;
  client.ca_file_ = ca_file.empty() ? system_certificates() : std::move(ca_file);
  client.transfers_ = {curl().multi_init(), curl().multi_cleanup};
  return client;
}

Result<HttpReply> HttpClient::send(const HttpRequest& request, const std::stop_token& stop) {
  HttpReply reply;
  std::array<char, CURL_ERROR_SIZE> detail{};
  std::unique_ptr<curl_slist, decltype(curl().list_free)> headers(nullptr, curl().list_free);
  for (const std::string& header : request.headers)
    headers.reset(curl().list_append(headers.release(), header.c_str()));
  const std::unique_ptr<CURL, decltype(curl().easy_cleanup)> handle(curl().easy_init(),
                                                                    curl().easy_cleanup);
  const auto set = [&](CURLoption option, auto value) { curl().set(handle.get(), option, value); };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, connect_timeout_seconds);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &reply.body);
  if (!ca_file_.empty()) set(CURLOPT_CAINFO, ca_file_.c_str());
  if (request.method == "POST") set(CURLOPT_POSTFIELDS, request.body.c_str());

  if (const CURLcode code = transfer(transfers_.get(), handle.get(), stop); code != CURLE_OK) {
    TR_TRY(check_running(stop));
    return unavailable(detail[0] == '\0' ? curl().describe(code) : detail.data());
  }
  long status = 0;
  curl_off_t retry_after = 0;
  curl().get(handle.get(), CURLINFO_RESPONSE_CODE, &status);
  curl().get(handle.get(), CURLINFO_RETRY_AFTER, &retry_after);
  reply.status = static_cast<int>(status);
  reply.retry_after = std::chrono::seconds(retry_after);
  return reply;
}

}  // namespace tailrace::metrics
