#include "metrics/source.h"

namespace tailrace::metrics {

Input::Input(cache::Resolver& resolver)
    : resolver_(resolver), name_(concat("metrics ", store::next_serial())) {
  set("");
}

Reading::Reading(Context& context, std::stop_token stop)
    : context_(context), stop_(std::move(stop)), scope_(context.resolver, stop_) {}

void Reading::cache_under(std::vector<const Input*> inputs, std::string_view key,
                          Clock::duration key_age) {
  inputs_ = std::move(inputs);
  identity_ = cache::spell(inputs_.front()->name(), key);
  key_age_ = key_age;
}

Result<bool> Reading::check_volatile(cache::Scope& scope, const Aggregation& aggregation) {
  Aggregation timeless = aggregation;
  timeless.range.reset();
  const std::string sql = relation().sql(timeless);
  TR_ASSIGN(const auto traits, remember<Traits>(scope, "metrics syntax", sql, [&](cache::Scope&) {
              return context_.syntax.traits(sql, stop_);
            }));
  if (traits->is_volatile) scope.do_not_cache();
  return traits->is_volatile;
}

Result<std::vector<std::optional<Time>>> Reading::times(const Aggregation& aggregation) {
  TR_ASSIGN(const auto rows,
            remember<Rows>(scope_, "metrics times", relation().sql(aggregation),
                           [&](cache::Scope& inner) { return aggregate(inner, aggregation); }));
  return times_in(*rows);
}

Result<std::optional<Time>> Reading::watermark() {
  TR_ASSIGN(const auto marks, times(relation().watermark()));
  return marks.at(0);
}

std::vector<CollectedSpan> Reading::collected(cache::Scope& /*scope*/,
                                              const Aggregation& /*aggregation*/) {
  return {};
}

std::vector<std::optional<Time>> times_in(const Rows& rows) {
  std::vector<std::optional<Time>> times(rows.headings.size());
  for (size_t i = 0; i < times.size() && !rows.rows.empty(); ++i) {
    if (const auto* time = std::get_if<int64_t>(&rows.rows[0][i])) times[i] = *time;
  }
  return times;
}

}  // namespace tailrace::metrics
