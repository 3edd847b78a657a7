#include "views/scene/resources.h"

namespace tailrace::views::scene {

Result<Shape> read_mesh_resource(cache::Scope& /*scope*/, std::string_view address,
                                 size_t /*room*/) {
  return not_found("no package path leads to \"", printable(address), '"');
}

}  // namespace tailrace::views::scene
