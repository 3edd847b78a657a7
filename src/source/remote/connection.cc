#include "source/remote/connection.h"

#include <sys/eventfd.h>

#include "mcap/codec.h"
#include "source/ledger.h"

namespace tailrace::source {
namespace {

using Kind = live::Receiver::News::Kind;

void for_each_row(Bytes rows, const auto& visit) {
  live::RowDecoder decoder;
  while (!rows.empty()) {
    const auto size = load<size_t>(rows.data());
    const auto [stream, row] = *decoder.decode(rows.subspan(sizeof size, size));
    visit(stream, row);
    rows = rows.subspan(sizeof size + size);
  }
}

}  // namespace

Connection::Connection(live::Address address, live::ClientOptions options, const Context& context)
    : residency_(context.residency),
      most_batch_bytes_(std::min(residency_->budget().limit() / 64, size_t{8} << 20)),
      signal_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)),
      desk_(address.shown, context.problems),
      gatherer_(context),
      status_{.path = address.shown, .has_writer = true, .is_connecting = true},
      thread_([this, address = std::move(address),
               options = std::move(options)](const std::stop_token& stop) {
        stop_ = stop;
        Status end = live::receive(address, options, *this, stop);
        const std::scoped_lock lock(mutex_);
        batch_.end = std::move(end);
        signal();
      }) {}

// Receiving.

void Connection::signal() {
  charge_.set(batch_.rows.size());
  ::eventfd_write(signal_.get(), 1);
  changed_.notify_all();
}

Status Connection::on_channel(const mcap::ChannelSpec& spec, const RecordingInfo& recording) {
  const std::scoped_lock lock(mutex_);
  batch_.channels.emplace_back(spec, recording);
  return {};
}

Status Connection::on_row(const mcap::Row& row) {
  std::unique_lock lock(mutex_);
  const auto has_room = [this] { return batch_.rows.size() <= most_batch_bytes_; };
  if (!has_room()) {
    signal();
    changed_.wait(lock, stop_, has_room);
  }
  mcap::detail::put_prefixed<size_t>(
      batch_.rows, [&] { live::encode_row(row, row.channel->number, batch_.rows); });
  return {};
}

Status Connection::on_ready() {
  const std::scoped_lock lock(mutex_);
  batch_.is_ready = true;
  return {};
}

Status Connection::on_pause() {
  const std::scoped_lock lock(mutex_);
  if (batch_.is_ready || !batch_.rows.empty() || !batch_.channels.empty()) signal();
  return {};
}

void Connection::on_news(const News& news) {
  constexpr size_t most_notices = 100;
  const std::scoped_lock lock(mutex_);
  if (news.kind != Kind::notice || batch_.news.size() < most_notices) batch_.news.push_back(news);
  signal();
}

// Polling.

Status Connection::await_first_try() {
  if (!signal_.valid()) return os_error("cannot connect to", status_.path);
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(2),
                    [this] { return batch_.end || !batch_.news.empty(); });
  return batch_.end.value_or(Status());
}

void Connection::gather(Bytes rows, Ledger* ledger) {
  mcap::IdentitySet taken;
  if (ledger != nullptr) {
    mcap::IdentitySet identities;
    for_each_row(rows, [&](uint32_t stream, const mcap::Row& row) {
      identities.insert(mcap::Identity{streams_[stream - 1].owner, row.sequence});
    });
    taken = ledger->taken(identities);
    ledger->add(identities);
  }
  for_each_row(rows, [&](uint32_t number, const mcap::Row& row) {
    const Stream& stream = streams_[number - 1];
    if (!taken.contains(mcap::Identity{stream.owner, row.sequence}))
      gatherer_.add(stream.rows, row);
  });
}

void Connection::take_in(const News& news) {
  if (news.kind == Kind::notice) return;
  if (news.kind == Kind::dropped) {
    status_.dropped += news.count;
    status_.last_drop_at = wall_clock();
    return;
  }
  status_.is_connecting = news.kind != Kind::connected;
  status_.has_connected |= news.kind == Kind::connected;
  has_caught_up_ |= status_.is_connecting;
  was_closed_in_order_ = news.kind == Kind::closed;
}

Status Connection::poll(const FileReader::Emit& emit, Ledger* ledger, const NewsDesk::Tell& tell) {
  eventfd_t signals = 0;
  if (::eventfd_read(signal_.get(), &signals) != 0) return {};
  std::unique_lock lock(mutex_);
  Batch batch = std::exchange(batch_, {});
  charge_.set(0);
  lock.unlock();
  changed_.notify_all();

  for (const auto& [spec, recording] : batch.channels) {
    const mcap::Stream owner = spec.owner.value_or(mcap::ChannelOwner()).stream;
    streams_.push_back({gatherer_.add_stream(spec, recording, owner.writer), owner});
    gatherer_.announce(streams_.back().rows);
  }
  gather(batch.rows.bytes(), ledger);
  status_.bytes_read = status_.bytes += batch.rows.size();
  batch.rows = {};
  emit(gatherer_.take());

  has_caught_up_ |= batch.is_ready;
  for (const News& news : batch.news) {
    take_in(news);
    desk_.report(news, tell);
  }
  if (!batch.end) return {};
  has_ended_ = has_caught_up_ = true;
  status_.has_writer = status_.is_connecting = false;
  if (was_closed_in_order_) status_.state = FileStatus::State::finished;
  if (!batch.end->ok()) status_.state = FileStatus::State::failed;
  return *batch.end;
}

}  // namespace tailrace::source
