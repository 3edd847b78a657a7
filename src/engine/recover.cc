#include "engine/recover.h"

#include <filesystem>
#include <set>

#include "engine/merge/write.h"
#include "engine/replace_file.h"

namespace tailrace::engine {
namespace {

/// Only the blocks at hand are worth holding.
constexpr size_t memory_limit = size_t{64} << 20;

Status check_paths(const RecoverOptions& options) {
  namespace fs = std::filesystem;
  if (options.output.empty() || options.output == "-") {
    return invalid_argument("the output must be a path");
  }
  std::error_code error;
  for (const std::string& path : {options.input, options.output}) {
    if (fs::is_directory(path, error)) return invalid_argument(path, " is a folder: name a file");
  }
  // The sources would take it for a glob or an address.
  if (options.input != "-" && !fs::exists(fs::status(options.input, error))) {
    return not_found("cannot open ", options.input, ": ", error.message());
  }
  if (!check_not_a_source(options.output, {&options.input, 1}).ok()) {
    return invalid_argument("the output ", options.output, " is the input: name another file");
  }
  return {};
}

}  // namespace

Result<RecoverReport> recover(const RecoverOptions& options,
                              const std::shared_ptr<Problems>& problems, Progress& progress) {
  TR_TRY(check_paths(options));
  const source::Context context{std::make_shared<store::Residency>(memory_limit), problems};
  context.residency->budget().reserve_for_caches(memory_limit / 2);
  source::Sources sources({{options.input}}, context, progress);
  TR_ASSIGN(const auto input, merging::Input::read(sources, {}, options.stop));

  // A header that was lost tells nothing.
  const source::FileStatus& file = input.files().front()->status();
  const bool has_header = !file.profile.empty() || !file.library.empty();
  TR_ASSIGN(
      const MergeReport merged,
      merging::write_file(
          input, has_header ? file.profile : input.profile(),
          {.output = options.output, .compression = options.compression, .stop = options.stop},
          progress));

  uint64_t listed = 0;
  for (const merging::ChunkPtr& chunk : input.chunks()) listed += chunk->info().row_count;
  std::set<std::string_view> topics;
  for (const merging::OutputChannel& channel : input.channels()) topics.insert(channel.spec.topic);
  return RecoverReport{merged.messages, topics.size(), listed - std::min(listed, merged.messages)};
}

}  // namespace tailrace::engine
