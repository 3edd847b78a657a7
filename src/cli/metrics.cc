#include <filesystem>

#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/result_writers.h"
#include "cli/terminal.h"
#include "engine/memory_limit.h"
#include "engine/replace_file.h"
#include "metrics/filter.h"
#include "metrics/service.h"
#include "sql/parquet.h"

namespace tailrace::cli {
namespace {

using Op = MetricsFilter::Op;

/// People quote a text as they would in SQL.
std::string unquoted(std::string text) {
  const bool is_quoted = text.size() >= 2 && text.front() == text.back() &&
                         (text.front() == '\'' || text.front() == '"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

Result<MetricsFilter> parse_condition(std::string_view text) {
  if (text.starts_with('{') || text.starts_with('[')) return metrics::parse_filter(text);
  constexpr auto signs = std::to_array<std::pair<std::string_view, Op>>({{"==", Op::in},
                                                                         {"!=", Op::neq},
                                                                         {"<>", Op::neq},
                                                                         {"<=", Op::lte},
                                                                         {">=", Op::gte},
                                                                         {"!~", Op::nilike},
                                                                         {"=", Op::in},
                                                                         {"<", Op::lt},
                                                                         {">", Op::gt},
                                                                         {"~", Op::ilike}});
  const size_t at = std::min(text.find_first_of("=!<>~"), text.size());
  for (const auto& [sign, op] : signs) {
    if (at == 0 || !text.substr(at).starts_with(sign)) continue;
    return MetricsFilter{std::string(trim(text.substr(0, at))),
                         op,
                         {unquoted(std::string(trim(text.substr(at + sign.size()))))}};
  }
  return invalid_argument('\'', text, "' is not a condition such as robot=r7 or volts<22");
}

/// All must hold, except that a field may equal any of the values that it is given.
Result<MetricsFilter> parse_conditions(const char* flag, const std::vector<std::string>& texts) {
  MetricsFilter all;
  for (const std::string& text : texts) {
    const Result<MetricsFilter> next = parse_condition(text);
    if (!next.ok()) return within(flag, next.status());
    const auto same = std::ranges::find_if(all.filters, [&](const MetricsFilter& each) {
      return each.op == Op::in && next->op == Op::in && each.field == next->field;
    });
    if (same == all.filters.end()) {
      all.filters.push_back(*next);
    } else {
      same->values.push_back(next->values.at(0));
    }
  }
  return all;
}

Result<MetricsRange> parse_comparison(const std::string& text) {
  if (text == "previous") return MetricsRange();
  const size_t slash = text.find('/');
  if (slash == std::string::npos) return MetricsRange{.offset = text};
  MetricsRange range;
  TR_ASSIGN(range.start, parse_time(text.substr(0, slash)));
  TR_ASSIGN(range.end, parse_time(text.substr(slash + 1)));
  return range;
}

Result<MetricsQuery> query_of(const MetricsArguments& arguments) {
  TR_TRY(check(arguments.result));
  const auto is_yaml = [](const std::string& path) {
    return path.ends_with(".yaml") || path.ends_with(".yml");
  };
  if (std::error_code unknown;
      std::filesystem::is_directory(arguments.view, unknown) ||
      (!is_yaml(arguments.view) && std::ranges::any_of(arguments.sources.paths, is_yaml))) {
    return invalid_argument("give the view's YAML file first, and then the sources");
  }
  MetricsQuery query = arguments.query;
  query.view = std::filesystem::path(arguments.view).stem();
  query.use_cache = false;  // There will be no second question.
  TR_ASSIGN(query.where, parse_conditions("--where", arguments.where));
  TR_ASSIGN(query.having, parse_conditions("--having", arguments.having));
  if (!arguments.compare.empty()) {
    TR_ASSIGN(query.compare, parse_comparison(arguments.compare));
  }
  for (const std::string& text : arguments.sort) {
    const bool desc = text.ends_with(":desc");
    query.sort.push_back(
        {desc || text.ends_with(":asc") ? text.substr(0, text.rfind(':')) : text, desc});
  }
  return query;
}

Status set_times(metrics::Service& views, const MetricsArguments& arguments, MetricsQuery& query,
                 const std::stop_token& stop) {
  const auto& [start, end] = std::tie(arguments.start, arguments.end);
  TimeRange span;
  if ((start && start->is_offset) || (end && end->is_offset)) {
    TR_ASSIGN(const MetricsTimeRange range, views.time_range(query.view, stop));
    if (range.min) span.include(*range.min);
  }
  if (start) query.time_range.start = start->within(span);
  if (end) query.time_range.end = end->within(span);
  return {};
}

Result<metrics::Columns> answer(metrics::Service& views, const MetricsArguments& arguments,
                                const MetricsQuery& query, const std::stop_token& stop) {
  if (!arguments.prints_time_range) {
    TR_ASSIGN(const metrics::Answer answer, views.query(query, stop));
    for (const std::string& warning : answer.warnings) print_note(warning);
    return static_cast<const metrics::Columns&>(*answer.outcome);
  }
  TR_ASSIGN(const MetricsTimeRange range, views.time_range(query.view, stop));
  metrics::Rows rows{.rows = {{}}};
  for (const auto& [name, time] :
       {std::pair{"min", range.min}, {"max", range.max}, {"watermark", range.watermark}}) {
    rows.headings.push_back({name, metrics::Type::timestamp});
    rows.rows[0].push_back(time ? metrics::Datum(*time) : metrics::Datum());
  }
  return metrics::to_columns(rows);
}

Status ask(engine::Engine& engine, const MetricsArguments& arguments, MetricsQuery query) {
  if (!arguments.result.output.empty()) {
    TR_TRY(engine::check_not_a_source(arguments.result.output, {&arguments.view, 1}));
    TR_TRY(engine::check_not_in_sources(arguments.result.output, arguments.sources.paths));
  }
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.open_project(arguments.view));
  if (!arguments.sources.paths.empty()) TR_TRY(engine.load());
  // A server's query is to be cancelled, not abandoned.
  const std::stop_token stop = stop_on_interrupt();
  TR_ASSIGN(const auto views, engine.metrics());
  TR_TRY(set_times(*views, arguments, query, stop));
  if (arguments.prints_sql) {
    TR_ASSIGN(const std::string sql, views->sql(query, stop));
    return print(sql + '\n');
  }
  TR_ASSIGN(const metrics::Columns result, answer(*views, arguments, query, stop));
  const auto as_text = [&](sql::ResultSink& sink) {
    TR_TRY(sink.begin(result.fields));
    TR_TRY(sink.write(result.columns, result.row_count));
    return sink.end();
  };
  return write_result(arguments.result, as_text, [&](const std::string& path) {
    return sql::ParquetWriter().write(result.fields, {&result.columns, 1}, path);
  });
}

}  // namespace

int run(const MetricsArguments& arguments) {
  const Result<MetricsQuery> query = query_of(arguments);
  if (!query.ok()) {
    print_note(query.status().message());
    return exit_wrong_call;
  }
  engine::EngineOptions options = engine_options(arguments.sources);
  if (!options.memory_limit) options.memory_limit = engine::allowed_memory() / 10 * 9;
  engine::Engine engine(std::move(options));
  return conclude(engine, ask(engine, arguments, *query));
}

}  // namespace tailrace::cli
