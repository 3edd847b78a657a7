#include "metrics/loader.h"

#include <algorithm>

#include "base/file.h"
#include "base/utf8.h"
#include "metrics/connector_file.h"

namespace tailrace::metrics {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t largest_file = 1 << 20;

struct File {
  fs::path path;
  std::string text;
};

/// The project that a view in `folder` belongs to.
fs::path root_of(const fs::path& folder) {
  std::error_code unknown;
  const bool is_nested =
      fs::weakly_canonical(folder.empty() ? "." : folder, unknown).filename() == "metrics";
  return is_nested ? (folder / "..").lexically_normal() : folder;
}

Result<std::optional<File>> read_first(const std::vector<fs::path>& paths, FileTexts& files) {
  for (const fs::path& path : paths) {
    std::optional<std::string>& text = files[path];
    TR_ASSIGN(text, read_text(path));
    if (text) return File{path, *text};
  }
  return std::nullopt;
}

/// In the folder for its kind, or else beside the view.
std::vector<fs::path> places_of(const std::string& file, const char* kind, const fs::path& folder) {
  return {(root_of(folder) / kind / file).lexically_normal(), (folder / file).lexically_normal()};
}

Status read_model(View& view, const fs::path& folder, FileTexts& files) {
  const std::string& name = view.model.text;
  const auto paths = places_of(name.ends_with(".sql") ? name : name + ".sql", "models", folder);
  TR_ASSIGN(const auto file, read_first(paths, files));
  if (!file)
    return view.model.place.error("no file is at ", paths[0].native(), " or ", paths[1].native());
  view.model.place.text += concat(": ", file->path.native());
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string_view text = file->text;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (!is_utf8_without_null(text)) return view.model.place.error("not valid UTF-8 text");
  view.model_sql = without_terminator(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  return {};
}

}  // namespace

Result<std::optional<std::string>> read_text(const fs::path& path) {
  if (std::error_code unknown; !fs::is_regular_file(path, unknown)) return std::nullopt;
  TR_ASSIGN(const auto file, open_input(path));
  TR_ASSIGN(const uint64_t size, file->size());
  if (size > largest_file)
    return invalid_argument(path.native(), ": over 1 MiB, which is no view, model or connector");
  std::string text(size, '\0');
  TR_ASSIGN(const size_t count, file->read_at(0, std::as_writable_bytes(std::span(text))));
  text.resize(count);
  return text;
}

bool are_unchanged(const FileTexts& files) {
  return std::ranges::all_of(files, [](const auto& file) {
    const auto text = read_text(file.first);
    return (text.ok() ? *text : std::nullopt) == file.second;
  });
}

Result<std::shared_ptr<Connector>> Loader::find_connector(const Placed& name,
                                                          const fs::path& folder,
                                                          FileTexts& files) {
  std::error_code unknown;
  std::vector<Driver> drivers = file_drivers(
      fs::absolute(root_of(folder) / "", unknown).lexically_normal(), context_.take_turn);
  if (name.text == "parquet" || name.text == "csv") {
    TR_ASSIGN(auto built_in, std::ranges::find(drivers, name.text, &Driver::name)->open({}));
    return std::shared_ptr<Connector>(std::move(built_in));
  }
  std::vector<fs::path> paths = places_of(name.text + ".yaml", "connectors", folder);
  for (const fs::path& path : places_of(name.text + ".yml", "connectors", folder))
    paths.push_back(path);
  TR_ASSIGN(const auto file, read_first(paths, files));
  if (!file) {
    return name.place.error("it is none of recordings, parquet and csv, and no file is at ",
                            paths[0].native(), " or ", paths[1].native());
  }
  const std::scoped_lock lock(mutex_);
  std::erase_if(connectors_, [](const auto& each) { return each.second.expired(); });
  std::weak_ptr<Connector>& known = connectors_[cache::spell(file->path.native(), file->text)];
  if (auto shared = known.lock()) return shared;
  drivers.insert(drivers.end(), drivers_.begin(), drivers_.end());
  TR_ASSIGN(const YamlMap map, YamlMap::parse(file->path, file->text));
  TR_ASSIGN(auto connector, open_connector(map, drivers));
  known = connector;
  return connector;
}

Result<std::shared_ptr<Source>> Loader::load(const fs::path& path, FileTexts& files,
                                             const std::stop_token& stop) {
  TR_ASSIGN(const auto file, read_first({path}, files));
  if (!file) return not_found("no file is at ", path.native());
  TR_ASSIGN(const YamlMap map, YamlMap::parse(path, file->text));
  TR_ASSIGN(View view, parse_view(map));
  if (!view.model.empty()) TR_TRY(read_model(view, path.parent_path(), files));
  std::shared_ptr<Source> source;
  if (view.connector.empty() || view.connector.text == recordings_connector) {
    source = make_recording_source(context_, std::move(view));
  } else {
    TR_ASSIGN(const auto connector, find_connector(view.connector, path.parent_path(), files));
    source = make_external_source(context_, std::move(view), connector);
  }
  TR_TRY(source->check(stop));
  return source;
}

}  // namespace tailrace::metrics
