#include <array>
#include <limits>

#include "engine/json_output.h"
#include "server/bundle.h"
#include "server/route.h"
#include "views/series.h"
#include "views/states.h"

// The routes for one field over time. docs/views.md describes them.
namespace tailrace::server {
namespace {

/// In place of a band's count of states.
constexpr uint8_t crowded = 255;

struct Question {
  std::string recording;
  views::SeriesQuery query;

  Time offset_of(Time time) const { return saturating_subtract(time, query.times.min); }

  void write_collected(JsonWriter& json, TimeRange collected) const {
    if (collected.empty()) return;
    const CollectedSpan span{recording, query.topic, query.timeline, collected};
    engine::write_collected(json, {&span, 1}, engine::TimesAs::strings);
  }
};

Result<Question> read_question(const Call& call) {
  const RequestBody& body = call.body;
  Question question;
  views::SeriesQuery& query = question.query;
  TR_ASSIGN(question.recording, body.text("recording", ""));
  TR_ASSIGN(query.topic, body.text("topic"));
  TR_ASSIGN(query.path, body.path("path"));
  TR_ASSIGN(query.timeline, body.text("timeline", log_time_timeline));
  TR_ASSIGN(query.times.min, body.integer("start"));
  TR_ASSIGN(query.times.max, body.integer("end"));
  TR_ASSIGN(query.buckets, body.integer("buckets"));
  query.room = call.look.room();
  return question;
}

Result<std::string> series(const Call& call) {
  TR_ASSIGN(const Question question, read_question(call));
  cache::Scope& scope = call.look.scope();
  TR_ASSIGN(const cache::StoreId store, scope.find_store(question.recording, question.query.topic));
  TR_ASSIGN(const views::Series series, views::series(scope, store, question.query));

  std::string out;
  JsonWriter json(out);
  json.begin_object().key("times").begin_array();
  for (const views::Point& point : series.points) json.value(question.offset_of(point.time));
  json.end_array().key("values").begin_array();
  for (const auto& [time, value] : series.points) json.value(value);
  question.write_collected(json.end_array(), series.collected);
  json.end_object();
  return out;
}

/// Unlike series(), it refuses a timeline that the recording lacks.
template <typename Answer>
Result<Answer> ask(const Call& call, const Question& question,
                   Result<Answer> (*view)(cache::Scope&, cache::StoreId,
                                          const views::SeriesQuery&)) {
  const views::SeriesQuery& query = question.query;
  cache::Scope& scope = call.look.scope();
  TR_ASSIGN(const auto store, scope.find_store(question.recording, query.topic, query.timeline));
  return view(scope, store, query);
}

Result<std::string> line(const Call& call) {
  TR_ASSIGN(const Question question, read_question(call));
  TR_ASSIGN(const views::Series series, ask(call, question, views::line));
  std::vector<double> times;
  std::vector<double> values;
  for (const auto& [time, value] : series.points) {
    times.push_back(static_cast<double>(question.offset_of(time)));
    values.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  Bundle bundle;
  question.write_collected(bundle.head().member("static", series.is_static), series.collected);
  bundle.add("times", times);
  bundle.add("values", values);
  return bundle.finish();
}

Result<std::string> bands(const Call& call) {
  TR_ASSIGN(const Question question, read_question(call));
  TR_ASSIGN(const views::States answer, ask(call, question, views::states));
  std::vector<double> times;
  std::vector<uint8_t> counts;
  std::vector<uint32_t> states;
  for (const views::Band& band : answer.bands) {
    times.push_back(static_cast<double>(question.offset_of(band.start)));
    counts.push_back(band.is_crowded ? crowded : static_cast<uint8_t>(band.states.size()));
    states.insert(states.end(), band.states.begin(), band.states.end());
  }
  Bundle bundle;
  JsonWriter& json = bundle.head();
  question.write_collected(json.member("static", answer.is_static), answer.collected);
  json.key("labels").array(answer.labels);
  bundle.add("times", times);
  bundle.add("counts", counts);
  bundle.add("states", states);
  return bundle.finish();
}

}  // namespace

std::span<const Route> plot_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"POST", "/api/series", series},
      {"POST", "/api/plot/line", line, binary_type},
      {"POST", "/api/plot/bands", bands, binary_type},
  });
  return routes;
}

}  // namespace tailrace::server
