#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/geometry.h"

namespace maquette {

/// What a file holds beside a `Geometry`. Every field may be empty.
struct GeometryExtras {
    std::string crsWkt;              ///< The coordinate reference system. LAS alone holds one.
    std::vector<Vec3f> remainders;   ///< For each position, what rounding it to a float has lost.
    std::optional<Vec3d> viewpoint;  ///< Where the sensor stood, in the file's coordinates.
    std::vector<Warning> warnings;   ///< What the reader left out.
    bool isReconstruction =
        true;  ///< Whether to mark the file as a model of Maquette's, rather than as data.
};

/// Whether the extension is that of a cloud or mesh. TXT does not count: it is read only when named.
[[nodiscard]] bool hasGeometryExtension(const std::filesystem::path& path);

/// Whether a PLY, OBJ, STL or LAS file has the mark of a model that Maquette made.
[[nodiscard]] bool isReconstruction(const std::filesystem::path& path);

/// Reads PLY, OBJ, STL, PCD, LAS, XYZ, PTS, CSV or TXT. Polygons become triangles, and points that are not
/// finite are left out. Far-off coordinates get an origin near their middle. Throws the Errors `unreadable`,
/// `unknown_format`, `truncated` and `bad_geometry`.
[[nodiscard]] Geometry readGeometry(const std::filesystem::path& path, GeometryExtras* extras = nullptr);

/// Throws the Error `unknown_format` unless `writeGeometry` knows the extension.
void checkGeometryOutput(const std::filesystem::path& path);

/// Writes PLY, OBJ, STL, LAS or XYZ, by extension, whole or not at all. Returns warnings about what the
/// format cannot hold. STL needs faces, or the Error is `no_faces`.
std::vector<Warning> writeGeometry(const std::filesystem::path& path, const Geometry& geometry,
                                   const GeometryExtras& extras = {});

}  // namespace maquette
