#include "log/registry.h"

#include "base/errors.h"
#include "base/utf8.h"
#include "log/topic_filter.h"

namespace tailrace::detail {
namespace {

uint32_t next_number(const auto& list) { return static_cast<uint32_t>(list.size() + 1); }

template <typename T>
void append_new(std::vector<T>& copy, const std::vector<T>& all) {
  copy.insert(copy.end(), all.begin() + copy.size(), all.end());
}

Status check_fit(const ChannelOptions& options, const MessageType& type) {
  if (type.is_verbatim) return {};
  if (!options.encoding.empty() && options.encoding != type.encoding) {
    return invalid_argument("the channel's encoding is ", options.encoding,
                            ", but the message's is ", type.encoding);
  }
  // Only JSON can be read without the schema that it was written with.
  if (type.encoding != "json" && !options.schema.encoding.empty() && !type.schema.name.empty() &&
      options.schema.name != type.schema.name) {
    return invalid_argument("the channel's schema is ", options.schema.name,
                            ", but the message's is ", type.schema.name);
  }
  return {};
}

mcap::ChannelSpec spec_of(const Declaration& declaration, const MessageType& type, bool is_static) {
  const ChannelOptions& options = declaration.options;
  const Schema& schema = options.schema.encoding.empty() ? type.schema : options.schema;
  mcap::ChannelSpec spec{
      .role = is_static ? mcap::Role::static_rows : declaration.role,
      .topic = declaration.topic.name,
      .message_encoding = options.encoding.empty() ? type.encoding : options.encoding,
      .schema = {0, valid_utf8(schema.name), valid_utf8(schema.encoding), schema.data}};
  for (const auto& [key, value] : options.metadata) spec.metadata[key] = valid_utf8(value);
  if (is_static) return spec;
  spec.carry.video = options.video || type.is_video;
  spec.carry.latch = spec.carry.video ? 0 : options.latch;
  if (options.max_age) spec.carry.max_age = options.max_age->count();
  return spec;
}

/// Of two streams of one declaration.
bool are_alike(const mcap::ChannelSpec& a, const mcap::ChannelSpec& b) {
  const auto essence = [](const mcap::ChannelSpec& spec) {
    return std::tie(spec.role, spec.message_encoding, spec.schema.name, spec.schema.encoding,
                    spec.schema.data, spec.carry);
  };
  return essence(a) == essence(b);
}

/// A server also needs a channel's first message, which tells its type, and those that make up the
/// state which a later client must get.
bool is_needed(const Declaration& declaration, const Requests& requests) {
  const Route* const first = declaration.routes;
  for (const Route* route = first; route != nullptr; route = route->next) {
    if (route->stream->is_keyed || route->stream->spec.carry.video) return true;
  }
  const auto known = requests.topics.find(declaration.topic.name);
  return first == nullptr ||
         (known == requests.topics.end() ? requests.may_want_others : known->second);
}

}  // namespace

Topic& Registry::topic(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = topics_.find(name); known != topics_.end()) return *known->second;
  std::unique_ptr<Topic> made(new Topic{std::string(name), next_number(all_.topics)});
  Topic& topic = *all_.topics.emplace_back(made.get());
  topics_.emplace(topic.name, std::move(made));
  if (all_.journal) all_.journal->add(topic);
  return topic;
}

Declaration& Registry::declare(Intake& intake, Topic& topic, const ChannelOptions& options,
                               mcap::Role role) {
  const std::scoped_lock lock(mutex_);
  for (auto [at, end] = declarations_.equal_range(&topic); at != end; ++at) {
    if (at->second.options != options) continue;
    topic.last_declared = &at->second;
    return at->second;
  }
  return add_declaration(intake, topic, options, role);
}

Declaration& Registry::last_declared(Intake& intake, Topic& topic) {
  if (Declaration* known = topic.last_declared) return *known;
  const std::scoped_lock lock(mutex_);
  if (Declaration* known = topic.last_declared) return *known;
  return add_declaration(intake, topic, {}, mcap::Role::temporal);
}

Declaration& Registry::add_declaration(Intake& intake, Topic& topic, const ChannelOptions& options,
                                       mcap::Role role) {
  const auto added = declarations_.emplace(std::piecewise_construct, std::tuple(&topic),
                                           std::tie(intake, topic, options, role));
  apply_demand(added->second);
  topic.last_declared = &added->second;
  if (!options.encoding.empty() && !options.schema.encoding.empty()) {
    announced_.push_back(spec_of(added->second, {}, options.is_static));
    all_.announced.emplace_back(&topic, &announced_.back());
  }
  return added->second;
}

Result<const Stream*> Registry::stream(Declaration& declaration, const MessageType* type,
                                       bool is_static) {
  if (const Stream* known = declaration.find_stream(type, is_static)) return known;
  TR_TRY(check_fit(declaration.options, *type));
  mcap::ChannelSpec spec = spec_of(declaration, *type, is_static);

  const std::scoped_lock lock(mutex_);
  const auto [first, last] = streams_.equal_range(&declaration);
  auto found = std::find_if(first, last,
                            [&](const auto& entry) { return are_alike(entry.second.spec, spec); });
  if (found == last) {
    spec.number = next_number(all_.streams);
    found = streams_.emplace(&declaration, Stream{std::move(spec), declaration, type->is_keyed});
    add_stream(found->second);
  }
  routes_.push_back({type, is_static, &found->second, declaration.routes});
  declaration.routes = &routes_.back();
  apply_demand(declaration);
  return &found->second;
}

