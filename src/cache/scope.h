#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "cache/read.h"
#include "store/latest_at.h"
#include "store/range.h"
#include "store/state_at.h"

namespace tailrace::cache {

class Resolver;
struct Flight;
struct Moment;

/// Names one call of one function.
struct Key {
  std::string_view function;  ///< A literal. It also decides the answer's type.
  std::string arguments;      ///< See spell().

  auto operator<=>(const Key&) const = default;
};

/// Keeps a callback waiting, until it is destroyed. It must not outlive the resolver.
using Watch = std::shared_ptr<const void>;

/// Texts and numbers as one text, which differs from that of any others.
std::string spell(const auto&... parts) {
  std::string out;
  const auto add = [&](const std::string& part) { append(out, part.size(), ':', part); };
  (add(concat(parts)), ...);
  return out;
}

/// A function's way to the stores, to inputs and to other functions, which records what it reads.
/// All that it gives is as of the moment at which the outermost scope began. For one thread.
class Scope {
 public:
  /// `stop` cancels its waiting and its computing, and harms no other caller.
  explicit Scope(Resolver& resolver, std::stop_token stop = {});
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  /// The answer for `key`: the cached one, that of an equal call which is running, or else the
  /// Result<T> of `compute`. That gets a scope of its own, and must read only through it. What the
  /// answer read counts as read here too. T has a bytes() member, which counts all that it holds.
  template <typename T>
  Result<std::shared_ptr<const T>> resolve(const Key& key, const auto& compute) {
    TR_ASSIGN(auto value, resolve_any(key, [&](Scope& inner) -> Result<Answer> {
                TR_ASSIGN(T made, compute(inner));
                const size_t bytes = made.bytes();
                return Answer{std::make_shared<const T>(std::move(made)), bytes};
              }));
    return std::static_pointer_cast<const T>(std::move(value));
  }

  /// As resolve(), for a function of one latest-at answer: `compute` gets its scope and that
  /// store::Latest. All times that have the same answer share one entry. Null if no row shows.
  template <typename T>
  Result<std::shared_ptr<const T>> resolve_latest(Key key, StoreId store, store::LatestQuery query,
                                                  const auto& compute) {
    TR_ASSIGN(const bool shows, settle(key, store, query));
    if (!shows) return nullptr;
    return resolve<T>(key, [&](Scope& inner) -> Result<T> {
      TR_ASSIGN(const std::optional<store::Latest> latest, inner.latest_at(store, query));
      if (!latest) return not_found("the row is gone");
      return compute(inner, *latest);
    });
  }

  /// The answer is right for this caller, but is not to be kept or shared, and nor is any that uses
  /// it. For a function that read what no event tells of, such as the clock.
  void do_not_cache() { is_cacheable_ = false; }
  /// Whether events tell of every change to what it has given so far.
  bool is_cacheable() const { return is_cacheable_; }
  /// Calls `on_change` once: when something that this scope has read changes, or now if it has
  /// already. That call holds the resolver's lock, so it may only pass the news on.
  [[nodiscard]] Watch watch(std::function<void()> on_change) const;
  /// Fails once the caller has cancelled. For long loops.
  Status check_running() const;
  const std::stop_token& stop() const { return stop_; }

  /// As store::find_holder(), which also checks the timeline's name.
  Result<StoreId> find_store(std::string_view recording, std::string_view topic,
                             std::string_view timeline = log_time_timeline);
  /// The stores that there are, each with its recording's id and labels.
  std::vector<std::pair<StoreId, RecordingInfo>> recordings();
  /// Those that any store has.
  std::vector<std::string> topic_names();
  bool has_topic(StoreId store, std::string_view topic);
  /// Those of all the topic's channels.
  Result<Fields> fields(StoreId store, std::string_view topic);
  Result<std::optional<store::Latest>> latest_at(StoreId store, const store::LatestQuery& query);
  Result<std::vector<store::KeyState>> state_at(StoreId store, const store::StateQuery& query);
  Result<store::RangeExtras> range(StoreId store, const store::RangeQuery& query,
                                   const std::function<Status(const store::Slice&)>& visit);
  /// For a function that goes through chunks itself. It depends on what range() would, and may use
  /// no other rows of the topic. Valid as long as this scope.
  const store::Topic& topic(StoreId store, const store::RangeQuery& query);
  /// What Resolver::set_input() last gave it.
  std::optional<std::string> input(std::string_view name);

 private:
  friend class Resolver;

  struct Answer {
    std::shared_ptr<const void> value;
    size_t bytes = 0;
  };
  using Compute = std::function<Result<Answer>(Scope&)>;

  Scope(const Scope& outer, Flight& flight);

  Result<std::shared_ptr<const void>> resolve_any(const Key& key, const Compute& compute);
  /// Moves the query to the earliest time with the same answer, and adds it to the key. Returns
  /// whether any row shows.
  Result<bool> settle(Key& key, StoreId store, store::LatestQuery& query);
  Result<store::LatestRows> find_latest(StoreId store, const store::LatestQuery& query);
  const store::Snapshot& snapshot(StoreId store) const;
  void record(Read read);
  /// A failure may pass with no event, so an answer that makes up for one is not kept.
  template <typename T>
  Result<T> checked(Result<T> result) {
    is_cacheable_ &= result.ok();
    return result;
  }

  Resolver& resolver_;
  const std::stop_token stop_;
  std::shared_ptr<const Moment> moment_;
  Flight* const flight_ = nullptr;  ///< Null for the outermost scope, which computes nothing.
  std::vector<Read> reads_;
  bool is_cacheable_ = true;
};

}  // namespace tailrace::cache
