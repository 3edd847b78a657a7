#pragma once

#include "columns/column.h"
#include "source/rrd/budget.h"
#include "tailrace/status.h"

namespace tailrace::source::rrd {

/// A component's validated column, as a list with a batch of instances in each row, made only of
/// the types that columns/unify.h takes. It shares memory with `component` where it can.
Result<Column> to_batches(const arrow::Array& component, Budget& budget);

/// What to do with a batch of more than one instance.
enum class Surplus : bool { take_first, give_null };

/// Each batch's only instance. Null for an empty batch.
Result<Column> to_instances(const arrow::ArrayData& batches, Surplus surplus, Budget& budget);

}  // namespace tailrace::source::rrd
