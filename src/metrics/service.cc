#include "metrics/service.h"

#include <algorithm>

#include "metrics/project.h"
#include "metrics/spine.h"

namespace tailrace::metrics {
namespace {

/// A view as it is now, opened for one question.
struct Visit {
  Project::Version version;
  std::unique_ptr<Reading> reading;  ///< After the source that it uses.
};

Result<Visit> visit_view(Project& project, const std::string& view, bool use_cache,
                         const std::stop_token& stop) {
  Visit visit;
  TR_ASSIGN(visit.version, project.find(view, stop));
  if (!visit.version.last_good) return visit.version.error;
  TR_ASSIGN(visit.reading, visit.version.last_good->read(use_cache, stop));
  return visit;
}

Result<Plan> plan_for(Reading& reading, const MetricsQuery& query) {
  return Plan::make(reading.relation(), query, [&] { return reading.watermark(); });
}

/// Computes afresh, though a recording's buckets may come from the cache.
Result<Outcome> execute(const Plan& plan, Reading& reading, cache::Scope& scope,
                        Workspace& workspace, const std::stop_token& stop) {
  std::vector<CollectedSpan> collected;
  const auto aggregate = [&](const Aggregation& aggregation) -> Result<Rows> {
    TR_ASSIGN(Rows rows, reading.aggregate(scope, aggregation));
    place_grains(plan, rows);
    // An engine may fold the names' case.
    const size_t keys = aggregation.keys.size();
    for (size_t i = 0; i < rows.headings.size(); ++i)
      rows.headings[i].name = (i < keys ? aggregation.keys[i] : plan.measures.at(i - keys)).name;
    for (const CollectedSpan& span : reading.collected(scope, aggregation)) {
      if (std::ranges::count(collected, span) == 0) collected.push_back(span);
    }
    return rows;
  };
  TR_ASSIGN(Rows rows, aggregate(plan.aggregation));
  if (plan.is_finished_here()) {
    std::optional<Rows> previous;
    if (plan.comparison) {
      TR_ASSIGN(previous, aggregate(plan.compared()));
    }
    TR_ASSIGN(const Rows joined, compare_and_fill(plan, rows, previous));
    const Rows* given = &joined;
    TR_ASSIGN(rows, workspace.run(plan.ending.around(concat("FROM ", given_rows)),
                                  {.rows = {&given, 1}}, stop));
  }
  return Outcome{to_columns(rows), std::move(collected)};
}

MetricsView describe(const std::string& name, const Project::Version& version) {
  MetricsView out{.name = name, .error = version.error.message()};
  if (!version.last_good) return out;
  const View& view = version.last_good->view();
  out.display_name = view.display_name;
  out.description = view.description;
  out.connector = view.connector.empty() ? recordings_connector : view.connector.text;
  out.timeseries = view.timeseries.text;
  out.smallest_time_grain = view.smallest_time_grain.text;
  out.dimensions.assign(view.dimensions.begin(), view.dimensions.end());
  out.measures.assign(view.measures.begin(), view.measures.end());
  out.warnings = version.last_good->warnings();
  return out;
}

}  // namespace

struct Service::State {
  State(cache::Resolver& resolver, ServiceOptions options)
      : context{resolver, std::move(options.take_turn), options.bucket_sizes,
                std::move(options.now)},
        project(context, options.project, std::move(options.drivers)) {}

  Context context;
  Project project;
};

Service::Service(std::unique_ptr<State> state) : state_(std::move(state)) {}
Service::~Service() = default;

Result<std::shared_ptr<Service>> Service::open(cache::Resolver& resolver, ServiceOptions options) {
  if (std::error_code unknown; !std::filesystem::exists(options.project, unknown))
    return not_found("no view's file or project's folder is at ", printable(options.project));
  return std::shared_ptr<Service>(
      new Service(std::make_unique<State>(resolver, std::move(options))));
}

Result<Answer> Service::query(const MetricsQuery& query, const std::stop_token& stop) {
  TR_ASSIGN(const Visit visit, visit_view(state_->project, query.view, query.use_cache, stop));
  Reading& reading = *visit.reading;
  TR_ASSIGN(const Plan plan, plan_for(reading, query));
  Answer answer;
  answer.is_hit = true;
  const auto compute = [&](cache::Scope& scope) {
    answer.is_hit = false;
    return execute(plan, reading, scope, state_->context.workspace, stop);
  };
  TR_ASSIGN(answer.outcome, reading.remember<Outcome>(reading.scope(), "metrics answer",
                                                      plan.identity(reading.relation()), compute));
  answer.key_age = reading.key_age();
  if (const auto range = plan.aggregation.range; range && *range != TimeRange()) {
    if (range->min != min_time) answer.start = range->min;
    if (range->max != max_time) answer.end = range->max + 1;
  }
  answer.warnings = visit.version.last_good->warnings();
  if (!visit.version.error.ok()) {
    answer.warnings.push_back(
        concat(visit.version.error.message(), " (the view's last good version answered)"));
  }
  return answer;
}

Result<std::string> Service::sql(const MetricsQuery& query, const std::stop_token& stop) {
  TR_ASSIGN(const Visit visit, visit_view(state_->project, query.view, query.use_cache, stop));
  TR_ASSIGN(const Plan plan, plan_for(*visit.reading, query));
  const Relation& relation = visit.reading->relation();
  std::string sql = relation.sql(plan.aggregation);
  if (plan.comparison)
    append(sql, ";\n-- The range to compare with\n", relation.sql(plan.compared()));
  return sql;
}

Result<MetricsTimeRange> Service::time_range(const std::string& view, const std::stop_token& stop) {
  TR_ASSIGN(const Visit visit, visit_view(state_->project, view, /*use_cache=*/true, stop));
  Reading& reading = *visit.reading;
  const Relation& relation = reading.relation();
  if (relation.view().timeseries.empty()) return invalid_argument("the view has no timeseries");
  TR_ASSIGN(const auto extent, reading.times(relation.extent()));
  MetricsTimeRange range{extent.at(0), extent.at(1), extent.at(1)};
  if (!relation.view().watermark.empty()) {
    TR_ASSIGN(range.watermark, reading.watermark());
  }
  return range;
}

Result<std::vector<MetricsView>> Service::views(const std::stop_token& stop) {
  std::vector<MetricsView> all;
  for (const std::string& name : state_->project.refresh_names()) {
    const Result<Project::Version> version = state_->project.find(name, stop);
    if (version.status().code() == StatusCode::cancelled) return version.status();
    all.push_back(describe(name, version.ok() ? *version : Project::Version{{}, version.status()}));
  }
  return all;
}

}  // namespace tailrace::metrics
