#include "questions.h"

#include <stdexcept>

namespace tailrace::test {
namespace {

using Kind = Question::Kind;

const std::string& the_field() {
  static const std::string name = "b";
  return name;
}

store::LatestQuery latest_query(const Question& question) {
  return {question.place.topic,
          question.place.timeline,
          question.times.max,
          {&the_field(), question.kind == Kind::one_field ? 1U : 0U}};
}

Values values_of(const auto& row) {
  Values values;
  for (const char* field : {"a", "b", "c"}) {
    if (const auto value = row[field].integer()) values[field] = *value;
  }
  return values;
}

Result<Reply> read(const Question& question, const auto& latest_at, const auto& state_at,
                   const auto& range) {
  const auto& [topic, timeline] = question.place;
  if (question.kind == Kind::state) {
    TR_ASSIGN(const auto keys, state_at(store::StateQuery{topic, timeline, question.times.max}));
    Twin::State state;
    for (const store::KeyState& key : keys) state[key.key] = {key.time, values_of(key.value)};
    return Reply{state};
  }
  if (question.kind != Kind::range) {
    TR_ASSIGN(const auto latest, latest_at(latest_query(question)));
    return Reply{latest ? values_of(*latest) : Values()};
  }
  Samples samples;
  const auto visit = [&](const store::Slice& slice) {
    for (auto [place, end] = slice.places; place < end; ++place) {
      const auto value = columns::Cell(*slice.column, slice.order.row(place)).integer();
      if (value) samples.emplace(slice.order.times()[place], *value);
    }
    return Status();
  };
  TR_ASSIGN(const auto extras,
            range(store::RangeQuery{topic, the_field(), timeline, question.times}, visit));
  return Reply{samples, extras.collected.has_value()};
}

Reply failed(const Status& status) {
  if (status.code() != StatusCode::collected) throw std::runtime_error(status.message());
  return {.met_gap = true};
}

}  // namespace

std::string Question::spell() const {
  return concat(static_cast<int>(kind), ' ', place.topic, ' ', place.timeline, ' ', times.min, ' ',
                times.max);
}

Reply ask(const store::Snapshot& snapshot, const Question& question) {
  const Result<Reply> reply = read(
      question, [&](const auto& query) { return store::latest_at(snapshot, query); },
      [&](const auto& query) -> Result<std::vector<store::KeyState>> {
        TR_ASSIGN(store::State state, store::state_at(snapshot, query));
        return std::move(state.keys);
      },
      [&](const auto& query, const auto& visit) { return store::range(snapshot, query, visit); });
  return reply.ok() ? *reply : failed(reply.status());
}

Reply ask(cache::Scope& scope, cache::StoreId store, const Question& question) {
  const auto compute = [&](cache::Scope& inner) -> Result<Reply> {
    if (question.kind == Kind::shared_latest) {
      const auto decode = [](cache::Scope&, const store::Latest& latest) -> Result<Reply> {
        return Reply{values_of(latest)};
      };
      TR_ASSIGN(const auto shared,
                inner.resolve_latest<Reply>({"shared"}, store, latest_query(question), decode));
      return shared ? *shared : Reply();
    }
    return read(
        question, [&](const auto& query) { return inner.latest_at(store, query); },
        [&](const auto& query) { return inner.state_at(store, query); },
        [&](const auto& query, const auto& visit) { return inner.range(store, query, visit); });
  };
  const auto reply = scope.resolve<Reply>({"question", question.spell()}, compute);
  return reply.ok() ? **reply : failed(reply.status());
}

Reply ask(const Twin& twin, const Question& question) {
  const auto& [kind, place, times] = question;
  if (kind == Kind::state) return {twin.state(place, times.max)};
  if (kind == Kind::range) {
    return {twin.between(place, the_field(), times),
            twin.static_writer(place.topic, the_field()) == nullptr && twin.lost_any(place, times)};
  }
  Values values = twin.latest(place, times.max);
  if (kind == Kind::one_field)
    std::erase_if(values, [](const auto& value) { return value.first != the_field(); });
  return {values};
}

}  // namespace tailrace::test
