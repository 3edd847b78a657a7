#include "log/journal/journal.h"

#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "base/random_id.h"
#include "log/ring.h"
#include "mcap/codec.h"

namespace tailrace::detail {
namespace {

using journal::Entry;
using journal::Kind;
using Place = MappedFile::Place;

constexpr size_t catalog_part_size = size_t{256} << 10;

template <typename Body>
Buffer encode(const Body& body) {
  Buffer bytes;
  Body::visit(body, mcap::detail::FieldWriter(bytes));
  return bytes;
}

mcap::KeyValues set_of(const std::vector<std::string>& names) {
  mcap::KeyValues set;
  for (const std::string& name : names) set[name];
  return set;
}

}  // namespace

Result<std::shared_ptr<Journal>> Journal::create(const std::filesystem::path& folder,
                                                 const RecordingInfo& recording, uint64_t writer) {
  const std::filesystem::path path =
      folder / concat("tailrace-", to_hex(random_id()), journal::name_ending);
  TR_ASSIGN(auto file, MappedFile::create(path));
  auto made = std::make_shared<Journal>(path, file, recording.id, writer);
  TR_ASSIGN(made->catalog_.emplace_back(), file->allocate(catalog_part_size, Place::at_end));

  journal::Preamble preamble{.version = journal::version, .writer = writer};
  std::ranges::copy(journal::magic, preamble.magic.begin());
  const std::span<std::byte> start = made->catalog_.back().bytes();
  std::memcpy(start.data(), &preamble, sizeof preamble);
  made->rest_ = start.subspan(sizeof preamble);
  made->append(Kind::recording, 0, 0, encode(mcap::to_metadata(recording, 0)).bytes());
  TR_TRY(made->take_error());
  return made;
}

Journal::Journal(std::filesystem::path path, std::shared_ptr<MappedFile> file,
                 std::string recording, uint64_t writer)
    : path_(std::move(path)),
      file_(std::move(file)),
      recording_(std::move(recording)),
      writer_(writer) {}

void Journal::add(const Topic& topic) {
  append(Kind::topic, topic.number, 0, encode(journal::Name{topic.name}).bytes());
}

void Journal::add(const Timeline& timeline) {
  append(Kind::timeline, timeline.number, static_cast<uint64_t>(timeline.kind),
         encode(journal::Name{timeline.name}).bytes());
}

void Journal::add(const std::vector<std::string>& field_set, uint32_t number) {
  append(Kind::field_set, number, 0, encode(journal::Names{set_of(field_set)}).bytes());
}

Journal::Word Journal::add(const Stream& stream) {
  const mcap::ChannelSpec& spec = stream.spec;
  journal::StreamBody body{
      spec.schema,
      {.topic = spec.topic, .message_encoding = spec.message_encoding, .metadata = spec.metadata}};
  mcap::write_tag({recording_, writer_, spec.number, spec.role, /*copy=*/false, spec.carry},
                  body.channel.metadata);
  return append(Kind::stream, spec.number, 0, encode(body).bytes());
}

Journal::Word Journal::add_sink(const SinkOptions& content) {
  return append(Kind::sink, 0, 0,
                encode(journal::Filter{set_of(content.topics), set_of(content.exclude)}).bytes());
}

Mapping Journal::add_ring(size_t capacity) {
  Mapping memory = allocate(Ring::memory_for(capacity), Place::at_end);
  if (memory.bytes().empty()) return memory;
  append(Kind::ring, static_cast<uint32_t>(std::countr_zero(capacity)), memory.offset(), {});
  return memory;
}

Mapping Journal::add_parcel(size_t size) { return allocate(size, Place::anywhere); }

Mapping Journal::allocate(size_t size, Place place) {
  // Not under our lock, since a large one takes long.
  Result<Mapping> memory = file_->allocate(size, place);
  if (memory.ok()) return *std::move(memory);
  const std::scoped_lock lock(mutex_);
  note(memory.status());
  return {};
}

void Journal::note(const Status& error) {
  if (error_.ok() && !is_removed_) error_ = within("a crash would now lose messages", error);
}

Journal::Word Journal::append(Kind kind, uint32_t number, uint64_t word, Bytes body) {
  const std::scoped_lock lock(mutex_);
  if (const size_t needed = Entry::footprint(body.size()) + sizeof(Entry); needed > rest_.size()) {
    Result<Mapping> next = file_->allocate(std::max(needed, catalog_part_size), Place::at_end);
    if (!next.ok()) {
      note(next.status());
      return Word(nowhere_);
    }
    put(Kind::jump, 0, next->offset(), {});
    rest_ = catalog_.emplace_back(*std::move(next)).bytes();
  }
  return put(kind, number, word, body);
}

Journal::Word Journal::put(Kind kind, uint32_t number, uint64_t word, Bytes body) {
  auto* const entry =
      new (rest_.data()) Entry{Kind::end, number, static_cast<uint32_t>(body.size()),
                               Entry::crc_of(kind, number, body), word};
  std::ranges::copy(body, rest_.data() + sizeof *entry);
  std::atomic_ref(entry->kind).store(kind, std::memory_order_release);
  rest_ = rest_.subspan(Entry::footprint(body.size()));
  return Word(entry->word);
}

Status Journal::take_error() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(error_, {});
}

void Journal::remove() {
  const std::scoped_lock lock(mutex_);
  is_removed_ = true;
  file_->remove();
}

}  // namespace tailrace::detail
