#include "metrics/servers/postgres_session.h"

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>

#include "base/certificates.h"
#include "base/shared_library.h"
#include "base/stop.h"
#include "metrics/servers/messages.h"
#include "metrics/servers/text_rows.h"

namespace tailrace::metrics {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// For logging in, and for statements that do no work.
constexpr auto patience = 10s;

struct Libpq {
  SharedLibrary library{TAILRACE_pq_FILE};
  decltype(&PQconninfoParse) parse = TR_FIND(library, PQconninfoParse);
  decltype(&PQconninfoFree) free_parsed = TR_FIND(library, PQconninfoFree);
  decltype(&PQconnectStartParams) connect_start = TR_FIND(library, PQconnectStartParams);
  decltype(&PQconnectPoll) connect_poll = TR_FIND(library, PQconnectPoll);
  decltype(&PQsetNoticeProcessor) set_notices = TR_FIND(library, PQsetNoticeProcessor);
  decltype(&PQfinish) finish = TR_FIND(library, PQfinish);
  decltype(&PQstatus) status = TR_FIND(library, PQstatus);
  decltype(&PQtransactionStatus) transaction_status = TR_FIND(library, PQtransactionStatus);
  decltype(&PQerrorMessage) error_message = TR_FIND(library, PQerrorMessage);
  decltype(&PQsocket) socket = TR_FIND(library, PQsocket);
  decltype(&PQsendQuery) send = TR_FIND(library, PQsendQuery);
  decltype(&PQsendQueryParams) send_one = TR_FIND(library, PQsendQueryParams);
  decltype(&PQsetChunkedRowsMode) set_chunked = TR_FIND(library, PQsetChunkedRowsMode);
  decltype(&PQconsumeInput) consume = TR_FIND(library, PQconsumeInput);
  decltype(&PQisBusy) is_busy = TR_FIND(library, PQisBusy);
  decltype(&PQgetResult) get_result = TR_FIND(library, PQgetResult);
  decltype(&PQclear) clear = TR_FIND(library, PQclear);
  decltype(&PQresultStatus) result_status = TR_FIND(library, PQresultStatus);
  decltype(&PQresultErrorField) error_field = TR_FIND(library, PQresultErrorField);
  decltype(&PQnfields) column_count = TR_FIND(library, PQnfields);
  decltype(&PQntuples) row_count = TR_FIND(library, PQntuples);
  decltype(&PQfname) column_name = TR_FIND(library, PQfname);
  decltype(&PQftype) column_type = TR_FIND(library, PQftype);
  decltype(&PQgetisnull) is_null = TR_FIND(library, PQgetisnull);
  decltype(&PQgetvalue) value = TR_FIND(library, PQgetvalue);
  decltype(&PQcancelCreate) cancel_create = TR_FIND(library, PQcancelCreate);
  decltype(&PQcancelStart) cancel_start = TR_FIND(library, PQcancelStart);
  decltype(&PQcancelPoll) cancel_poll = TR_FIND(library, PQcancelPoll);
  decltype(&PQcancelSocket) cancel_socket = TR_FIND(library, PQcancelSocket);
  decltype(&PQcancelFinish) cancel_finish = TR_FIND(library, PQcancelFinish);
};

const Libpq& pq() {
  static const Libpq loaded;
  return loaded;
}

Status wait_for(int socket, int16_t events, const std::stop_token& stop,
                Clock::time_point deadline) {
  constexpr int stop_check_millis = 20;
  for (pollfd watched{socket, events}; !stop.stop_requested();) {
    if (socket < 0 || ::poll(&watched, 1, stop_check_millis) > 0) return {};
    if (Clock::now() > deadline) return unavailable("PostgreSQL does not answer");
  }
  return interrupted();
}

/// Steps one of libpq's connections until it is made or has failed.
Status establish(const auto& socket, const auto& step, const std::stop_token& stop,
                 Clock::time_point deadline) {
  for (auto state = PGRES_POLLING_WRITING;
       state != PGRES_POLLING_OK && state != PGRES_POLLING_FAILED; state = step()) {
    TR_TRY(wait_for(socket(), state == PGRES_POLLING_READING ? POLLIN : POLLOUT, stop, deadline));
  }
  return {};
}

/// By the numbers of the catalog pg_type, which never change.
Type type_of(Oid oid) {
  switch (oid) {
    case 16: return Type::boolean;
    case 20:                          // bigint
    case 21:                          // smallint
    case 23:                          // integer
    case 1700: return Type::integer;  // numeric
    case 700:
    case 701: return Type::real;
    case 19:    // name
    case 25:    // text
    case 1042:  // char(n)
    case 1043: return Type::text;
    case 1082: return Type::date;
    case 1114: return Type::timestamp;
    case 1184: return Type::zoned_timestamp;
    default: return Type::other;
  }
}

/// Nothing if libpq made the error up, as it does when the connection breaks.
std::optional<Status> server_error(const PGresult& reply) {
  const char* state = pq().error_field(&reply, PG_DIAG_SQLSTATE);
  const char* message = pq().error_field(&reply, PG_DIAG_MESSAGE_PRIMARY);
  if (state == nullptr || message == nullptr) return std::nullopt;
  // The classes of SQLSTATE that are no fault of the statement.
  constexpr std::array passing = {"08", "28", "40", "53", "55", "57", "58", "XX"};
  const bool may_pass = std::ranges::count(passing, std::string_view(state).substr(0, 2)) > 0;
  return Status(may_pass ? StatusCode::io_error : StatusCode::invalid_argument,
                "PostgreSQL: " + fit_to_show(message));
}

Status add_rows(const PGresult& reply, TextRows& rows) {
  const int width = pq().column_count(&reply);
  for (auto column = static_cast<int>(rows.width()); column < width; ++column)
    rows.add_heading(pq().column_name(&reply, column), type_of(pq().column_type(&reply, column)));
  std::vector<TextRows::Cell> cells(width);
  for (int row = 0; row < pq().row_count(&reply); ++row) {
    for (int column = 0; column < width; ++column) {
      cells[column] = pq().is_null(&reply, row, column) != 0 ? TextRows::Cell()
                                                             : pq().value(&reply, row, column);
    }
    TR_TRY(rows.add_row(cells));
  }
  return {};
}

}  // namespace

