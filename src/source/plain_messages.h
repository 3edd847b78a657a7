#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "mcap/codec.h"
#include "source/message_record.h"
#include "store/rows.h"

namespace tailrace::source {

/// Messages that are left as records, because rows would say nothing more of them: they are sound,
/// lie by ascending rank, and no run describes them. Building rows costs a third as much as
/// decompressing, which does not pay for a reader that meets each message once.
class PlainMessages {
 public:
  /// The content of one chunk, or what is left of it.
  struct Stretch {
    Bytes records;
    uint64_t arrival = 0;  ///< Of the first.
  };

  PlainMessages() = default;
  /// `origin` is the file's.
  explicit PlainMessages(uint64_t origin) : origin_(origin) {}

  /// False, and adds nothing, unless all its records are plain messages that rank after the others.
  bool add(Stretch stretch, const ChannelTable& channels);
  /// Before anything is taken.
  const std::vector<Stretch>& stretches() const { return stretches_; }

  bool empty() const { return next_ == stretches_.size(); }
  /// Of the first. There must be one.
  store::Rank rank() const {
    const Stretch& stretch = stretches_[next_];
    return rank_of(read_message(first_body(stretch.records)), stretch.arrival);
  }

  /// Takes the messages that rank below `end`, or all. `visit` gets the binding and the
  /// mcap::Message of each, and returns whether to go on.
  bool take_before(const std::optional<store::Rank>& end, const auto& visit) {
    const Time end_time = end ? end->time : max_time;
    for (; !empty(); ++next_) {
      // Copies, which stay in registers across the calls.
      auto [records, arrival] = stretches_[next_];
      const Channel* const channels = channels_.data();
      for (; !records.empty(); ++arrival) {
        const Bytes body = first_body(records);
        prefetch_after(body);
        const mcap::Message message = read_message(body);
        const auto time = static_cast<Time>(message.log_time);
        if (time >= end_time && end && rank_of(read_message(body), arrival) >= *end) [[unlikely]] {
          stretches_[next_] = {records, arrival};
          return true;
        }
        if (!visit(*channels[message.channel_id].binding, message)) return false;
        records = records.subspan(mcap::record_prefix_size + body.size());
      }
    }
    return true;
  }

  /// Takes the first as a row.
  std::pair<store::Row, const Binding*> take_row();

 private:
  struct Channel {
    const Binding* binding = nullptr;
    bool is_cdr = false;
  };

  static Bytes first_body(Bytes records) {
    return records.subspan(mcap::record_prefix_size, load<uint64_t>(records.data() + 1));
  }
  store::Rank rank_of(const mcap::Message& message, uint64_t arrival) const {
    return {static_cast<Time>(message.log_time),
            plain_id(*channels_[message.channel_id].binding, message, origin_, arrival)};
  }
  /// False if the id is not a topic's.
  bool learn(uint16_t channel_id, const ChannelTable& channels);

  uint64_t origin_ = 0;
  std::vector<Channel> channels_;   ///< By id.
  std::vector<Stretch> stretches_;  ///< None is empty.
  size_t next_ = 0;
  Bytes last_body_;
  uint64_t last_arrival_ = 0;
};

}  // namespace tailrace::source
