#include "views/robot/model_files.h"

#include <algorithm>

#include "base/file.h"
#include "base/utf8.h"
#include "views/model.h"
#include "views/robot/packages.h"
#include "views/scene/parts.h"

namespace tailrace::views::robot {
namespace {

namespace fs = std::filesystem;

struct ModelFile {
  fs::path path;
  std::string format;  ///< Its extension, in lower case.
  uintmax_t size = 0;
  std::string version;
};

Result<ModelFile> find_model(cache::Scope& scope, std::string_view address) {
  constexpr auto formats = std::to_array<std::string_view>({"stl", "obj", "dae", "gltf", "glb"});
  ModelFile file{.format = ascii_lower(address.substr(address.find_last_of('.') + 1))};
  if (std::ranges::count(formats, file.format) == 0)
    return unsupported("only .stl, .obj, .dae, .gltf and .glb files are read");
  TR_ASSIGN(file.path, locate_file(scope, address));
  // It fails for all but a regular file. Opening a pipe would wait for ever.
  std::error_code error;
  file.size = fs::file_size(file.path, error);
  if (error) return not_found("its package has no such file; check --package-path");
  file.version = cache::spell(file.path.native(), file.size,
                              fs::last_write_time(file.path, error).time_since_epoch().count());
  return file;
}

Result<scene::Shapes> import_file(const ModelFile& file, size_t room) {
  TR_TRY(check_room("its file", file.size, room));
  TR_ASSIGN(const auto input, open_input(file.path));
  TR_ASSIGN(const Buffer content, input->read(0, file.size));
  if (file.format == "dae") {
    TR_ASSIGN(Mesh mesh, import_collada(content.bytes(), room));
    return scene::Shapes{scene::to_shape(std::move(mesh))};
  }
  TR_ASSIGN(scene::Shapes parts,
            scene::import_shapes(content.bytes(), "model/" + file.format, room));
  std::ranges::for_each(parts, scene::turn_upright);
  return parts;
}

/// One file serves all the links and markers that name it.
struct Model {
  scene::Shapes parts;

  size_t bytes() const {
    size_t total = sizeof *this + heap_bytes(parts);
    for (const scene::Shape& part : parts)
      total += std::get<scene::Triangles>(part.geometry).mesh->held_bytes();
    return total;
  }
};

View<Model> resolve_model(cache::Scope& scope, std::string_view address, size_t room) {
  TR_ASSIGN(const ModelFile file, find_model(scope, address));
  return scope.resolve<Model>({"model_file", file.version}, [&](cache::Scope&) -> Result<Model> {
    TR_ASSIGN(scene::Shapes parts, import_file(file, room));
    return Model{std::move(parts)};
  });
}

}  // namespace

Result<scene::Shapes> read_model_file(cache::Scope& scope, std::string_view address, size_t room) {
  const View<Model> model = resolve_model(scope, address, room);
  if (model.ok()) return (*model)->parts;
  return within(concat("the mesh \"", printable(valid_utf8(address)), '"'), model.status());
}

std::string model_file_version(cache::Scope& scope, std::string_view address) {
  const Result<ModelFile> file = find_model(scope, address);
  return file.ok() ? file->version : "";
}

}  // namespace tailrace::views::robot
