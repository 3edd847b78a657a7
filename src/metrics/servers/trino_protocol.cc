#include "metrics/servers/trino_protocol.h"

#include <simdjson.h>

#include <algorithm>

#include "base/base64.h"
#include "base/json_writer.h"
#include "base/sleep.h"
#include "base/stop.h"
#include "metrics/servers/http_client.h"
#include "metrics/servers/messages.h"
#include "metrics/servers/text_rows.h"

namespace tailrace::metrics {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Json = simdjson::dom::element;

/// How long one request is tried again for.
constexpr auto patience = 30s;

/// The scheme, host and port, in lower case and without a port that goes without saying.
std::string origin_of(std::string_view url) {
  std::string origin = ascii_lower(url.substr(0, url.find('/', url.find("//") + 2)));
  if (origin.ends_with(origin.starts_with("https:") ? ":443" : ":80"))
    origin.erase(origin.rfind(':'));
  return origin;
}

Type type_of(std::string_view name) {
  if (name.starts_with("timestamp"))
    return name.ends_with("with time zone") ? Type::zoned_timestamp : Type::timestamp;
  static const std::map<std::string_view, Type> types = {
      {"boolean", Type::boolean}, {"tinyint", Type::integer}, {"smallint", Type::integer},
      {"integer", Type::integer}, {"bigint", Type::integer},  {"decimal", Type::integer},
      {"real", Type::real},       {"double", Type::real},     {"varchar", Type::text},
      {"char", Type::text},       {"date", Type::date}};
  const auto found = types.find(name.substr(0, name.find('(')));
  return found == types.end() ? Type::other : found->second;
}

/// One statement, from its POST to its last page.
class Query {
 public:
  Query(const TrinoAddress& address, HttpClient client, const Statement& statement,
        std::stop_token stop)
      : address_(address),
        client_(std::move(client)),
        sql_(statement.sql),
        rows_(statement),
        stop_(std::move(stop)) {}

  Result<Rows> run() {
    Status status = fetch("POST", address_.url + "/v1/statement");
    while (status.ok() && !next_uri_.empty()) status = fetch("GET", next_uri_);
    if (status.ok()) return rows_.take();
    if (!next_uri_.empty()) {
      // Should this not arrive, Trino gives the query up once nobody has asked for it in minutes.
      HttpRequest request = request_for("DELETE", next_uri_);
      request.timeout = 2s;
      std::ignore = client_.send(request, {});
    }
    if (status.code() == StatusCode::cancelled) return status;
    return Status(status.code(), "Trino: " + fit_to_show(status.message(), address_.secrets));
  }

 private:
  HttpRequest request_for(const char* method, const std::string& url) const {
    HttpRequest request{method, url, address_.headers, sql_};
    // A gateway may name a server behind it, which is not the one that the credentials are for.
    if (!address_.authorization.empty() && origin_of(url) == origin_of(address_.url))
      request.headers.push_back(address_.authorization);
    return request;
  }

  /// The same GET gives the same page, so it may be repeated after any failure. A POST may too,
  /// since its query starts only with the first GET; but a server that is not there is told at
  /// once.
  Result<HttpReply> send_until_taken(const HttpRequest& request) {
    const Clock::time_point deadline = Clock::now() + patience;
    for (std::chrono::milliseconds pause = 50ms;; pause = std::min(pause * 2, 1000ms)) {
      Result<HttpReply> reply = client_.send(request, stop_);
      const bool may_pass =
          reply.ok() ? reply->status == 429 || (reply->status >= 502 && reply->status <= 504)
                     : request.method == "GET";
      if (reply.ok()) pause = std::max<std::chrono::milliseconds>(pause, reply->retry_after);
      if (!may_pass || Clock::now() + pause > deadline) return reply;
      sleep_unless_stopped(pause, stop_);
      TR_TRY(check_running(stop_));
    }
  }

  Status fetch(const char* method, const std::string& url) {
    TR_ASSIGN(const HttpReply reply, send_until_taken(request_for(method, url)));
    if (reply.status == 401 || reply.status == 403)
      return unavailable("the log-in was refused (HTTP ", reply.status, ")");
    if (reply.status != 200) {
      const std::string reason =
          reply.body.starts_with('<') ? "" : fit_to_show(reply.body, address_.secrets);
      return unavailable(address_.url, " answered HTTP ", reply.status, " ", reason.substr(0, 200));
    }
    try {
      return take_page(parser_.parse(reply.body));
    } catch (const simdjson::simdjson_error&) {
      return unavailable(address_.url, " does not answer as a Trino server does");
    }
  }

