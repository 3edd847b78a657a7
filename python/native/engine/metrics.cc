#include "native/engine/classes.h"

namespace tailrace::python {
namespace {

using Self = Owned<Database>;

/// Runs `call` with a stop token that Ctrl-C fires.
template <typename T>
T stoppably(const auto& call) {
  Result<T> result = T();
  run_stoppably([&](const std::stop_token& stop) { result = call(stop); });
  return answer_of(std::move(result));
}

MetricsQuery to_query(nb::handle json) {
  return value_of(MetricsQuery::from_json(to_text(json, "query")));
}

nb::object label(const std::string& text) { return text.empty() ? nb::none() : plain(text); }

nb::list plain_fields(const std::vector<MetricsField>& fields) {
  nb::list list;
  for (const MetricsField& field : fields) {
    list.append(nb::make_tuple(plain(field.name), label(field.display_name),
                               label(field.description), label(field.format_preset),
                               label(field.format_d3)));
  }
  return list;
}

nb::object metrics(const Self& self, nb::handle json) {
  const Database& database = self.get();
  const MetricsQuery query = to_query(json);
  const auto answer =
      stoppably<MetricsAnswer>([&](const auto& stop) { return database.metrics(query, stop); });
  const nb::object age = answer.key_age
                             ? nb::cast(std::chrono::duration<double>(*answer.key_age).count())
                             : nb::none();
  return nb::make_tuple(plain(answer.table), plain(answer.start), plain(answer.end), answer.is_hit,
                        age, plain(answer.warnings));
}

nb::object metrics_sql(const Self& self, nb::handle json) {
  const Database& database = self.get();
  const MetricsQuery query = to_query(json);
  return plain(
      stoppably<std::string>([&](const auto& stop) { return database.metrics_sql(query, stop); }));
}

nb::object metrics_time_range(const Self& self, nb::handle name) {
  const Database& database = self.get();
  const std::string view(to_text(name, "view"));
  const auto range = stoppably<MetricsTimeRange>(
      [&](const auto& stop) { return database.metrics_time_range(view, stop); });
  return nb::make_tuple(plain(range.min), plain(range.max), plain(range.watermark));
}

nb::list metrics_views(const Self& self) {
  const Database& database = self.get();
  nb::list list;
  for (const MetricsView& view : stoppably<std::vector<MetricsView>>(
           [&](const auto& stop) { return database.metrics_views(stop); })) {
    list.append(nb::make_tuple(
        plain(view.name), label(view.display_name), label(view.description), label(view.connector),
        label(view.timeseries), label(view.smallest_time_grain), plain_fields(view.dimensions),
        plain_fields(view.measures), plain(view.warnings), label(view.error)));
  }
  return list;
}

}  // namespace

void define_metrics(nb::class_<Owned<Database>>& type) {
  type.def("metrics", metrics)
      .def("metrics_sql", metrics_sql)
      .def("metrics_time_range", metrics_time_range)
      .def("metrics_views", metrics_views);
}

}  // namespace tailrace::python
