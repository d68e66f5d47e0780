#pragma once

#include <optional>

#include "core/base/geometry.h"
#include "core/base/image.h"
#include "core/base/similarity.h"
#include "core/base/sparse_model.h"
#include "core/geo/map_warp.h"
#include "core/map/grid.h"
#include "core/map/options.h"

namespace maquette {

/// Points taken evenly from a cloud, in the world.
struct CloudSample {
    std::vector<Vec3f> positions, normals;
    std::vector<float> footprints;
};
[[nodiscard]] CloudSample sampleOfCloud(Backend& backend, const DeviceCloud& cloud);

/// How the sheet lies in the world, and on the map that is delivered.
struct MapSheet {
    MapWarp sheetFromWorld, worldFromSheet;
    Vec3d origin;                     ///< The map's coordinates of the sheet's.
    double unit = 1, heightUnit = 1;  ///< The map's, as lengths on the sheet.

    [[nodiscard]] Vec3d mapOf(Vec3d place) const {
        return origin + Vec3d{place.x / unit, place.y / unit, place.z / heightUnit};
    }
    [[nodiscard]] Vec3d placeOf(Vec3d onMap) const {
        const Vec3d offset = onMap - origin;
        return {offset.x * unit, offset.y * unit, offset.z * heightUnit};
    }
};

/// The sizes of everything. The three grids share their first corner.
struct MapLayout {
    MapSheet sheet;
    RasterGrid cells;             ///< Of the elevation models.
    int pixelsPerCell = 1;        ///< Of the orthophoto, along a side.
    int cellsPerCoarse = 1;       ///< The ground and the outline are found on a coarser grid.
    double spacing = 1;           ///< Of the cloud's points.
    double groundResolution = 1;  ///< The side of a full-size photo's pixel, or else the spacing.
    double metre = 1;             ///< On the sheet; a guess if the model has no scale.

    [[nodiscard]] RasterGrid pixels() const { return cells.finer(pixelsPerCell); }
    [[nodiscard]] RasterGrid coarse() const { return cells.coarser(cellsPerCoarse); }
};

/// On a layout's coarse grid.
struct CoarseTerrain {
    Image<float> heights;  ///< On the sheet; known everywhere.
    /// From 0.5 up where enough photos overlap. Beyond the surface model, as over woods or water that stereo
    /// has failed on, the orthophoto goes on there at the terrain's height.
    Image<float> margin;
    /// Above 0 where the surface model has a rough canopy. The orthophoto keeps to the terrain there too: on
    /// heights that are metres off, it would smear.
    Image<float> canopy;
};

/// Whether most of the cameras that are placed look straight at the sheet, as those of a survey flight do.
[[nodiscard]] bool looksDown(const SparseModel& cameras, const MapSheet& sheet);

/// `cameras` are in the world, and may be none. Throws the Error `bad_setting` for an absurd pixel size.
[[nodiscard]] MapLayout layOutMap(const MapSheet& sheet, const CloudSample& sample,
                                  const SparseModel& cameras, bool hasScale, const ElevationOptions& options);

/// Throws the Error `bad_setting` if a map of that extent would have far more pixels than `usefulCount`, the
/// number that its inputs can fill, or more than any program opens.
void checkPixelSize(double pixelSize, Vec2d extent, double usefulCount);

/// The median side of a pixel at the points that the cameras have in their frames, in the world; or 0.
[[nodiscard]] double groundResolutionOf(const SparseModel& cameras, const std::vector<Vec3f>& points);

/// Whether the floor faces down, as in a scan that does not say where its scanner stood.
[[nodiscard]] bool isInsideOut(const CloudSample& sample, Vec3d up);

/// Lays the plane through `point` at z = 0, with `normal` along z and as much of `up` along y as it can.
[[nodiscard]] Similarity planeFrame(Vec3d point, Vec3d normal, Vec3d up);

/// The frame of the upright plane that most of the points lie on; nothing if they show no wall.
[[nodiscard]] std::optional<Similarity> facadeFrame(const CloudSample& sample, Vec3d up);

}  // namespace maquette
