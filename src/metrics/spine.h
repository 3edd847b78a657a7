#pragma once

#include <optional>

#include "metrics/plan.h"

namespace tailrace::metrics {

/// Turns the starts of grains, as the plan's aggregation gives them, into timestamps.
void place_grains(const Plan& plan, Rows& rows);

/// Joins the rows of the two ranges on their keys, and fills the gaps, as the plan asks. The n-th
/// grain of one range meets the n-th of the other. Both have been through place_grains().
Result<Rows> compare_and_fill(const Plan& plan, const Rows& current,
                              const std::optional<Rows>& previous);

}  // namespace tailrace::metrics