  Status take_page(Json page) {
    std::ignore = page["id"].get_string().value();
    std::string_view next;
    std::ignore = page["nextUri"].get(next);
    if (!next.empty() && address_.url.starts_with("https:") && !next.starts_with("https:")) {
      return unavailable("it asks to go on without TLS: behind a proxy, it needs ",
                         "http-server.process-forwarded=true");
    }
    next_uri_ = next;
    if (page["error"].is_object()) return error_of(page["error"]);
    if (rows_.width() == 0 && page["columns"].is_array()) {
      for (const Json column : page["columns"])
        rows_.add_heading(std::string(column["name"].get_string().value()),
                          type_of(column["type"]));
    }
    if (Json data; page["data"].get(data) == simdjson::SUCCESS && !data.is_null()) {
      for (const simdjson::dom::array row : data.get_array()) TR_TRY(take_row(row));
    }
    return {};
  }

  Status take_row(simdjson::dom::array row) {
    if (row.size() != rows_.width()) return unavailable("a row does not match the columns");
    std::vector<std::string> spellings;
    spellings.reserve(row.size());
    std::vector<TextRows::Cell> cells;
    for (const Json value : row) {
      if (value.is_null()) {
        cells.emplace_back();
      } else if (value.is_string()) {
        cells.emplace_back(value.get_string().value());
      } else {
        cells.emplace_back(spellings.emplace_back(simdjson::minify(value)));
      }
    }
    return rows_.add_row(cells);
  }

  static Status error_of(Json error) {
    std::string_view message = "the query failed";
    std::string_view name;
    std::string_view type;
    std::ignore = error["message"].get(message);
    std::ignore = error["errorName"].get(name);
    std::ignore = error["errorType"].get(type);
    // Trino blames the user for these too, but nothing is wrong with the statement.
    const bool was_stopped = name == "USER_CANCELED" || name == "ABANDONED_QUERY" ||
                             name.starts_with("ADMINISTRATIVELY_");
    return type == "USER_ERROR" && !was_stopped ? invalid_argument(message) : unavailable(message);
  }

  const TrinoAddress& address_;
  HttpClient client_;
  const std::string& sql_;
  TextRows rows_;
  const std::stop_token stop_;
  simdjson::dom::parser parser_;
  std::string next_uri_;
};

Status check(const Settings& settings) {
  for (const auto& [key, value] : settings) {
    // It would end its header, and could start another.
    if (std::ranges::any_of(value, [](unsigned char c) { return c < ' '; }) && key != "password")
      return invalid_argument(key, ": it has a control character");
  }
  const std::string& url = settings.at("url");
  if (!url.starts_with("http://") && !url.starts_with("https://"))
    return invalid_argument("url: it must start with http:// or https://");
  if (url.find_first_of("@?#") != std::string::npos)
    return invalid_argument("url: it may have only a host, a port and a path");
  for (const char* key : {"password", "token"}) {
    if (settings.contains(key) && !url.starts_with("https://"))
      return invalid_argument(key, ": it is sent only to an https:// url");
  }
  if (settings.contains("password") && settings.contains("token"))
    return invalid_argument("token: give a password or a token, not both");
  if (settings.contains("password") && !settings.contains("user"))
    return invalid_argument("password: it needs a user");
  if (settings.contains("schema") && !settings.contains("catalog"))
    return invalid_argument("schema: it needs a catalog");
  return {};
}

}  // namespace

Result<TrinoAddress> TrinoAddress::of(const Settings& settings) {
  TR_TRY(check(settings));
  const auto setting = [&](std::string_view key) {
    const auto found = settings.find(key);
    return found == settings.end() ? std::string() : found->second;
  };
  TrinoAddress address{setting("url"),
                       setting("ca_file"),
                       {"Content-Type: text/plain; charset=utf-8", "X-Trino-Source: tailrace",
                        "X-Trino-Time-Zone: UTC",
                        // Without it, times come cut to milliseconds.
                        "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME"}};
  while (address.url.ends_with('/')) address.url.pop_back();
  std::string user = setting("user");
  if (settings.contains("password")) {
    std::string encoded;
    append_base64(encoded, to_bytes(concat(user, ":", setting("password"))));
    address.authorization = "Authorization: Basic " + encoded;
    address.secrets = {encoded, setting("password")};
  } else if (settings.contains("token")) {
    address.authorization = "Authorization: Bearer " + setting("token");
    address.secrets = {setting("token")};
  } else if (user.empty()) {
    user = "tailrace";
  }
  for (const auto& [header, value] : {std::pair{"X-Trino-User: ", user},
                                      {"X-Trino-Catalog: ", setting("catalog")},
                                      {"X-Trino-Schema: ", setting("schema")}}) {
    if (!value.empty()) address.headers.push_back(header + value);
  }
  return address;
}

Result<Rows> run_on_trino(const TrinoAddress& address, const Statement& statement,
                          const std::stop_token& stop) {
  TR_ASSIGN(HttpClient client, HttpClient::open(address.ca_file));
  return Query(address, std::move(client), statement, stop).run();
}

}  // namespace tailrace::metrics
