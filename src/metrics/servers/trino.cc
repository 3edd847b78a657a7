#include "base/errors.h"
#include "metrics/servers/drivers.h"
#include "metrics/servers/trino_protocol.h"

namespace tailrace::metrics {
namespace {

class TrinoDialect final : public Dialect {
 public:
  std::string time_literal(Time time, Type column) const override {
    return concat("TIMESTAMP '", spell_timestamp(time),
                  column == Type::zoned_timestamp ? " UTC'" : "'");
  }

  // Trino counts no finer than milliseconds, except in the double of to_unixtime(). That is exact
  // to the nanosecond within the epoch's first day, so the days are counted apart.
  std::string epoch_nanos(std::string_view sql, Type type) const override {
    const std::string time =
        type == Type::zoned_timestamp ? concat("at_timezone(", sql, ", 'UTC')") : std::string(sql);
    const std::string days =
        concat("date_diff('day', DATE '1970-01-01', CAST(", time, " AS date))");
    if (type == Type::date) return concat("(", days, " * 86400000000000)");
    return concat("(", days, " * 86400000000000 + CAST(to_unixtime(date_add('day', -", days, ", ",
                  time, ")) * 1e9 AS bigint))");
  }

  std::string wall_clock(std::string_view sql, std::string_view zone) const override {
    return concat("CAST(from_unixtime(", sql, ", ", quote_text(zone), ") AS timestamp(3))");
  }
};

class TrinoConnector final : public Connector {
 public:
  explicit TrinoConnector(TrinoAddress address) : address_(std::move(address)) {}

  const Dialect& dialect() const override { return dialect_; }

  Result<Rows> run(const Statement& statement, const std::stop_token& stop) override {
    return run_on_trino(address_, statement, stop);
  }

 private:
  const TrinoAddress address_;
  const TrinoDialect dialect_;
};

Result<std::unique_ptr<Connector>> open(const Settings& settings) {
  TR_ASSIGN(TrinoAddress address, TrinoAddress::of(settings));
  return std::make_unique<TrinoConnector>(std::move(address));
}

}  // namespace

Driver trino_driver() {
  return {"trino",
          {{.name = "url", .is_required = true},
           {"catalog"},
           {"schema"},
           {"user"},
           {.name = "password", .is_secret = true},
           {.name = "token", .is_secret = true},
           {"ca_file"}},
          open};
}

}  // namespace tailrace::metrics
