#pragma once

#include "metrics/connector.h"

/// Their settings are in docs/fleet.md.
namespace tailrace::metrics {

Driver postgres_driver();
Driver trino_driver();

}  // namespace tailrace::metrics
