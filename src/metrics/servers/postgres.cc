#include <condition_variable>
#include <mutex>

#include "base/errors.h"
#include "base/stop.h"
#include "metrics/servers/drivers.h"
#include "metrics/servers/postgres_session.h"

namespace tailrace::metrics {
namespace {

/// A server allows about a hundred connections in all, so a burst of queries takes turns.
constexpr size_t max_sessions = 8;

class PostgresDialect final : public Dialect {
 public:
  std::string time_literal(Time time, Type column) const override {
    const std::string text = spell_timestamp(round_up_to_micros(time));
    return column == Type::zoned_timestamp ? concat("TIMESTAMPTZ '", text, "+00'")
                                           : concat("TIMESTAMP '", text, "'");
  }

  std::string epoch_nanos(std::string_view sql, Type /*type*/) const override {
    return concat("CAST(extract(epoch FROM ", sql, ") * 1000000000 AS bigint)");
  }

  // Without the colon, a zone such as CET would be taken for the abbreviation, which has no summer.
  std::string wall_clock(std::string_view sql, std::string_view zone) const override {
    return concat("timezone(", quote_text(concat(":", zone)), ", to_timestamp(", sql, "))");
  }

  std::string in_byte_order(std::string_view sql) const override {
    return concat("(", sql, " COLLATE \"C\")");
  }
};

class PostgresConnector final : public Connector {
 public:
  explicit PostgresConnector(PostgresAddress address) : address_(std::move(address)) {}

  const Dialect& dialect() const override { return dialect_; }

  Result<Rows> run(const Statement& statement, const std::stop_token& stop) override {
    std::unique_lock lock(mutex_);
    if (!freed_.wait(lock, stop, [this] { return in_use_ < max_sessions; })) return interrupted();
    ++in_use_;
    std::optional<PostgresSession> idle;
    if (!idle_.empty()) {
      idle = std::move(idle_.back());
      idle_.pop_back();
    }
    lock.unlock();

    Result<PostgresSession> session = begin(std::move(idle), stop);
    Result<Rows> rows = session.ok() ? session->select(statement, stop) : session.status();
    const bool is_reusable = session.ok() && session->end();

    lock.lock();
    if (is_reusable) idle_.push_back(*std::move(session));
    --in_use_;
    freed_.notify_all();
    return rows;
  }

 private:
  /// The server may have closed an idle session, as it does when it restarts.
  Result<PostgresSession> begin(std::optional<PostgresSession> idle,
                                const std::stop_token& stop) const {
    if (idle && idle->begin(stop).ok()) return *std::move(idle);
    TR_ASSIGN(PostgresSession session, PostgresSession::connect(address_, stop));
    TR_TRY(session.begin(stop));
    return session;
  }

  const PostgresAddress address_;
  const PostgresDialect dialect_;
  std::mutex mutex_;
  std::condition_variable_any freed_;
  std::vector<PostgresSession> idle_;
  size_t in_use_ = 0;
};

Result<std::unique_ptr<Connector>> open(const Settings& settings) {
  TR_ASSIGN(PostgresAddress address, PostgresAddress::of(settings));
  return std::make_unique<PostgresConnector>(std::move(address));
}

}  // namespace

Driver postgres_driver() {
  return {"postgres",
          {{.name = "dsn", .is_secret = true},
           {"host"},
           {"port"},
           {"dbname"},
           {"user"},
           {.name = "password", .is_secret = true},
           {"sslmode"},
           {"sslrootcert"}},
          open};
}

}  // namespace tailrace::metrics
