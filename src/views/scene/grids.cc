// Occupancy grids and Foxglove's grids.

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "views/cells.h"
#include "views/scene/packed.h"
#include "views/scene/readers.h"

namespace tailrace::views::scene {
namespace {

using columns::Cell;

Result<Shapes> only(Grid grid, const Cell& pose) {
  Shapes shapes;
  if (grid.rows == 0 || grid.columns == 0) return shapes;
  if (grid.cell_size[0] <= 0 || grid.cell_size[1] <= 0) {
    return damaged("its cells measure ", grid.cell_size[0], " by ", grid.cell_size[1]);
  }
  shapes.push_back({std::move(grid), read_pose(pose)});
  return shapes;
}

/// ROS's encodings give int8, and JSON any integers.
std::vector<int8_t> read_occupancy(const Cell::Elements& list) {
  if (list.count == 0) return {};
  if (list.column->type->id() == arrow::Type::INT8) {
    const int8_t* first = list.column->GetValues<int8_t>(1) + list.first;
    return {first, first + list.count};
  }
  std::vector<int8_t> cells(list.count);
  for (int64_t i = 0; i < list.count; ++i) {
    cells[i] = static_cast<int8_t>(Cell(*list.column, list.first + i).integer().value_or(-1));
  }
  return cells;
}

}  // namespace

Result<Shapes> read_occupancy_grid(const store::Latest& message, const Reading& reading) {
  const Cell info = message["info"];
  const auto extent = [&](std::string_view name) {
    return static_cast<uint32_t>(info[name].integer().value_or(0));
  };
  const double resolution = number(info["resolution"]);
  Grid grid{extent("height"), extent("width"), {resolution, resolution}};
  const Cell::Elements cells = message["data"].elements();
  if (std::cmp_not_equal(cells.count, uint64_t{grid.rows} * grid.columns)) {
    return damaged("its data has ", count_of(cells.count, "cell"), ", but it is ", grid.columns,
                   " by ", grid.rows);
  }
  TR_TRY(check_room("it", cells.count, reading.room));
  grid.occupancy = read_occupancy(cells);
  return only(std::move(grid), info["origin"]);
}

Result<Shapes> read_foxglove_grid(const store::Latest& message, const Reading& reading) {
  const Members members(message, "a grid");
  PackedLayout layout{.fields = read_foxglove_fields(message["fields"])};
  TR_ASSIGN(const Bytes data, members.blob("data"));
  if (data.empty()) return Shapes();
  TR_ASSIGN(layout.columns, members.count("column_count"));
  TR_ASSIGN(layout.stride, members.count("cell_stride"));
  TR_ASSIGN(layout.row_stride, members.count("row_stride"));
  if (layout.row_stride == 0 || data.size() % layout.row_stride != 0) {
    return damaged("its data has ", count_of(data.size(), "byte"),
                   ", which is not a multiple of its row_stride of ", layout.row_stride);
  }
  layout.rows = data.size() / layout.row_stride;
  const Vector3 size = read_vector(message["cell_size"]);
  Grid grid{
      static_cast<uint32_t>(layout.rows), static_cast<uint32_t>(layout.columns), {size.x, size.y}};
  TR_ASSIGN(const Packed cells, Packed::open(std::move(layout), data));
  TR_TRY(check_room("it", cells.size() * sizeof(Color), reading.room));
  TR_ASSIGN(Coloring coloring, cells.coloring(reading.color_by, {}));
  grid.fields = cells.names();
  grid.colors = std::move(coloring.colors);
  grid.values = std::move(coloring.values);
  if (grid.values) find_range(*grid.values);
  return only(std::move(grid), message["pose"]);
}

}  // namespace tailrace::views::scene
