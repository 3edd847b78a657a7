// An input is what Beast makes of a request: its path, query, Host, Origin, Authorization, Cookie
// and body. For /api/watch, the WebSocket's messages take the body's place.

#include <mutex>

#include "server/guard.h"
#include "server/watches.h"
#include "support/type_samples.h"
#include "tailrace/recording.h"
#include "target.h"

namespace tailrace::fuzz {
namespace {
// NOLINTBEGIN(bugprone-throwing-static-initialization): the targets register themselves

/// Has a few live messages of each built-in type, on a topic of that name. It has no file, no
/// package path and no metrics view.
server::Site& site() {
  static engine::Engine engine({.memory_limit = size_t{256} << 20, .hub = Hub()});
  static server::Site filled = [] {
    Recording recording("rover", {.id = "run"});
    require(recording.add_sink(engine.sink()).ok(), "the engine takes messages");
    for (int64_t n = 0; n < 3; ++n) {
      std::ignore = recording.set_time("frame", n);
      test::for_each_sample([&](std::string_view name, const auto& message) {
        std::ignore = recording.log(concat('/', name), message, {.time_ns = 1000 * n});
      });
    }
    require(recording.close().ok(), "the samples are logged");
    return server::Site{engine};
  }();
  return filled;
}

/// Takes each answer at once.
class Page final : public server::Peer {
 public:
  void send(std::string /*head*/, std::string /*body*/, std::function<void()> on_sent) override {
    post(std::move(on_sent));
  }
  void post(std::function<void()> task) override {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }

  void run_tasks() {
    std::unique_lock lock(mutex_);
    const auto due = std::exchange(tasks_, {});
    lock.unlock();
    for (const auto& task : due) task();
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
};

server::Response watch(std::span<const Bytes> messages) {
  Page page;
  const auto conversation = server::keep_watches(site(), page);
  for (const Bytes message : messages) {
    if (!conversation->receive(to_text(message)).ok()) return {400};
    page.run_tasks();
    conversation->tick();
  }
  return {};
}

bool answer(Bytes input) {
  // SQL is DuckDB's to parse, a drop would change what later inputs meet, and `after` waits. The
  // statistics, here and for Prometheus below, come from /proc.
  for (const std::string_view barred : {"/api/sql", "/api/drop", "after=", "/api/stats"}) {
    if (to_text(input).find(barred) != std::string_view::npos) return false;
  }
  Parts parts(input);
  server::Request request{.path = parts.take(),
                          .query = parts.take(),
                          .host = parts.take(),
                          .origin = parts.take(),
                          .authorization = parts.take(),
                          .cookies = parts.take()};
  const std::span<const Bytes> messages = parts.rest();
  request.body = parts.take();

  static const live::Gate gate = *live::Gate::create(
      {.token = "secret", .allow_origins = {"https://example.org"}, .allow_hosts = {"rover"}});
  const auto follow_route = [&](const server::Request& admitted) -> server::Response {
    const server::Route* route = server::find_route(admitted.path);
    if (route == nullptr || route->path == "/metrics") return {404};
    if (route->answer == nullptr) return watch(messages);
    engine::Look look(site().engine);
    return route->respond(site(), admitted, look);
  };
  const server::Response response = server::guard(gate, follow_route)(request);
  require(response.status != 500, "no request makes the server fail: " + response.body);
  return response.status == 200;
}

const Target http("http", answer);

// NOLINTEND(bugprone-throwing-static-initialization)
}  // namespace
}  // namespace tailrace::fuzz
