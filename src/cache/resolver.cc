#include "cache/resolver.h"

#include <algorithm>

#include "store/handles.h"
#include "store/store.h"

namespace tailrace::cache {
namespace {

/// Roughly an entry's own object and list nodes, and each read's place among the readers.
constexpr size_t entry_overhead = 512;
constexpr size_t read_overhead = 96;

size_t bytes_of(const Entry& entry, size_t value_bytes) {
  size_t bytes = value_bytes + entry_overhead + 2 * entry.key.arguments.size();
  for (const Read& read : entry.reads) bytes += read.bytes() + read_overhead;
  return bytes;
}

/// The error for a call that `last` makes, if `first` cannot end before `last` has.
Status check_for_cycle(const Flight& first, const Flight* last) {
  std::vector<std::string> members;
  const auto describe = [](const Key& key) {
    return concat(key.function, '(', printable(key.arguments), ')');
  };
  for (const Flight* flight = &first; flight != nullptr && last != nullptr;
       flight = flight->awaited) {
    members.push_back(describe(flight->key));
    if (flight != last) continue;
    members.push_back(members.front());
    return invalid_argument("these cached functions call each other in a cycle: ",
                            join(members, " -> "));
  }
  return {};
}

}  // namespace

/// Computes a flight, and ends it however that turns out.
class Resolver::Pilot {
 public:
  /// Needs the lock. Others may join the flight, unless one for its key is there already.
  Pilot(Resolver& resolver, const Scope& scope, const Key& key)
      : resolver_(resolver), scope_(scope), flight_(std::make_shared<Flight>(key, scope.flight_)) {
    is_listed_ = resolver_.flights_.emplace(key, flight_).second;
    if (scope_.flight_) scope_.flight_->awaited = flight_.get();
    ++resolver_.statistics_[key.function].misses;
  }
  Pilot(const Pilot&) = delete;
  Pilot& operator=(const Pilot&) = delete;

  ~Pilot() {
    Graveyard graveyard;
    const std::scoped_lock lock(resolver_.mutex_);
    if (scope_.flight_) scope_.flight_->awaited = nullptr;
    if (is_listed_) resolver_.flights_.erase(flight_->key);
    flight_->is_done = true;
    resolver_.flight_ended_.notify_all();
    // One of those who waited for it then takes over.
    flight_->was_abandoned = !entry_ || entry_->value.status().code() == StatusCode::cancelled;
    if (flight_->was_abandoned) return;
    if (entry_->is_cacheable) resolver_.keep(entry_, graveyard);
    if (entry_->is_cacheable || !entry_->value.ok()) flight_->outcome = entry_;
  }

  EntryPtr fly(const Scope::Compute& compute) {
    Scope inner(scope_, *flight_);
    const Result<Scope::Answer> answer = compute(inner);
    entry_ = std::make_shared<Entry>(flight_->key, nullptr, std::move(inner.reads_),
                                     scope_.moment_->clock);
    simplify(entry_->reads);
    if (answer.ok()) {
      entry_->value = answer->value;
      entry_->bytes = bytes_of(*entry_, answer->bytes);
      entry_->is_cacheable = inner.is_cacheable_;
    } else {
      entry_->value = answer.status();
    }
    return entry_;
  }

