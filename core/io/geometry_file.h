#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/geo_keys.h"
#include "core/base/geometry.h"

namespace maquette {

/// What a survey says of its points beside place and colour. A list is empty, or has a value for each point.
struct PointRecords {
    /// With the meanings that LAS 1.4 gives them. The flags are those of its byte 15; the angle is in
    /// degrees.
    enum Field { kIntensity, kClass, kFlags, kReturn, kReturns, kScanAngle, kUserData, kSource, kFieldCount };
    static constexpr int kWithheld = 4;  ///< The flag of a point that is deleted.

    std::array<std::vector<float>, kFieldCount> fields;
    std::vector<double> times;
    bool isStandardTime = false;  ///< Else they are seconds of the GPS week.
};

/// What a LAS file's header says, for the file that is made from it.
struct LasHeader {
    Vec3d scale, offset;
    int day = 0, year = 0;
};

/// A place where the scanner stood, in the file's coordinates, and the end of the points that it measured.
struct Station {
    Vec3d position;
    std::size_t end = 0;
};

/// What a file holds beside a `Geometry`. Every field may be empty.
struct GeometryExtras {
    std::string crsWkt;  ///< The coordinate reference system. Survey formats alone can be given one.
    GeoKeys geoKeys;     ///< The same in an older form, which `geo::wktOf` turns into the first.
    std::vector<Vec3f> remainders;  ///< For each position, what rounding it to a float has lost.
    Vec3d steps;                    ///< How finely the file gives each axis; 0 where floats hold it.
    PointRecords records;
    std::optional<LasHeader> las;
    std::vector<Station> stations;
    std::vector<Warning> warnings;  ///< What the reader left out.
    /// Whether to mark the file as a model of Maquette's, rather than as data.
    bool isReconstruction = true;
    std::vector<float> distances;  ///< For each position, from a reference. PLY alone is given them.
};

/// What a file is read for.
enum class ReadFor {
    Use,           ///< No steps and records, and no points that the file marks as deleted or invalid.
    Converting,    ///< With steps and records.
    ConvertingAll  ///< With the deleted points too, for a format that can mark them.
};

/// Whether the extension is that of a cloud or mesh. TXT and GLB do not count: they are read only when named.
[[nodiscard]] bool hasGeometryExtension(const std::filesystem::path& path);

/// LAS, LAZ, COPC and E57, which hold a coordinate system and classes.
[[nodiscard]] bool isSurveyFormat(const std::filesystem::path& path);

/// Whether a PLY, OBJ, STL or LAS file has the mark of a model that Maquette made.
[[nodiscard]] bool isReconstruction(const std::filesystem::path& path);

/// Reads the formats of docs/formats.md. Polygons become triangles, and points that are not finite are left
/// out. Far-off coordinates get an origin near their middle. Throws the Errors `unreadable`,
/// `unknown_format`, `truncated`, `bad_geometry` and `no_pdal`.
[[nodiscard]] Geometry readGeometry(const std::filesystem::path& path, GeometryExtras* extras = nullptr,
                                    ReadFor purpose = ReadFor::Use);

/// Throws the Error `unknown_format` unless `writeGeometry` knows the extension, or `no_pdal`.
void checkGeometryOutput(const std::filesystem::path& path);

/// Writes PLY, OBJ, STL, XYZ or a survey format, by extension, whole or not at all. Returns warnings about
/// what the format cannot hold. STL needs faces, or the Error is `no_faces`.
std::vector<Warning> writeGeometry(const std::filesystem::path& path, const Geometry& geometry,
                                   const GeometryExtras& extras = {});

}  // namespace maquette
