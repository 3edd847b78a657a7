#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "log/audience.h"
#include "log/journal/journal.h"
#include "log/lane.h"
#include "log/topic.h"
#include "tailrace/sink.h"

namespace tailrace::detail {

using FieldSet = std::vector<std::string>;

/// What one sink takes.
struct Demand {
  SinkOptions content;
  std::optional<Requests> requests;  ///< Of a server, which takes only that much of `content`.
};

/// A recording's topics, channels, timelines and lanes. Thread-safe, and calls no code of the
/// user's. Only lanes are ever removed, so pointers to the rest last as long as the registry.
class Registry {
 public:
  /// A copy that the dispatcher reads without a lock. Each list is by number, less one.
  struct View {
    std::vector<Topic*> topics;
    std::vector<const Stream*> streams;
    /// The declarations that state their schema, which a server can offer before any message.
    std::vector<std::pair<const Topic*, const mcap::ChannelSpec*>> announced;
    std::vector<const Timeline*> timelines;
    std::vector<const FieldSet*> field_sets;
    std::vector<std::shared_ptr<Lane>> lanes;
    std::shared_ptr<Journal> journal;
    std::vector<Journal::Word> sequences;  ///< For each stream, in that journal if there is one.
  };

  explicit Registry(bool keep_last) : keep_last_(keep_last) {}

  Topic& topic(std::string_view name);
  /// Makes it the topic's last declared one. Equal options give the same.
  Declaration& declare(Intake& intake, Topic& topic, const ChannelOptions& options,
                       mcap::Role role = mcap::Role::temporal);
  /// The topic's last declared one, or else a new one with no options.
  Declaration& last_declared(Intake& intake, Topic& topic);
  /// Fails if the type contradicts the declaration.
  Result<const Stream*> stream(Declaration& declaration, const MessageType* type, bool is_static);

  /// For a Relay: a topic of another recording, and a channel of it. That gets a new number.
  Topic& relayed_topic(const std::string& recording, const std::string& name);
  const Stream& relayed_stream(Intake& intake, Topic& topic, mcap::ChannelSpec spec, bool is_keyed);

  /// Each of these gives what is equal to its argument, and adds it if it is new.
  const MessageType* intern(MessageType type);
  uint32_t intern(FieldSet fields);
  const FieldSet& field_set(const FieldSet& fields);
  /// The kind counts only if the timeline is new.
  const Timeline& timeline(std::string_view name, TimelineKind kind);

  /// A vacant lane if there is one, and otherwise a new one.
  Result<std::shared_ptr<Lane>> occupy_lane(size_t ring_bytes);
  /// Frees the lanes that are vacant and empty, unless they are the journal's. For their reader.
  void remove_idle_lanes();
  /// Copies all that is registered into it, now and later, and has each thread move to a lane in
  /// it. With null, they move back to memory.
  void set_journal(std::shared_ptr<Journal> journal);
  std::shared_ptr<Journal> journal();

  /// Tells each channel whether it is wanted, by what the sinks take.
  void set_demand(std::vector<Demand> sinks);
  /// From now on no channel is wanted, and no lane may be read.
  void close();

  void update(View& view);

 private:
  Declaration& add_declaration(Intake& intake, Topic& topic, const ChannelOptions& options,
                               mcap::Role role);
  const Stream& add_stream(const Stream& stream);
  void apply_demand(Declaration& declaration) const;

  const bool keep_last_;

  std::mutex mutex_;
  View all_;
  std::map<std::string_view, std::unique_ptr<Topic>> topics_;
  std::multimap<const Topic*, Declaration> declarations_;
  std::multimap<const Declaration*, Stream> streams_;
  std::deque<Route> routes_;
  std::deque<MessageType> types_;
  std::deque<Timeline> timelines_;
  std::map<FieldSet, uint32_t> field_sets_;
  std::deque<mcap::ChannelSpec> announced_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Topic>> relayed_topics_;
  std::deque<Declaration> relayed_declarations_;
  std::vector<Demand> sinks_;
  bool closed_ = false;
};

}  // namespace tailrace::detail
