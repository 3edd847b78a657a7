#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tailrace/status.h"

/// Outputs that appear whole or not at all.
namespace tailrace::engine {

/// Has `write` fill a temporary file, which takes the place of `path` only if all went well. A path
/// that is no regular file, such as a pipe, is written directly. A loss of power leaves the old
/// file or the new, and after success the new. The new one has the old one's permissions, and a
/// link stays a link. A file that is named by a descriptor, as by /dev/stdout, is not replaced:
/// the whole output is written to the descriptor.
Status replace_file(const std::string& path,
                    const std::function<Status(const std::string& temporary)>& write);

/// Likewise for a folder that is new or empty. `name` is the last part of its path. `fill` must
/// sync its files. A folder that exists stays, and the files are moved into it.
Status create_folder(
    const std::string& path,
    const std::function<Status(const std::string& temporary, const std::string& name)>& fill);

/// Fails if create_folder() would, because something is in the way.
Status check_free_for_folder(const std::string& path);

/// Fails if `output` is one of these files under any name. "-" is standard input.
Status check_not_a_source(const std::string& output, std::span<const std::string> sources);

/// Likewise for all files that these files, folders, globs and addresses stand for, whether or not
/// they can be read.
Status check_not_in_sources(const std::string& output, std::vector<std::string> sources);

}  // namespace tailrace::engine
