#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "source/formats.h"
#include "store/store_set.h"
#include "support/expect.h"

namespace tailrace::test {

/// What that version of Rerun wrote for tests/formats/rerun/write_fixtures.py.
inline std::string rerun_fixture(const std::string& version) {
  std::ifstream file(TAILRACE_RERUN_FIXTURES "/" + version + ".rrd", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline auto rerun_versions() {
  return testing::Values("0.23.4", "0.24.1", "0.28.2", "0.36.2", "0.47.0");
}

struct MemoryFile final : InputFile {
  Result<uint64_t> size() const override { return content.size(); }
  Result<size_t> read_at(uint64_t offset, std::span<std::byte> out) const override {
    if (offset >= content.size()) return size_t{0};
    return content.copy(reinterpret_cast<char*>(out.data()), out.size(), offset);
  }

  std::string content;
};

/// Reads a file in memory into stores.
class Reading {
 public:
  explicit Reading(std::string content = "", size_t memory_limit = size_t{64} << 20)
      : residency(std::make_shared<store::Residency>(memory_limit)) {
    file->content = std::move(content);
  }

  Status poll(bool stop_at_first_end = false) {
    if (!reader) {
      TR_ASSIGN(reader, source::open_reader(
                            {.context = {residency, problems}, .path = "run.rrd", .file = file},
                            /*is_whole=*/false));
    }
    Progress progress;
    return reader ? reader->poll(emit(), {progress, {}, true, stop_at_first_end}) : Status();
  }

  source::FileReader::Emit emit() {
    return [this](source::Updates updates) {
      for (auto& [id, update] : updates) {
        update.recording.id = id;
        std::ranges::copy(update.chunks, std::back_inserter(chunks));
        clears += update.clears.size();
        EXPECT_TRUE(ok(stores.apply(update)));
      }
    };
  }

  bool is_finished() const {
    return reader && reader->status().state == source::FileStatus::State::finished;
  }

  const std::shared_ptr<MemoryFile> file = std::make_shared<MemoryFile>();
  const std::shared_ptr<store::Residency> residency;
  const std::shared_ptr<Problems> problems = std::make_shared<Problems>();
  std::unique_ptr<source::FileReader> reader;
  store::StoreSet stores;
  std::vector<store::ChunkPtr> chunks;  ///< All that were emitted as new.
  size_t clears = 0;
};

}  // namespace tailrace::test