Result<PostgresAddress> PostgresAddress::of(const Settings& settings) {
  if (!pq().library.is_whole()) {
    return unsupported("PostgreSQL needs the library ", pq().library.name(),
                       ", of version 17 or later, which cannot be loaded");
  }
  PostgresAddress address{{{"fallback_application_name", "tailrace"}, {"keepalives_idle", "60"}}};
  if (const auto dsn = settings.find("dsn"); dsn != settings.end()) {
    // libpq's own error would quote it.
    const std::unique_ptr<PQconninfoOption, decltype(pq().free_parsed)> parsed(
        pq().parse(dsn->second.c_str(), nullptr), pq().free_parsed);
    if (!parsed) return invalid_argument("dsn: it is neither a postgresql:// URI nor key=value");
    for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
      if (option->val == nullptr) continue;
      address.parameters[option->keyword] = option->val;
      // A password with a / or @ in it spills into the other parts of a URI.
      address.secrets.push_back(enclose(option->val, '"'));
      if (option->keyword == std::string_view("port"))
        address.secrets.push_back(concat("port ", option->val));
    }
  }
  for (const auto& [key, value] : settings) {
    if (key != "dsn") address.parameters[key] = value;
    if (key == "user" || key == "password") address.secrets.push_back(enclose(value, '"'));
  }
  const auto authorities = address.parameters.find("sslrootcert");
  if (authorities != address.parameters.end() && authorities->second == "system") {
    // With a weaker mode, libpq refuses the word.
    const auto mode = address.parameters.try_emplace("sslmode", "verify-full").first;
    const std::string file = system_certificates();
    if (mode->second == "verify-full" && !file.empty()) authorities->second = file;
  }
  address.parameters["client_encoding"] = "UTF8";
  return address;
}

Result<PostgresSession> PostgresSession::connect(const PostgresAddress& address,
                                                 const std::stop_token& stop) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : address.parameters) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  PostgresSession session;
  PGconn* connection = pq().connect_start(keywords.data(), values.data(), /*expand_dbname=*/0);
  session.connection_ = {connection, pq().finish};
  if (pq().status(connection) != CONNECTION_BAD) {
    // By default they go to standard error.
    pq().set_notices(connection, [](void*, const char*) {}, nullptr);
    TR_TRY(establish([&] { return pq().socket(connection); },
                     [&] { return pq().connect_poll(connection); }, stop, Clock::now() + patience));
  }
  if (pq().status(connection) == CONNECTION_OK) return session;
  return unavailable("PostgreSQL: ", fit_to_show(pq().error_message(connection), address.secrets));
}

