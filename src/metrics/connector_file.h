#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "metrics/connector.h"
#include "metrics/workspace.h"
#include "metrics/yaml_map.h"

namespace tailrace::metrics {

/// Those of local files, whose relative paths start from `root`.
std::vector<Driver> file_drivers(const std::filesystem::path& root, const TakeTurn& take_turn);

/// Opens what a file of `type: connector` declares. No error, now or later, holds a secret.
Result<std::shared_ptr<Connector>> open_connector(const YamlMap& file,
                                                  std::span<const Driver> drivers);

}  // namespace tailrace::metrics
