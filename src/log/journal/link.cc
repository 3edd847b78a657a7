#include "log/journal/link.h"

#include <filesystem>

#include "log/journal/catalog.h"
#include "log/journal/format.h"
#include "mcap/opening.h"

namespace tailrace::detail::journal {

namespace fs = std::filesystem;

std::optional<Link> Link::of(const InputFile& file, const std::string& path) {
  const std::optional<mcap::Opening> opening = mcap::read_opening(file);
  // The name is the file's word, so it must not lead to just anything.
  if (!opening || !opening->journal.ends_with(name_ending) ||
      opening->journal.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  std::error_code unknown;
  const fs::path folder = fs::weakly_canonical(path, unknown).parent_path();
  return Link{(folder / opening->journal).lexically_normal(), opening->file_id};
}

std::optional<Link> Link::of(const std::string& path) {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) return std::nullopt;
  const auto file = open_input(path);
  return file.ok() ? of(**file, path) : std::nullopt;
}

bool Link::is_abandoned() const {
  // It is looked for again, since a writer that ends well deletes it before it lets go.
  std::error_code unknown;
  return fs::is_regular_file(journal, unknown) && !is_being_written(journal) &&
         fs::exists(journal, unknown);
}

void Link::discard() const {
  if (!is_abandoned()) return;
  const auto file = open_input(journal);
  if (!file.ok()) return;
  const Result<Catalog> catalog = Catalog::read(**file);
  if (!catalog.ok() || !catalog->damage.ok() || catalog->open_files.size() != 1) return;
  std::error_code ignored;
  if (catalog->open_files.contains(file_id)) fs::remove(journal, ignored);
}

bool is_journal(const std::string& path) {
  std::error_code unknown;
  if (!path.ends_with(name_ending) || !fs::is_regular_file(path, unknown)) return false;
  const auto file = open_input(path);
  if (!file.ok()) return false;
  const Result<Buffer> start = (*file)->read(0, magic.size());
  return start.ok() && to_text(start->bytes()) == magic;
}

}  // namespace tailrace::detail::journal
