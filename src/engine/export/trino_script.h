#pragma once

#include <string>

#include "engine/export/tables.h"

/// SQL for a catalog of Trino's Hive connector. Each script may be run any number of times.
namespace tailrace::engine::exporting {

/// Creates the tables, and finds their partitions. `folder` is the export's absolute path.
std::string define_tables(const Tables& tables, const std::string& folder);

/// Brings the tables' lists of robots and days up to date.
std::string find_partitions(const Tables& tables);

}  // namespace tailrace::engine::exporting