Topic& Registry::relayed_topic(const std::string& recording, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Topic>& topic = relayed_topics_[{recording, name}];
  if (topic) return *topic;
  topic.reset(new Topic{name, next_number(all_.topics), recording});  // NOLINT(*-make-unique)
  topic->keeps_last = keep_last_;
  return *all_.topics.emplace_back(topic.get());
}

const Stream& Registry::relayed_stream(Intake& intake, Topic& topic, mcap::ChannelSpec spec,
                                       bool is_keyed) {
  const std::scoped_lock lock(mutex_);
  Declaration& declaration =
      relayed_declarations_.emplace_back(intake, topic, ChannelOptions(), spec.role);
  declaration.set_wanted(true);
  spec.number = next_number(all_.streams);
  const auto added = streams_.emplace(&declaration, Stream{std::move(spec), declaration, is_keyed});
  return add_stream(added->second);
}

const Stream& Registry::add_stream(const Stream& stream) {
  if (all_.journal) all_.sequences.push_back(all_.journal->add(stream));
  return *all_.streams.emplace_back(&stream);
}

const MessageType* Registry::intern(MessageType type) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(types_, type);
  return known != types_.end() ? &*known : &types_.emplace_back(std::move(type));
}

uint32_t Registry::intern(FieldSet fields) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = field_sets_.emplace(std::move(fields), next_number(field_sets_));
  if (is_new) all_.field_sets.push_back(&entry->first);
  if (is_new && all_.journal) all_.journal->add(entry->first, entry->second);
  return entry->second;
}

const FieldSet& Registry::field_set(const FieldSet& fields) {
  const uint32_t number = intern(fields);
  const std::scoped_lock lock(mutex_);
  return *all_.field_sets[number - 1];
}

const Timeline& Registry::timeline(std::string_view name, TimelineKind kind) {
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(timelines_, name, &Timeline::name);
  if (known != timelines_.end()) return *known;
  timelines_.push_back({std::string(name), kind, next_number(timelines_)});
  if (all_.journal) all_.journal->add(timelines_.back());
  return *all_.timelines.emplace_back(&timelines_.back());
}

Result<std::shared_ptr<Lane>> Registry::occupy_lane(size_t ring_bytes) {
  std::unique_lock lock(mutex_);
  for (const auto& lane : all_.lanes) {
    if (!lane->is_outdated && lane->is_vacant.exchange(false)) return lane;
  }
  while (true) {
    const std::shared_ptr<Journal> journal = all_.journal;
    lock.unlock();
    TR_ASSIGN(auto lane, Lane::create(ring_bytes, journal));
    lock.lock();
    if (journal == all_.journal) return all_.lanes.emplace_back(std::move(lane));
  }
}

void Registry::remove_idle_lanes() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(all_.lanes, [](const auto& lane) {
    return (lane->journal() == nullptr || lane->is_outdated) && lane->is_vacant &&
           lane->front().header == nullptr;
  });
}

void Registry::set_journal(std::shared_ptr<Journal> journal) {
  const std::scoped_lock lock(mutex_);
  for (const auto& lane : all_.lanes) lane->is_outdated = true;
  all_.journal = std::move(journal);
  all_.sequences.clear();
  if (!all_.journal) return;
  for (const Topic* topic : all_.topics) all_.journal->add(*topic);
  for (const Timeline* timeline : all_.timelines) all_.journal->add(*timeline);
  for (const auto& [fields, number] : field_sets_) all_.journal->add(fields, number);
  for (const Stream* stream : all_.streams) all_.sequences.push_back(all_.journal->add(*stream));
}

std::shared_ptr<Journal> Registry::journal() {
  const std::scoped_lock lock(mutex_);
  return all_.journal;
}

void Registry::set_demand(std::vector<Demand> sinks) {
  const std::scoped_lock lock(mutex_);
  sinks_ = std::move(sinks);
  for (auto& [topic, declaration] : declarations_) apply_demand(declaration);
}

void Registry::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (auto& [topic, declaration] : declarations_) apply_demand(declaration);
  for (const auto& lane : std::exchange(all_.lanes, {})) lane->discard();
}

void Registry::apply_demand(Declaration& declaration) const {
  bool has_sink = false;
  bool keeps_last = keep_last_;
  for (const auto& [content, requests] : sinks_) {
    if (!accepts(content, declaration.topic.name)) continue;
    has_sink = has_sink || !requests || is_needed(declaration, *requests);
    keeps_last = keeps_last || content.replay_last;
  }
  declaration.topic.keeps_last = keeps_last;
  declaration.set_wanted(!closed_ && (has_sink || keeps_last || declaration.retains()));
}

void Registry::update(View& view) {
  const std::scoped_lock lock(mutex_);
  append_new(view.topics, all_.topics);
  append_new(view.streams, all_.streams);
  append_new(view.announced, all_.announced);
  append_new(view.timelines, all_.timelines);
  append_new(view.field_sets, all_.field_sets);
  view.lanes = all_.lanes;
  if (std::exchange(view.journal, all_.journal) != all_.journal) view.sequences.clear();
  append_new(view.sequences, all_.sequences);
}

}  // namespace tailrace::detail
