#include "engine/engine.h"
#include "metrics/service.h"
#include "store/handles.h"

namespace tailrace {

Status engine::Engine::open_project(const std::string& path) {
  const auto take_turn = [this](const std::stop_token& stop, const auto& work) {
    return run_sql(/*trusted=*/true, stop, work);
  };
  TR_ASSIGN(auto service, metrics::Service::open(resolver_, {path, take_turn}));
  const std::scoped_lock lock(mutex_);
  metrics_.swap(service);
  return {};
}

Result<std::shared_ptr<metrics::Service>> engine::Engine::metrics() const {
  TR_TRY(check_open());
  const std::scoped_lock lock(mutex_);
  if (metrics_) return metrics_;
  return not_found("there are no metrics views, since no project was given");
}

Result<MetricsAnswer> Database::metrics(const MetricsQuery& query,
                                        const std::stop_token& stop) const {
  TR_ASSIGN(const auto service, engine_->metrics());
  TR_ASSIGN(const metrics::Answer answer, service->query(query, stop));
  const metrics::Outcome& outcome = *answer.outcome;
  detail::TableData data{.fields = outcome.fields, .collected = outcome.collected};
  data.append(outcome.columns, outcome.row_count);
  return MetricsAnswer{static_cast<const MetricsReport&>(answer),
                       detail::Handles::wrap(std::move(data))};
}

Result<std::string> Database::metrics_sql(const MetricsQuery& query,
                                          const std::stop_token& stop) const {
  TR_ASSIGN(const auto service, engine_->metrics());
  return service->sql(query, stop);
}

Result<MetricsTimeRange> Database::metrics_time_range(const std::string& view,
                                                      const std::stop_token& stop) const {
  TR_ASSIGN(const auto service, engine_->metrics());
  return service->time_range(view, stop);
}

Result<std::vector<MetricsView>> Database::metrics_views(const std::stop_token& stop) const {
  TR_ASSIGN(const auto service, engine_->metrics());
  return service->views(stop);
}

}  // namespace tailrace
