#include "log/dispatcher.h"

#include <bit>

#include "base/errors.h"
#include "log/reserved_channels.h"

namespace tailrace::detail {
namespace {

Status no_such_sink(SinkId sink) {
  return not_found("the recording has no sink with the id ", static_cast<uint64_t>(sink));
}

}  // namespace

Dispatcher::Turn::Turn(Dispatcher& dispatcher) : scope_(dispatcher.errors_) {
  {
    const std::scoped_lock waiting(dispatcher.turnstile_);
    lock_ = std::unique_lock(dispatcher.mutex_);
  }
  if (!dispatcher.closed_) dispatcher.collect();
}

// Messages.

void Dispatcher::collect() {
  collector_.drain([this](const Arrival& arrival) {
    keeper_.expect(arrival.row);
    deliver(arrival);
  });
  keeper_.tend();
}

void Dispatcher::drain() {
  const Turn turn(*this);
  attend();
}

void Dispatcher::pass(const Arrival& arrival) {
  const Turn turn(*this);
  if (!closed_) deliver(arrival);
}

void Dispatcher::edit_backlog(const std::function<void(Backlog&)>& edit) {
  const Turn turn(*this);
  edit(backlog_);
}

void Dispatcher::deliver(const Arrival& arrival) {
  has_delivered_ = true;
  const mcap::Row& row = arrival.row;
  const mcap::Role role = row.channel->role;
  if (role == mcap::Role::temporal || (arrival.has_own_time && !clock_.has_observed())) {
    clock_.observe(row.log_time, row.order, arrival.has_own_time);
  }
  const Time now = row.copied_at.value_or(
      role == mcap::Role::temporal || arrival.has_own_time ? row.log_time : clock_.stamp());
  if (row.channel->number > streams_offered_) offer_channels();
  if (role == mcap::Role::clears) {
    deliver_clear(arrival, now);
    return;
  }

  const Topic& topic = arrival.stream.declaration.topic;
  refusers_.clear();
  for (Outlet& outlet : outlets_) {
    if (outlet.accepts(topic) && !outlet.write(row, now)) refusers_.push_back(&outlet);
  }
  Kept* const kept = backlog_.messages.keep(arrival);
  if (refusers_.empty()) return;
  errors_.count_drops(1);
  for (Outlet* outlet : refusers_) {
    outlet->count_losses(topic, 1);
    if (kept != nullptr) outlet->note_owed(*kept);
  }
}

void Dispatcher::deliver_clear(Arrival clear, Time now) {
  const uint64_t code = std::exchange(clear.row.key, 0);
  const mcap::Row& row = clear.row;
  const auto target = std::bit_cast<ClearTarget>(code);
  const Topic& topic = *collector_.view().topics[target.topic - 1];
  bool is_lost = false;
  for (Outlet& outlet : outlets_) {
    if ((target.recursive == 0 && !outlet.accepts(topic)) || outlet.write(row, now)) continue;
    outlet.count_losses(topic, 1);
    outlet.note_owed_clear(clear, code);
    is_lost = true;
  }
  if (is_lost) errors_.count_drops(1);
  backlog_.messages.clear(topic, target, row);
}

void Dispatcher::repeat_due() {
  const std::vector<Kept*> due = backlog_.messages.list_due(std::chrono::steady_clock::now());
  if (due.empty()) return;
  const Time now = clock_.stamp();
  for (Outlet& outlet : outlets_) {
    for (const Kept* kept : due) {
      if (outlet.accepts(kept->stream.declaration.topic)) outlet.repeat(*kept, now);
    }
  }
}

// Servers.

void Dispatcher::offer_channels() {
  streams_offered_ = collector_.view().streams.size();
  for (Outlet& outlet : outlets_) outlet.offer(collector_.view());
}

void Dispatcher::attend() {
  offer_channels();
  for (Outlet& outlet : outlets_) {
    if (outlet.hear_requests()) update_demand();
    outlet.attend(clock_);
  }
}

// Drops.

void Dispatcher::record_drops() {
  if (errors_.dropped() == 0) return;
  for (Topic* topic : collector_.view().topics) {
    const uint64_t count = topic->unrecorded_drops.exchange(0);
    if (count == 0) continue;
    std::vector<Outlet*> concerned;
    for (Outlet& outlet : outlets_) {
      if (outlet.accepts(*topic)) concerned.push_back(&outlet);
    }
    write_drops(*topic, count, concerned);
  }
}

void Dispatcher::write_drops(const Topic& topic, uint64_t count, std::span<Outlet* const> outlets) {
  const std::string json = drops_message(topic.name, count);
  const Time now = clock_.stamp();
  const mcap::Row row{.channel = &drops_->spec,
                      .sequence = collector_.next_sequence(*drops_),
                      .order = order_.next(wall_clock()),
                      .log_time = now,
                      .publish_time = now,
                      .payload = to_bytes(json)};
  for (Outlet* outlet : outlets) {
    if (!outlet->write(row, now)) outlet->count_losses(topic, count);
  }
}

// Flushing.

void Dispatcher::flush() {
  const Turn turn(*this);
  flush_all(Flush::requested);
}

bool Dispatcher::tick() {
  const Turn turn(*this);
  flush_all(Flush::tick);
  return std::exchange(has_delivered_, false) || backlog_.messages.has_repeats() ||
         std::ranges::any_of(outlets_, [](Outlet& outlet) {
           return outlet.has_losses() || outlet.destination().needs_tick();
         });
}

void Dispatcher::flush_all(Flush reason) {
  if (closed_) return;
  backlog_.messages.expire(clock_.now());
  record_drops();
  repeat_due();
  attend();
  for (Outlet& outlet : outlets_) errors_.check(flush(outlet, reason));
  keeper_.rest();
  registry_.remove_idle_lanes();
}

Status Dispatcher::flush(Outlet& outlet, Flush reason) {
  outlet.catch_up(clock_.stamp());
  TR_TRY(outlet.destination().flush(reason));
  if (!outlet.has_losses()) return {};
  // It works again, so it can be told what it missed.
  outlet.repay(clock_.stamp());
  for (const auto& [topic, count] : outlet.take_losses()) {
    write_drops(*topic, count, std::array{&outlet});
  }
  return outlet.destination().flush(reason);
}

// Sinks.

SinkId Dispatcher::add(std::unique_ptr<Destination> destination, SinkOptions content,
                       std::shared_ptr<Journal> journal) {
  const Turn turn(*this);
  record_drops();
  backlog_.messages.expire(clock_.now());
  const SinkId id{++last_sink_id_};
  Outlet& outlet =
      outlets_.emplace_back(id, std::move(destination), std::move(content), backlog_, errors_);
  offer_channels();
  if (journal) keep_safe(outlet, std::move(journal));
  update_demand();
  return id;
}

void Dispatcher::keep_safe(Outlet& outlet, std::shared_ptr<Journal> journal) {
  keeper_.adopt(std::move(journal));
  outlet.destination().on_each_file([this, &outlet](FileSink& file) {
    keeper_.seat(outlet.id(), outlet.demand().content, file);
  });
  // Neither what is retained nor what came in meanwhile is in the journal, so it cannot wait.
  collect();
  outlet.catch_up(clock_.stamp());
  errors_.check(outlet.destination().flush(Flush::timed));
}

Status Dispatcher::visit(SinkId sink, const std::function<void(Destination&)>& visit) {
  const Turn turn(*this);
  const auto outlet = std::ranges::find(outlets_, sink, &Outlet::id);
  if (outlet == outlets_.end()) return no_such_sink(sink);
  attend();
  visit(outlet->destination());
  attend();
  return {};
}

Status Dispatcher::remove(SinkId sink) {
  std::list<Outlet> left;
  const Turn turn(*this);
  const auto is_it = [sink](const Outlet& outlet) { return outlet.id() == sink; };
  return std::ranges::any_of(outlets_, is_it) ? remove_if(is_it, left) : no_such_sink(sink);
}

void Dispatcher::remove_custom_sinks() {
  std::list<Outlet> left;
  const Turn turn(*this);
  std::ignore = remove_if([](Outlet& outlet) { return outlet.destination().is_custom(); }, left);
}

void Dispatcher::close() {
  std::list<Outlet> left;
  const Turn turn(*this);
  std::ignore = remove_if([](const Outlet&) { return true; }, left);
  closed_ = true;
  backlog_ = {};
  collector_.release_lanes();
  registry_.close();
  keeper_.close();
}

Status Dispatcher::remove_if(const std::function<bool(Outlet&)>& is_leaving,
                             std::list<Outlet>& left) {
  record_drops();
  attend();
  Status first_error;
  for (auto next = outlets_.begin(); next != outlets_.end();) {
    const auto outlet = next++;
    if (!is_leaving(*outlet)) continue;
    for (const Status& status : {flush(*outlet, Flush::timed), outlet->destination().close()}) {
      if (!errors_.check(status) && first_error.ok()) first_error = status;
    }
    keeper_.unseat(outlet->id());
    // The destructor of a user's sink is under the same rules as its other members.
    if (outlet->destination().is_custom()) {
      outlets_.erase(outlet);
    } else {
      left.splice(left.end(), outlets_, outlet);
    }
  }
  update_demand();
  return first_error;
}

void Dispatcher::update_demand() {
  std::vector<Demand> sinks;
  for (const Outlet& outlet : outlets_) sinks.push_back(outlet.demand());
  registry_.set_demand(std::move(sinks));
  backlog_.messages.forget_unwanted();
}

// Attachments and metadata.

Status Dispatcher::attach(Attachment attachment, Retain retain) {
  const Turn turn(*this);
  const Time now = clock_.stamp();
  Status status = write_to_all([&](Outlet& to) { return to.write(attachment, now); });
  if (retain == Retain::yes) {
    Backlog::DatedAttachment& kept = backlog_.attachments[attachment.name];
    kept = {std::move(attachment), now};
  }
  return status;
}

Status Dispatcher::add_metadata(Metadata metadata, Retain retain) {
  const Turn turn(*this);
  Status status = write_to_all([&](Outlet& to) { return to.write(metadata); });
  if (retain == Retain::yes) {
    Metadata& kept = backlog_.metadata[metadata.name];
    kept = std::move(metadata);
  }
  return status;
}

Status Dispatcher::write_to_all(const std::function<Status(Outlet&)>& write) {
  Status first_error;
  for (Outlet& outlet : outlets_) {
    Status status = write(outlet);
    if (!errors_.check(status) && first_error.ok()) first_error = std::move(status);
  }
  return first_error;
}

}  // namespace tailrace::detail
