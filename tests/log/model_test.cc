// Logs at random beside a model that keeps all history, and works out from it what each sink and
// each rotated file must hold.

#include "log/harness.h"

namespace tailrace::test {
namespace {

struct Kind {
  std::string topic;
  ChannelOptions options;
};

std::vector<Kind> kinds() {
  return {{"/plain", {}},
          {"/world/static", {.is_static = true}},
          {"/world/last", {.latch = 1}},
          {"/world/three", {.latch = 3}},
          {"/video", {.video = true}}};
}

struct Logged {
  std::string topic;
  std::string data;  ///< Starts with its index in the history.
  ChannelOptions options;
  std::string key;
  bool is_keyframe = false;
  std::optional<size_t> cleared_at;
};

class Model {
 public:
  size_t size() const { return history_.size(); }
  void add(Logged message) { history_.push_back(std::move(message)); }

  void clear_world(bool is_static) {
    for (Logged& message : history_) {
      const bool hides =
          message.topic.starts_with("/world/") && (is_static || !message.options.is_static);
      if (hides && !message.cleared_at) message.cleared_at = size();
    }
    add({"/tailrace/clears", concat(R"({"topic":"/world","recursive":true,"static":)",
                                    is_static ? "true}" : "false}")});
  }

  /// The retained messages as of `begin`, and then all up to `end`.
  Texts expected(size_t begin, size_t end) const {
    Texts data;
    for (size_t i = 0; i < end; ++i) {
      if (i >= begin || is_retained(i, begin)) data.push_back(history_[i].data);
    }
    return data;
  }

 private:
  bool is_retained(size_t index, size_t now) const {
    const Logged& message = history_[index];
    if (message.cleared_at && *message.cleared_at < now) return false;
    const auto count = [&](size_t from, size_t to, const auto& is_counted) {
      return std::count_if(
          history_.begin() + from, history_.begin() + to,
          [&](const Logged& other) { return other.topic == message.topic && is_counted(other); });
    };
    if (message.options.video) {
      const auto is_keyframe = [](const Logged& other) { return other.is_keyframe; };
      return count(0, index + 1, is_keyframe) > 0 && count(index + 1, now, is_keyframe) == 0;
    }
    const auto newer =
        count(index + 1, now, [&](const Logged& other) { return other.key == message.key; });
    return std::cmp_less(newer, message.options.is_static ? 1 : message.options.latch);
  }

  std::vector<Logged> history_;
};

class ModelTest : public SdkTest, public testing::WithParamInterface<int> {
 protected:
  struct Visit {
    std::shared_ptr<MemorySink> sink = std::make_shared<MemorySink>();
    SinkId id{};
    size_t begin = 0;
  };

  void log_one() {
    const Kind kind = kinds()[random.below(std::ssize(kinds()))];
    const Logged message{
        kind.topic,
        concat(model.size(), std::string(random.below(random.one_in(30) ? 3000 : 40), '.')),
        kind.options, concat(random.below(2)), random.one_in(6)};
    const auto log = [&] {
      EXPECT_TRUE(ok(recording.channel(kind.topic, kind.options)
                         ->log(message.data, {.time_ns = static_cast<Time>(model.size() / 3),
                                              .key = message.key,
                                              .is_keyframe = message.is_keyframe})));
    };
    if (random.one_in(10)) {
      std::jthread(log).join();
    } else {
      log();
    }
    model.add(message);
  }

  void clear() {
    const bool is_static = random.one_in(2);
    recording.clear("/world", {true, is_static, static_cast<Time>(model.size() / 3)});
    model.clear_world(is_static);
  }

  void toggle(std::optional<Visit>& visit) {
    if (!visit) {
      visit.emplace(Visit{.begin = model.size()});
      visit->id = *recording.add_sink(visit->sink);
      return;
    }
    EXPECT_TRUE(ok(recording.remove_sink(visit->id)));
    EXPECT_EQ(data_of(visit->sink->messages), model.expected(visit->begin, model.size()));
    visit.reset();
  }

  Random random{static_cast<uint64_t>(GetParam())};
  Model model;
  Recording recording{"test", {.ring_bytes = 4096, .flush_interval = 1ms}};
};

TEST_P(ModelTest, EachSinkAndFileHoldsWhatWasRetainedAndThenItsOwn) {
  ASSERT_TRUE(ok(recording.save(folder, {.compression = Compression::none,
                                         .chunk_bytes = 1000,
                                         .sync = SyncPolicy::never,
                                         .rotate_size = 20'000})));
  std::array<std::optional<Visit>, 3> visits;
  for (int step = 0; step < 600; ++step) {
    if (random.one_in(15)) toggle(visits.at(random.below(visits.size())));
    if (random.one_in(60)) clear();
    log_one();
  }
  ASSERT_TRUE(ok(recording.close()));

  EXPECT_GT(files_in(folder).size(), 3);
  size_t begin = 0;
  for (const std::string& file : files_in(folder)) {
    const Messages rows = read_file(file).messages;
    const size_t end = begin + originals_in(rows).size();
    ASSERT_LE(end, model.size());
    EXPECT_EQ(data_of(rows), model.expected(begin, end)) << file;
    begin = end;
  }
  EXPECT_EQ(begin, model.size());
}

INSTANTIATE_TEST_SUITE_P(Seeds, ModelTest, testing::Range(0, 8));

}  // namespace
}  // namespace tailrace::test
