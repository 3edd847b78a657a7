#include "log/journal/link.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/errors.h"
#include "base/file.h"
#include "log/journal/catalog.h"
#include "log/journal/format.h"
#include "mcap/opening.h"

namespace tailrace::detail::journal {

namespace fs = std::filesystem;

Result<std::optional<Link>> Link::of(const InputFile& file, const std::string& path) {
  TR_ASSIGN(const std::optional<mcap::Opening> opening, mcap::read_opening(file));
  // The name is the file's word, so it must not lead to just anything.
  if (!opening || !opening->journal.ends_with(name_ending) ||
      opening->journal.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(path, error).parent_path();
  if (error) return os_error("cannot find", path, error);
  return Link{(folder / opening->journal).lexically_normal(), opening->file_id};
}

std::optional<Link> Link::of(const std::string& path) {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) return std::nullopt;
  const auto file = open_input(path);
  if (!file.ok()) return std::nullopt;
  const auto link = of(**file, path);
  return link.ok() ? *link : std::nullopt;
}

Result<bool> Link::is_abandoned() const {
  const auto is_there = [this]() -> Result<bool> {
    std::error_code error;
    const fs::file_status status = fs::status(journal, error);
    if (error == std::errc::io_error) return os_error("cannot examine", journal, error);
    return fs::is_regular_file(status);
  };
  TR_ASSIGN(const bool was_there, is_there());
  if (!was_there) return false;
  TR_ASSIGN(const bool has_writer, is_being_written(journal));
  // It is looked for again, since a writer that ends well deletes it before it lets go.
  return has_writer ? false : is_there();
}

void Link::discard() const {
  if (const Result<bool> abandoned = is_abandoned(); !abandoned.ok() || !*abandoned) return;
  const auto file = open_input(journal);
  if (!file.ok()) return;
  const Result<Catalog> catalog = Catalog::read(**file);
  if (!catalog.ok() || !catalog->damage.ok()) return;
  const auto own = catalog->open_files.find(file_id);
  const bool is_open = own != catalog->open_files.end();
  if (catalog->open_files.size() == (is_open ? 1 : 0)) {
    std::error_code ignored;
    fs::remove(journal, ignored);
  } else if (is_open) {
    const uint64_t none = 0;
    const Descriptor editing(::open(journal.c_str(), O_WRONLY | O_CLOEXEC));
    std::ignore =
        ::pwrite(editing.get(), &none, sizeof none, static_cast<off_t>(own->second.id_offset));
  }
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
