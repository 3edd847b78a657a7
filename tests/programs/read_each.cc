// read_each [--follow] reads recordings from standard input, each after its 32-bit length, as the
// commands would read a file. For each it prints a line of JSON: the rows, the damage, the state.
// With --follow, the reader sees each one grow by a few bytes at a time.

#include <algorithm>
#include <iostream>

#include "base/errors.h"
#include "base/json_writer.h"
#include "source/formats.h"
#include "source/ledger.h"
#include "source/message_channel.h"

namespace tailrace::source {
namespace {

struct MemoryFile final : InputFile {
  std::string_view content;

  Result<uint64_t> size() const override { return content.size(); }
  Result<size_t> read_at(uint64_t offset, std::span<std::byte> out) const override {
    if (offset > content.size()) return size_t{0};
    return content.copy(reinterpret_cast<char*>(out.data()), out.size(), offset);
  }
};

Status write_rows(const std::vector<store::ChunkPtr>& chunks, JsonWriter& json) {
  for (const store::ChunkPtr& chunk : chunks) {
    TR_ASSIGN(const auto rows, chunk->load(store::Keep::no));
    for (const store::Row& row : rows->rows()) {
      json.begin_array().value(chunk->topic()).value(row.log_time);
      json.value(crc32(row.payload)).end_array();
    }
  }
  return {};
}

Status read(std::string_view content, bool follows, JsonWriter& json) {
  const auto file = std::make_shared<MemoryFile>();
  const Context context{std::make_shared<store::Residency>(0), std::make_shared<Problems>()};
  const FileReader::Setup setup{context, std::make_shared<ChannelPool>(context),
                                std::make_shared<Ledger>(), "run.mcap", file};
  std::vector<store::ChunkPtr> chunks;
  const auto take = [&](const Updates& updates) {
    for (const auto& [recording, update] : updates) {
      chunks.insert(chunks.end(), update.chunks.begin(), update.chunks.end());
      for (const auto& [parts, joined] : update.replacements) {
        for (const store::ChunkPtr& part : parts) std::erase(chunks, part);
        chunks.insert(chunks.end(), joined.begin(), joined.end());
      }
    }
  };
  std::unique_ptr<FileReader> reader;
  Progress progress;
  do {
    file->content = follows ? content.substr(0, file->content.size() + 13) : content;
    if (!reader) {
      TR_ASSIGN(reader, open_reader(setup, /*is_whole=*/true));
    }
    TR_TRY(reader->poll(take, {progress, {}, follows}));
  } while (file->content.size() < content.size());

  TR_TRY(write_rows(chunks, json.begin_object().key("rows").begin_array()));
  json.end_array().member("finished", reader->status().state == FileStatus::State::finished);
  std::string damage;
  for (const Problem& problem : context.problems->list()) {
    if (problem.is_damage()) damage += problem.describe();
  }
  json.member("damage", damage).end_object();
  return {};
}

}  // namespace
}  // namespace tailrace::source

int main(int argc, char** /*argv*/) try {
  std::ios::sync_with_stdio(false);
  for (uint32_t size = 0; std::cin.read(reinterpret_cast<char*>(&size), sizeof size);) {
    std::string content(size, '\0');
    std::cin.read(content.data(), size);
    std::string line;
    tailrace::JsonWriter json(line);
    if (const auto status = tailrace::source::read(content, argc > 1, json); !status.ok()) {
      line.clear();
      tailrace::JsonWriter(line).begin_object().member("error", status.message()).end_object();
    }
    std::cout << line << '\n';
  }
  return 0;
} catch (...) {
  return 2;
}