Status PostgresSession::begin(const std::stop_token& stop) {
  return execute(
      "BEGIN READ ONLY; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; "
      "SET LOCAL extra_float_digits = 3; SET LOCAL standard_conforming_strings = on",
      stop);
}

Result<Rows> PostgresSession::select(const Statement& statement, const std::stop_token& stop) {
  constexpr int rows_per_reply = 4096;
  // Unlike PQsendQuery(), this refuses a second statement.
  if (pq().send_one(connection_.get(), statement.sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr,
                    /*resultFormat=*/0) == 0)
    return lost();
  pq().set_chunked(connection_.get(), rows_per_reply);
  Result<Rows> rows = read_rows(statement, stop);
  if (!rows.ok()) cancel();
  return rows;
}

bool PostgresSession::end() {
  const PGTransactionStatusType state = pq().transaction_status(connection_.get());
  return (state == PQTRANS_INTRANS || state == PQTRANS_INERROR) && execute("ROLLBACK", {}).ok();
}

Result<PostgresSession::Reply> PostgresSession::next_reply(const std::stop_token& stop,
                                                           Deadline deadline) {
  while (pq().is_busy(connection_.get()) != 0) {
    TR_TRY(wait_for(pq().socket(connection_.get()), POLLIN, stop, deadline));
    if (pq().consume(connection_.get()) == 0) return lost();
  }
  return Reply(pq().get_result(connection_.get()), pq().clear);
}

Status PostgresSession::execute(const char* sql, const std::stop_token& stop) {
  if (pq().send(connection_.get(), sql) == 0) return lost();
  for (const Deadline deadline = Clock::now() + patience;;) {
    TR_ASSIGN(const Reply reply, next_reply(stop, deadline));
    if (!reply) return {};
    if (pq().result_status(reply.get()) != PGRES_COMMAND_OK)
      return server_error(*reply).value_or(lost());
  }
}

Result<Rows> PostgresSession::read_rows(const Statement& statement, const std::stop_token& stop) {
  TextRows rows(statement);
  while (true) {
    TR_ASSIGN(const Reply reply, next_reply(stop, Deadline::max()));
    if (!reply) return rows.take();
    const ExecStatusType status = pq().result_status(reply.get());
    if (status == PGRES_FATAL_ERROR) {
      const Status error = server_error(*reply).value_or(lost());
      std::ignore = next_reply(stop, Clock::now() + patience);
      return error;
    }
    if (status != PGRES_TUPLES_CHUNK && status != PGRES_TUPLES_OK)
      return invalid_argument("PostgreSQL: the statement is no query");
    TR_TRY(add_rows(*reply, rows));
  }
}

void PostgresSession::cancel() {
  // The server ignores a request that overtakes its statement, so one may not be enough.
  const Deadline deadline = Clock::now() + 2s;
  while (pq().transaction_status(connection_.get()) == PQTRANS_ACTIVE && Clock::now() < deadline) {
    const std::unique_ptr<PGcancelConn, decltype(pq().cancel_finish)> request(
        pq().cancel_create(connection_.get()), pq().cancel_finish);
    if (pq().cancel_start(request.get()) == 0) break;
    std::ignore = establish([&] { return pq().cancel_socket(request.get()); },
                            [&] { return pq().cancel_poll(request.get()); }, {}, deadline);
    for (const Deadline retry = Clock::now() + 200ms; Clock::now() < retry;) {
      const Result<Reply> reply = next_reply({}, retry);
      if (!reply.ok() || !*reply) break;
    }
    // A request that is still on its way would hit the next statement.
    if (pq().transaction_status(connection_.get()) != PQTRANS_ACTIVE) connection_.reset();
  }
}

Status PostgresSession::lost() const {
  return unavailable("PostgreSQL: ", fit_to_show(pq().error_message(connection_.get())));
}

}  // namespace tailrace::metrics
