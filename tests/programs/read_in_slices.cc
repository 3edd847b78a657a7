// read_in_slices FILE COPY SEED SLICES writes FILE to COPY in that many slices, cut at random, and
// has one reader read on after each. It prints what a store would then hold, as a JSON object.

#include <algorithm>
#include <iostream>
#include <random>

#include "base/errors.h"
#include "base/json_writer.h"
#include "source/formats.h"
#include "source/ledger.h"
#include "source/message_channel.h"

namespace tailrace::source {
namespace {

struct Holdings {
  std::vector<store::ChunkPtr> chunks;
  std::vector<std::shared_ptr<const store::Channel>> channels;

  void take(const Updates& updates) {
    for (const auto& [recording, update] : updates) {
      channels.insert(channels.end(), update.channels.begin(), update.channels.end());
      chunks.insert(chunks.end(), update.chunks.begin(), update.chunks.end());
      for (const auto& [parts, joined] : update.replacements) {
        for (const store::ChunkPtr& part : parts) std::erase(chunks, part);
        chunks.insert(chunks.end(), joined.begin(), joined.end());
      }
    }
  }

  Status write(JsonWriter& json) const {
    json.key("latches").begin_object();
    for (const auto& channel : channels) json.member(channel->topic, channel->latch.load());
    json.end_object().key("rows").begin_array();
    for (const store::ChunkPtr& chunk : chunks) {
      TR_ASSIGN(const auto rows, chunk->load(store::Keep::no));
      if (rows->rows().size() != chunk->info().row_count) return damaged("a row count is wrong");
      for (const store::Row& row : rows->rows()) {
        json.begin_array().value(row.id.position).value(chunk->topic()).value(row.log_time);
        json.value(row.payload).end_array();
      }
    }
    json.end_array();
    return {};
  }
};

Result<std::string> read_in_slices(const std::string& path, const std::string& copy, uint64_t seed,
                                   size_t slices) {
  TR_ASSIGN(const auto original, open_input(path));
  TR_ASSIGN(const uint64_t size, original->size());
  std::mt19937_64 chance(seed);
  std::vector<uint64_t> ends = {size};
  while (ends.size() < slices) ends.push_back(chance() % size);
  std::ranges::sort(ends);

  TR_ASSIGN(const auto out, create_output(copy, IfExists::replace));
  TR_ASSIGN(const auto file, open_input(copy));
  // With no budget, each block is read from the file again.
  const Context context{std::make_shared<store::Residency>(0), std::make_shared<Problems>()};
  const FileReader::Setup setup{context, std::make_shared<ChannelPool>(context),
                                std::make_shared<Ledger>(), copy, file};
  std::unique_ptr<FileReader> reader;
  Holdings holdings;
  Progress progress;
  uint64_t written = 0;
  for (const uint64_t end : ends) {
    TR_ASSIGN(const Buffer slice, original->read(written, end - written));
    TR_TRY(out->write(slice.bytes()));
    written = end;
    if (!reader) {
      TR_ASSIGN(reader, open_reader(setup, /*is_whole=*/false));
    }
    if (!reader) continue;
    TR_TRY(reader->poll([&](const Updates& updates) { holdings.take(updates); },
                        {progress, {}, /*following=*/end < size}));
  }

  std::string text;
  JsonWriter json(text);
  TR_TRY(holdings.write(json.begin_object()));
  json.member("finished", reader && reader->status().state == FileStatus::State::finished);
  json.key("damage").begin_array();
  for (const Problem& problem : context.problems->list()) {
    if (problem.is_damage()) json.value(problem.describe());
  }
  json.end_array().end_object();
  return text;
}

}  // namespace
}  // namespace tailrace::source

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  const auto text = tailrace::source::read_in_slices(argv[1], argv[2], std::stoull(argv[3]),
                                                     std::stoull(argv[4]));
  std::cout << (text.ok() ? *text : text.status().message()) << '\n';
  return text.ok() ? 0 : 1;
} catch (...) {
  return 2;
}
