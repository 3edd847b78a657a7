#include "engine/export/input.h"

#include <algorithm>

#include "base/errors.h"
#include "source/fingerprint.h"
#include "source/message_chunk.h"
#include "source/recorders.h"
#include "source/text/log_file.h"

namespace tailrace::engine::exporting {
namespace {

using source::MessageFile;

/// The sources name the second of two such folders by its path, which the next export would not.
Status check_no_namesake(const source::Segment& segment) {
  for (const source::Binding* binding : segment.channels->topics()) {
    const std::string& id = binding->channel->recording;
    if (binding->tag || id.size() < 2 || !id.starts_with('/')) continue;
    return invalid_argument("two source folders have the name of ", id,
                            ": export them one at a time");
  }
  return {};
}

Status find_open_line(const MessageFile& log, InputPart& part) {
  TR_ASSIGN(const Buffer end, log.file().read(log.status().bytes - 1, 1));
  if (to_text(end.bytes()) == "\n") return {};
  TR_ASSIGN(const auto last, IdentifiedRows::load(*part.chunks.back(), part.file));
  if (last.identities.empty()) return {};
  part.file.open_line = std::ranges::max(last.identities);
  part.file.open_line_has_writer = source::has_writer(part.file.path);
  return {};
}

Status describe_messages(const MessageFile& file, InputPart& part) {
  InputFacts& facts = part.file;
  facts.path = file.status().path;
  for (const auto& segment : file.segments()) {
    TR_TRY(check_no_namesake(*segment));
    const std::vector<const source::Binding*> bindings = segment->channels->topics();
    if (facts.key == 0 && !bindings.empty()) facts.key = bindings.front()->source;
  }
  facts.is_finished = file.status().state == source::FileStatus::State::finished;
  const bool is_text = dynamic_cast<const source::text::LogFile*>(&file) != nullptr;
  facts.may_grow = is_text || !facts.is_finished;
  return is_text ? find_open_line(file, part) : Status();
}

Status describe(const std::map<const void*, const MessageFile*>& message_files, InputPart& part) {
  const void* file = part.chunks.front()->file();
  if (const auto found = message_files.find(file); found != message_files.end())
    return describe_messages(*found->second, part);
  TR_ASSIGN(const auto fingerprint, source::take_fingerprint(*static_cast<const InputFile*>(file)));
  part.file.key = fingerprint.hash;
  return {};
}

/// The stream in which the file has that message at that place, other than those that are `taken`.
Result<std::optional<uint64_t>> find_tip(const InputPart& part, const Tip& tip, const Tips& taken) {
  for (const store::ChunkPtr& chunk : part.chunks) {
    if (chunk->topic() != tip.topic) continue;
    const auto& static_row = chunk->info().static_row;
    if (static_row ? static_row->logged_at != tip.log_time
                   : !chunk->bounds(log_time_timeline).contains(tip.log_time))
      continue;
    TR_ASSIGN(const auto loaded, IdentifiedRows::load(*chunk, part.file));
    for (size_t row = 0; row < loaded.identities.size(); ++row) {
      const auto& [stream, ordinal] = loaded.identities[row];
      if (ordinal == tip.ordinal && loaded.placed_sources.contains(stream.writer) &&
          !taken.contains(stream.writer) && loaded.hash_of(row) == tip.content)
        return stream.writer;
    }
  }
  return std::nullopt;
}

/// Whether all that leads up to the tips is equal too. Two runs of a simulation may meet in a
/// message.
Result<bool> has_same_past(const InputPart& part, Tips tips) {
  for (const store::ChunkPtr& chunk : part.chunks) {
    TR_ASSIGN(const auto loaded, IdentifiedRows::load(*chunk, part.file));
    if (loaded.is_rerun) return true;
    for (size_t row = 0; row < loaded.identities.size(); ++row) {
      const auto& [stream, ordinal] = loaded.identities[row];
      const auto tip = tips.find(stream.writer);
      if (tip != tips.end() && ordinal <= tip->second.ordinal)
        tip->second.sum -= loaded.hash_of(row);
    }
  }
  return std::ranges::all_of(tips, [](const auto& entry) { return entry.second.sum == 0; });
}

/// Whether the file has all of `earlier`. Only then does anything change.
Result<bool> take_over(const InputPart& part, const Tips& earlier, History& history) {
  Tips found;
  std::map<uint64_t, uint64_t> successors;
  for (const auto& [source, tip] : earlier) {
    TR_ASSIGN(const std::optional<uint64_t> successor, find_tip(part, tip, found));
    if (!successor) return false;
    found[*successor] = tip;
    successors[source] = *successor;
  }
  TR_ASSIGN(const bool is_same, has_same_past(part, found));
  if (!is_same) return false;
  for (const auto& [stream, first, last] : history.exported.ranges()) {
    if (stream.channel == 0 && successors.contains(stream.writer))
      history.exported.insert(mcap::IdentityRange{{successors[stream.writer]}, first, last});
  }
  if (part.file.may_grow) history.growing_files[part.file.key].merge(found);
  return true;
}

}  // namespace

Result<std::vector<InputRecording>> read_input(source::Sources& sources,
                                               const std::set<std::string>& topics,
                                               const std::stop_token& stop) {
  std::map<std::string, InputRecording> by_id;
  std::set<std::string> seen;
  const auto collect = [&](const store::Update& update) {
    auto& [info, parts] = by_id[update.recording.id];
    info.id = update.recording.id;
    store::take_in(info, update.recording);
    for (const store::ChannelPtr& channel : update.channels) seen.insert(channel->topic);
    for (const store::ChunkPtr& chunk : update.chunks) {
      seen.insert(chunk->topic());
      if (parts.empty() || parts.back().chunks.back()->file() != chunk->file())
        parts.emplace_back();
      parts.back().chunks.push_back(chunk);
    }
  };
  TR_TRY(sources.read(collect, stop));
  for (const std::string& topic : topics) {
    if (!seen.contains(topic)) return unknown_name("topic", topic, {seen.begin(), seen.end()});
  }
  std::map<const void*, const MessageFile*> message_files;
  for (const source::FileReader* reader : sources.files()) {
    if (const auto* file = dynamic_cast<const MessageFile*>(reader))
      message_files[&file->file()] = file;
  }
  std::vector<InputRecording> recordings;
  for (auto& [id, recording] : by_id) {
    for (InputPart& part : recording.parts) TR_TRY(describe(message_files, part));
    if (!recording.parts.empty()) recordings.push_back(std::move(recording));
  }
  return recordings;
}

Result<IdentifiedRows> IdentifiedRows::load(const store::Chunk& chunk, const InputFacts& file) {
  IdentifiedRows loaded{&chunk};
  // Kept, because the chunks of the block's other topics are about to load too.
  TR_ASSIGN(loaded.rows, chunk.load(store::Keep::yes));
  loaded.identities.reserve(loaded.rows->rows().size());
  const auto* messages = dynamic_cast<const source::MessageChunk*>(&chunk);
  if (messages == nullptr) {
    // Rerun's row ids are too sparse to keep as ranges, so its rows too go by their place.
    loaded.is_rerun = true;
    loaded.placed_sources = {file.key};
    for (const store::Row& row : loaded.rows->rows())
      loaded.identities.push_back({{file.key}, row.arrival});
    return loaded;
  }
  TR_ASSIGN(const source::StoredMessages stored, messages->load_stored(store::Keep::yes));
  if (stored.all.size() != loaded.rows->rows().size()) return store::file_changed();
  for (const source::StoredMessage& message : stored.all) {
    const std::optional<mcap::Identity> identity = message.identity();
    if (!identity) return unsupported(file.path, ": a file that is followed cannot be exported");
    loaded.identities.push_back(*identity);
    if (identity->stream == mcap::Stream{message.binding.source})
      loaded.placed_sources.insert(message.binding.source);
  }
  return loaded;
}

uint64_t IdentifiedRows::hash_of(size_t row) const {
  const store::Row& message = rows->rows()[row];
  // The id of another program's message depends on what else is read, but not that of Rerun's.
  const auto& [order, origin, position] = message.id;
  return mcap::stable_hash(is_rerun ? concat(order, " ", origin, " ", position)
                                    : concat(message.log_time, " ", message.publish_time, " ",
                                             mcap::stable_hash(to_text(message.payload))));
}

void IdentifiedRows::advance(Tips& tips, const InputFacts& file) const {
  for (size_t row = 0; row < identities.size(); ++row) {
    const auto& [stream, ordinal] = identities[row];
    if (!placed_sources.contains(stream.writer) || identities[row] == file.open_line) continue;
    const uint64_t hash = hash_of(row);
    Tip& tip = tips[stream.writer];
    // Rerun's ids are unique, so one of them is proof enough.
    if (!is_rerun) tip.sum += hash;
    if (ordinal >= tip.ordinal)
      tip = {chunk->topic(), ordinal, rows->rows()[row].log_time, hash, tip.sum};
  }
}

Status recognise_growth(const InputPart& part, History& history) {
  if (history.growing_files.contains(part.file.key)) return {};
  for (const auto& [key, tips] : std::map(history.growing_files)) {
    TR_ASSIGN(const bool has_grown, take_over(part, tips, history));
    if (has_grown) history.growing_files.erase(key);
  }
  return {};
}

}  // namespace tailrace::engine::exporting