 private:
  Resolver& resolver_;
  const Scope& scope_;
  const std::shared_ptr<Flight> flight_;
  bool is_listed_ = false;
  std::shared_ptr<Entry> entry_;  ///< Null if the function threw.
};

Resolver::Resolver(const Hub& hub, std::shared_ptr<store::Residency> residency)
    : residency_(std::move(residency)),
      subscription_(hub.subscribe("cache", [this](const EventBatch& batch) { on_events(batch); },
                                  {.replay = true, .delivery = Delivery::immediate})) {}

std::shared_ptr<const Moment> Resolver::open() {
  const std::scoped_lock lock(mutex_);
  history_.open(now_->clock);
  return now_;
}

void Resolver::close(const Moment& moment) {
  const std::scoped_lock lock(mutex_);
  history_.close(moment.clock);
}

Result<Resolver::EntryPtr> Resolver::resolve(const Scope& scope, const Key& key,
                                             const Scope::Compute& compute) {
  std::unique_lock lock(mutex_);
  for (bool may_join = true;;) {
    EntryPtr entry = find(key, scope.moment_->clock);
    const auto running = flights_.find(key);
    if (!entry && may_join && running != flights_.end()) {
      const std::shared_ptr<const Flight> flight = running->second;
      TR_ASSIGN(entry, join(lock, scope, *flight));
      // After one that was of no use it computes, lest it wait for one after another.
      may_join = flight->was_abandoned;
      if (!entry) continue;
    }
    if (!entry) break;
    ++statistics_[key.function].hits;
    return entry;
  }
  for (const Flight* caller = scope.flight_; caller != nullptr; caller = caller->caller) {
    if (caller->key == key) return check_for_cycle(*caller, scope.flight_);
  }
  TR_TRY(scope.check_running());
  Pilot pilot(*this, scope, key);
  lock.unlock();
  return pilot.fly(compute);
}

Resolver::EntryPtr Resolver::find(const Key& key, Clock clock) {
  const EntryPtr* entry = entries_.find(key);
  // It has been right from when it was computed until now, but the scope may be older.
  const bool holds =
      entry != nullptr &&
      (clock >= (*entry)->clock || history_.is_unchanged((*entry)->reads, clock, (*entry)->clock));
  return holds ? *entry : nullptr;
}

Result<Resolver::EntryPtr> Resolver::join(std::unique_lock<std::mutex>& lock, const Scope& scope,
                                          const Flight& flight) {
  TR_TRY(check_for_cycle(flight, scope.flight_));
  if (scope.flight_) scope.flight_->awaited = &flight;
  ++waiters_;
  flight_ended_.wait(lock, scope.stop_, [&] { return flight.is_done; });
  --waiters_;
  if (scope.flight_) scope.flight_->awaited = nullptr;
  TR_TRY(scope.check_running());
  const EntryPtr& outcome = flight.outcome;
  const bool holds =
      outcome && history_.is_unchanged(outcome->reads, outcome->clock, scope.moment_->clock);
  return holds ? outcome : nullptr;
}

void Resolver::keep(const std::shared_ptr<Entry>& entry, Graveyard& graveyard) {
  if (entries_.find(entry->key) || !history_.is_unchanged(entry->reads, entry->clock, now_->clock))
    return;
  CacheStatistics& statistics = statistics_[entry->key.function];
  if (entry->bytes > residency_->budget().room_for_answers()) {
    ++statistics.evictions[std::string(name_of(Cause::space))];
    return;
  }
  for (const Read& read : entry->reads) readers_.add(read, *entry);
  entries_.insert(entry->key, entry, entry->bytes);
  ++statistics.entries;
  statistics.bytes += entry->bytes;
  charge_.set(entries_.bytes());
  make_room(graveyard);
}

void Resolver::evict(const Key& key, Cause cause, Graveyard& graveyard) {
  const Entry& entry = *graveyard.emplace_back(entries_.take(key));
  for (const Read& read : entry.reads) readers_.remove(read);
  CacheStatistics& statistics = statistics_[entry.key.function];
  --statistics.entries;
  statistics.bytes -= entry.bytes;
  ++statistics.evictions[std::string(name_of(cause))];
  charge_.set(entries_.bytes());
}

void Resolver::make_room(Graveyard& graveyard) {
  for (const size_t room = residency_->budget().room_for_answers(); entries_.bytes() > room;) {
    evict(Key(entries_.least_recent()), Cause::space, graveyard);
  }
}

void Resolver::trim() {
  Graveyard graveyard;
  const std::scoped_lock lock(mutex_);
  make_room(graveyard);
}

void Resolver::advance(Moment next, std::span<const Effect> effects, Graveyard& graveyard) {
  history_.add(++next.clock, effects);
  for (const Effect& effect : effects) {
    std::map<const Entry*, Cause> stale;
    reads_examined_ += readers_.find(effect, [&](const Read& read, const Entry& entry) {
      stale.emplace(&entry, effect.cause_for(read));
    });
    for (const auto& [entry, cause] : stale) evict(entry->key, cause, graveyard);
    std::set<const Entry*> due;
    watchers_.find(effect, [&](const Read& /*read*/, const Entry& watch) { due.insert(&watch); });
    for (const Entry* watch : due) end_watch (*watch)();
  }
  now_ = std::make_shared<const Moment>(std::move(next));
}

Watch Resolver::watch(std::vector<Read> reads, Clock clock, std::function<void()> on_change) {
  simplify(reads);
  const std::shared_ptr<Entry> watch(new Entry{.reads = std::move(reads)}, [this](Entry* ended) {
    const std::unique_ptr<Entry> owned(ended);
    const std::scoped_lock lock(mutex_);
    end_watch(*ended);
  });
  const std::scoped_lock lock(mutex_);
  if (!history_.is_unchanged(watch->reads, clock, now_->clock)) {
    on_change();
    return watch;
  }
  for (const Read& read : watch->reads) watchers_.add(read, *watch);
  callbacks_.emplace(watch.get(), std::move(on_change));
  return watch;
}

std::function<void()> Resolver::end_watch(const Entry& watch) {
  auto waiting = callbacks_.extract(&watch);
  if (!waiting) return {};
  for (const Read& read : watch.reads) watchers_.remove(read);
  return std::move(waiting.mapped());
}

void Resolver::on_events(const EventBatch& batch) {
  const store::StorePtr& store = detail::Handles::unwrap(batch.store);
  if (!store || batch.events.empty()) return;
  const store::SnapshotPtr after = store->snapshot();
  Graveyard graveyard;
  std::shared_ptr<const Moment> last;
  const std::scoped_lock lock(mutex_);
  last = now_;
  Moment next = *last;
  const store::SnapshotPtr before = std::exchange(next.snapshots[store->id()], after);
  if (batch.events.back().kind == EventKind::recording_removed) next.snapshots.erase(store->id());
  std::vector<Effect> effects;
  // While a large file opens, nobody needs them.
  if (entries_.size() > 0 || !callbacks_.empty() || history_.is_needed())
    effects = effects_of(batch, before ? *before : *after, *after);
  advance(std::move(next), effects, graveyard);
}

void Resolver::set_input(const std::string& name, std::optional<std::string> value) {
  Graveyard graveyard;
  const std::scoped_lock lock(mutex_);
  const auto old = now_->inputs->find(name);
  if (old == now_->inputs->end() ? !value : old->second == value) return;
  Moment next = *now_;
  if (value) {
    next.inputs.edit()[name] = *std::move(value);
  } else {
    next.inputs.edit().erase(name);
  }
  const Effect effect{Effect::Target::input, Cause::input, 0, name};
  advance(std::move(next), {&effect, 1}, graveyard);
}

std::map<std::string, CacheStatistics> Resolver::statistics() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, CacheStatistics> all;
  for (const auto& [function, statistics] : statistics_) all.emplace(function, statistics);
  return all;
}

Resolver::Load Resolver::load() const {
  const std::scoped_lock lock(mutex_);
  return {waiters_, reads_examined_};
}

}  // namespace tailrace::cache
