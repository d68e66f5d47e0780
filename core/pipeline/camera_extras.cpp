#include "core/pipeline/camera_extras.h"

#include "core/base/text.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/georeference.h"
#include "core/pipeline/parts.h"

namespace maquette {

void writeOtherParts(const Workspace& workspace, const std::filesystem::path& folder) {
    if (workspace.project().kind != "photos") return;
    const auto parts = workspace.result<std::vector<SparseModel>>("cameras", kOtherModelsPart);
    std::vector<std::string> names;
    for (const Photo& photo : workspace.photos()) names.push_back(photo.name);
    for (std::size_t index = 0; parts && index < parts->size(); ++index)
        writeColmap(folder / ("part-" + std::to_string(index + 2)), (*parts)[index], names);
}

bool writeOnMap(const Workspace& workspace, const std::filesystem::path& path, Geometry& geometry) {
    const auto reference = extensionOf(path) == ".las" ? georeferenceOf(workspace) : nullptr;
    if (!reference) return false;
    geometry.origin += reference->origin;
    writeGeometry(path, geometry, {.crsWkt = reference->crs.wkt});
    return true;
}

}  // namespace maquette
