#include "server/watches.h"

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <set>

#include "base/bytes.h"
#include "base/text.h"
#include "server/workers.h"

namespace tailrace::server {
namespace {

constexpr size_t max_watches = 1024;
/// Of all the requests that a connection keeps, which the memory limit does not count.
constexpr size_t max_request_bytes = size_t{4} << 20;
/// Answers that are being computed or sent. It bounds the memory that a stalled peer costs.
constexpr size_t max_in_progress = 12;
/// Queries take turns in the engine, and must not fill every place while they wait.
constexpr ptrdiff_t max_queries_in_progress = 2;
constexpr uint32_t most_ticks_between_retries = 64;

/// Takes the text up to the first space from `text`.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

/// A standing request.
struct Watch {
  uint32_t id = 0;
  const Route* route = nullptr;
  std::stop_source ended;
  Request request;
  std::optional<size_t> request_bytes;  ///< Nothing if there was no room to keep the request.

  bool is_stale = true;
  bool is_wanted = true;  ///< The peer has taken the last answer.
  bool is_busy = false;   ///< It waits for its turn, or is in progress.
  std::optional<size_t> sent_hash;
  uint32_t ticks_until_retry = 0;  ///< 0 for never.
  uint32_t retry_ticks = 0;        ///< What that last started from.

  // While it is in progress, these are its worker's.
  Response answer;
  size_t hash = 0;
  bool may_pass = false;  ///< The answer has an error that no event need end.
  cache::Watch change;
};
using WatchPtr = std::shared_ptr<Watch>;

bool is_pushed(const WatchPtr& watch, Route::Push how) {
  return watch->route != nullptr && watch->route->push == how;
}

bool is_query(const WatchPtr& watch) { return is_pushed(watch, Route::Push::in_turn); }

class Watches final : public Conversation {
 public:
  Watches(Site& site, Peer& peer) : site_(site), peer_(peer) {}

  ~Watches() override {
    for (const auto& [id, watch] : watches_) watch->ended.request_stop();
    workers_.stop();
    // Tasks that the peer never runs keep these alive, but nothing may call back any more.
    for (const auto& [id, watch] : watches_) watch->change.reset();
    for (const WatchPtr& watch : in_progress_) {
      watch->change.reset();
      watch->answer = {};
    }
  }

  Status receive(std::string_view message) override {
    const std::string_view verb = take_word(message);
    const auto id = parse_integer<uint32_t>(take_word(message));
    if (!id || (verb != "watch" && verb != "next" && verb != "end"))
      return invalid_argument("a message is watch, next or end, and then a number");
    if (verb == "watch") return begin(*id, message);
    const auto found = watches_.find(*id);
    if (found == watches_.end()) return {};
    if (verb == "next") {
      found->second->is_wanted = true;
      consider(found->second);
    } else {
      found->second->ended.request_stop();
      request_bytes_ -= found->second->request_bytes.value_or(0);
      waiting_.remove(found->second);
      watches_.erase(found);
    }
    return {};
  }

  void tick() override {
    for (const auto& [id, watch] : watches_) {
      const bool is_due = watch->ticks_until_retry == 1;
      if (watch->ticks_until_retry > 0) --watch->ticks_until_retry;
      if (is_due || is_pushed(watch, Route::Push::each_second)) mark(id);
    }
  }

 private:
  Status begin(uint32_t id, std::string_view request) {
    if (watches_.contains(id)) return invalid_argument("watch ", id, " has not ended");
    if (watches_.size() == max_watches)
      return invalid_argument("a connection may have at most ", max_watches, " watches");
    const WatchPtr watch = watches_[id] = std::make_shared<Watch>(id);
    // Otherwise it fails alone: a page would send the same again on a new connection.
    if (request.size() <= max_request_bytes - request_bytes_) {
      request_bytes_ += watch->request_bytes.emplace(request.size());
      watch->request.path = take_word(request);
      watch->request.body = request;
      watch->request.stop = watch->ended.get_token();
      watch->route = find_route(watch->request.path);
    }
    consider(watch);
    return {};
  }

  void mark(uint32_t id) {
    const auto found = watches_.find(id);
    if (found == watches_.end()) return;
    found->second->is_stale = true;
    consider(found->second);
  }

  void consider(const WatchPtr& watch) {
    if (watch->is_stale && watch->is_wanted && !watch->is_busy && !watch->ended.stop_requested()) {
      watch->is_busy = true;
      waiting_.push_back(watch);
    }
    for (auto next = waiting_.begin();
         next != waiting_.end() && in_progress_.size() < max_in_progress;) {
      if (is_query(*next) &&
          std::ranges::count_if(in_progress_, is_query) >= max_queries_in_progress) {
        ++next;
      } else {
        start(*next);
        next = waiting_.erase(next);
      }
    }
  }

  void start(const WatchPtr& watch) {
    in_progress_.insert(watch);
    watch->is_stale = false;
    workers_.post([this, watch] {
      compute(watch);
      peer_.post([this, watch] { deliver(watch); });
    });
  }

  /// Runs on a worker.
  void compute(const WatchPtr& watch) {
    const Route* route = watch->route;
    if (!watch->request_bytes) {
      watch->answer =
          error_response(413, concat("the requests that a connection watches may take at most ",
                                     max_request_bytes >> 20, " MiB in all"));
    } else if (route == nullptr) {
      watch->answer = error_response(404, "nothing is at " + watch->request.path);
    } else if (route->push == Route::Push::never) {
      watch->answer = error_response(405, concat(route->path, " cannot be watched"));
    } else {
      engine::Look look(site_.engine, watch->request.stop);
      watch->answer = route->respond(site_, watch->request, look);
      watch->hash = std::hash<std::string>()(watch->answer.body);
      const unsigned status = watch->answer.status;
      watch->may_pass = look.met_failure() || status == 422 || status == 500 || status == 503;
      if (route->push == Route::Push::each_second) return;
      watch->change = look.watch([this, id = watch->id] { peer_.post([this, id] { mark(id); }); });
    }
  }

  void deliver(const WatchPtr& watch) {
    const auto finish = [this, watch] {
      in_progress_.erase(watch);
      watch->is_busy = false;
      consider(watch);
    };
    Response answer = std::exchange(watch->answer, {});
    watch->ticks_until_retry = watch->retry_ticks =
        watch->may_pass ? std::clamp(2 * watch->retry_ticks, 1U, most_ticks_between_retries) : 0;
    if (watch->ended.stop_requested() || watch->sent_hash == watch->hash) {
      finish();
      return;
    }
    watch->sent_hash = watch->hash;
    watch->is_wanted = false;
    const std::array<uint32_t, 2> head = {watch->id, answer.status};
    peer_.send(std::string(to_text(std::as_bytes(std::span(head)))), std::move(answer.body),
               finish);
  }

  Site& site_;
  Peer& peer_;
  std::map<uint32_t, WatchPtr> watches_;
  size_t request_bytes_ = 0;
  std::list<WatchPtr> waiting_;
  std::set<WatchPtr> in_progress_;
  Workers workers_{max_in_progress};
};

}  // namespace

std::unique_ptr<Conversation> keep_watches(Site& site, Peer& peer) {
  return std::make_unique<Watches>(site, peer);
}

std::span<const Route> watch_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"GET", "/api/watch", nullptr, binary_type, Route::Push::never},
  });
  return routes;
}

}  // namespace tailrace::server
