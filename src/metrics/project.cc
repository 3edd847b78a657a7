#include "metrics/project.h"

#include <set>

#include "base/stop.h"

namespace tailrace::metrics {
namespace {

namespace fs = std::filesystem;

/// An edit that was refused may only have come before its topic, its column or its server.
constexpr std::chrono::seconds retry_pause{5};

bool is_file(const fs::path& path) {
  std::error_code unknown;
  return fs::is_regular_file(path, unknown);
}

/// One that cannot be read counts, so that its error is seen.
bool looks_like_view(const fs::path& path) {
  if (path.extension() != ".yaml" && path.extension() != ".yml") return false;
  if (path.filename().native().starts_with('.') || !is_file(path)) return false;
  const auto text = read_text(path);
  if (!text.ok()) return true;
  const auto file = YamlMap::parse(path, text->value_or(""));
  if (!file.ok()) return true;
  const Result<Placed> type = file->text("type");
  return type.ok() && !type->empty() ? type->text.starts_with("metric")
                                     : file->has("measures") || file->has("table");
}

}  // namespace

std::vector<fs::path> Project::folders() const { return {path_, path_ / "metrics"}; }

std::vector<std::string> Project::names() const {
  if (is_file(path_)) return {path_.stem()};
  std::set<std::string> names;
  for (const fs::path& folder : folders()) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (looks_like_view(entry->path())) names.insert(entry->path().stem());
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> Project::refresh_names() {
  std::vector<std::shared_ptr<Slot>> gone;  // Before the lock, as in find().
  const std::scoped_lock lock(mutex_);
  std::erase_if(slots_, [&](const auto& entry) {
    if (path_of(entry.first).ok()) return false;
    gone.push_back(entry.second);
    return true;
  });
  return names();
}

Result<fs::path> Project::path_of(const std::string& name) const {
  if (name == path_.stem() && is_file(path_)) return path_;
  std::vector<fs::path> found;
  if (name.find_first_of(std::string_view("/\0", 2)) == std::string::npos) {
    for (const fs::path& folder : folders()) {
      for (const char* extension : {".yaml", ".yml"}) {
        if (fs::path path = folder / (name + extension); is_file(path)) found.push_back(path);
      }
    }
  }
  if (found.size() > 1) std::erase_if(found, std::not_fn(looks_like_view));
  if (found.empty()) return unknown_name("view", printable(name), names());
  if (found.size() == 1) return found[0];
  return invalid_argument("two files have this view's name: ", found[0].native(), " and ",
                          found[1].native());
}

bool Project::needs_loading(const Slot& slot, const fs::path& path, uint64_t loads_seen) const {
  if (!slot.files.contains(path) || !are_unchanged(slot.files)) return true;
  // Callers that waited for a load share its outcome.
  if (slot.version.error.ok() || slot.loads != loads_seen) return false;
  if (!slot.version.last_good) return true;
  return !slot.is_loading && context_.now() - slot.loaded_at >= retry_pause;
}

Result<Project::Version> Project::find(const std::string& name, const std::stop_token& stop) {
  const Result<fs::path> path = path_of(name);
  Version replaced;  // Before the lock, since its end evicts and may disconnect.
  std::unique_lock lock(mutex_);
  if (!path.ok()) {
    if (const auto gone = slots_.extract(name)) replaced = gone.mapped()->version;
    return path.status();
  }
  if (!slots_.contains(name)) slots_[name] = std::make_shared<Slot>();
  const std::shared_ptr<Slot> slot = slots_[name];
  for (const uint64_t seen = slot->loads;;) {
    if (!needs_loading(*slot, *path, seen)) return slot->version;
    if (!slot->is_loading) break;
    if (!loaded_.wait(lock, stop, [&] { return !slot->is_loading; })) return interrupted();
  }

  slot->is_loading = true;
  FileTexts files;
  const auto load = [&]() -> Result<std::shared_ptr<Source>> {
    try {
      return loader_.load(*path, files, stop);
    } catch (const std::exception& error) {
      return unsupported(path->native(), ": ", error.what());
    }
  };
  lock.unlock();
  const Result<std::shared_ptr<Source>> source = load();
  lock.lock();
  slot->is_loading = false;
  loaded_.notify_all();
  if (source.status().code() == StatusCode::cancelled) return source.status();
  replaced = slot->version;
  slot->version = {source.ok() ? *source : replaced.last_good, source.status()};
  slot->files = std::move(files);
  slot->loaded_at = context_.now();
  ++slot->loads;
  return slot->version;
}

}  // namespace tailrace::metrics
