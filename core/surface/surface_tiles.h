#pragma once

#include "core/surface/surface.h"
#include "core/surface/tiling.h"
#include "core/surface/trim.h"

namespace maquette {

/// What the depth maps see through in one tile.
struct TileFreeSpace {
    std::vector<std::uint32_t> samples;
    std::vector<surface::Key> bricks;
    std::vector<std::uint64_t> cells;  ///< For each of those bricks, a bit for each cell.
};

/// A tile's part of the contour, with all that the depth maps say about its vertices.
struct TileContour {
    TileFaces shape;
    std::vector<Vec3f> positions;
    std::vector<surface::Evidence> evidence;
    std::vector<Vec2f> sides;
};

/// Meshes a large cloud in two rounds over its tiles, each of which needs only the depth maps that see it.
/// The first settles the free space. Then all tiles solve the same equations, and their contours meet
/// exactly.
class SurfaceTiles {
public:
    /// The cloud must outlive it.
    SurfaceTiles(Backend& backend, const DeviceCloud& cloud, const SurfaceOptions& options);

    /// If there is only one, this class has nothing more to do: use `SurfaceSolver`.
    [[nodiscard]] const SceneTiles& tiles() const { return tiles_; }

    [[nodiscard]] TileFreeSpace freeSpaceOf(int tile, const std::vector<DepthView>& views);
    /// Ends the first round.
    void clear(const std::function<std::shared_ptr<const TileFreeSpace>(int tile)>& freeSpaceOf);

    /// It ends with `takeTile()`. This object and the depth maps must outlive it.
    [[nodiscard]] SurfaceSolver solverOf(int tile, const std::vector<DepthView>& views,
                                         const SurfaceOptions& options) const;
    /// Ends the second round. The solver trims and fairs the whole.
    [[nodiscard]] SurfaceSolver join(
        const std::function<std::shared_ptr<const TileContour>(int tile)>& contourOf,
        const SurfaceOptions& options);

private:
    Backend& backend_;
    surface::SortedSamples samples_;
    SceneTiles tiles_;
    surface::Volume volume_;  ///< It has no distances.
    Buffer<surface::Key> freeBricks_;
    Buffer<std::uint64_t> freeCells_;
};

namespace surface {

/// The faces whose first vertex belongs to a brick in the box.
[[nodiscard]] TileContour ownPartOf(Backend& backend, const Volume& volume, const Contour& contour,
                                    const Testimony& testimony, const TileBox& box);

}  // namespace surface
}  // namespace maquette
