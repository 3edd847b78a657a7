#include "source/formats.h"

#include <filesystem>

#include "source/mcap_file.h"
#include "source/rrd/frame.h"
#include "source/rrd/rrd_file.h"

namespace tailrace::source {

bool begins_with(const InputFile& file, std::string_view start) {
  const Result<Buffer> head = file.read(0, start.size());
  return head.ok() && to_text(head->bytes()) == start;
}

Result<std::unique_ptr<FileReader>> open_reader(const FileReader::Setup& setup, bool is_whole) {
  TR_ASSIGN(const uint64_t size, setup.file->size());
  if (size < mcap::magic.size() && !is_whole) return nullptr;
  if (begins_with(*setup.file, rrd::magic)) return rrd::open_file(setup);
  TR_TRY(mcap::check_file(*setup.file));
  return std::make_unique<McapFile>(setup);
}

bool looks_like_recording(const std::string& path) {
  const std::string name = ascii_lower(std::filesystem::path(path).filename().string());
  if (name.starts_with('.')) return false;
  for (const auto* ending : {".mcap", ".mcap.zstd", ".mcap.zst", ".rrd"}) {
    if (name.ends_with(ending)) return true;
  }
  const auto file = open_input(path);
  return file.ok() && begins_with(**file, mcap::magic);
}

}  // namespace tailrace::source
