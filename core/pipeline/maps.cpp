#include "core/pipeline/maps.h"

#include "core/base/statistics.h"
#include "core/project/soundness.h"

namespace maquette {

MapSheet levelSheetOf(const MapFrame& frame) {
    return {frame.flatFromWorld(), frame.worldFromFlat(), frame.origin(), frame.system().unitM,
            frame.system().heightUnitM};
}

TiledRaster storedRaster(RasterIndex index, StoredUnits blocks) {
    return {std::move(index), [blocks = std::move(blocks)](std::size_t number) {
                auto block = blocks.read<RasterBlock>(number);
                requireSound(block->size() == 4);
                return block;
            }};
}

ProjectMaps::ProjectMaps(const Workspace& workspace)
    : models_(workspace.results().read(kElevation)),
      contours_(workspace.results().read(kContours)),
      ortho_(workspace.results().read(kOrtho)) {
    requireSound(models_ && contours_);
    const StageStatus& elevation = workspace.stage("elevation");
    rasters_[int(MapLayer::Surface)] = storedRaster(models_->surface, {workspace, elevation, kSurfaceBlocks});
    rasters_[int(MapLayer::Terrain)] = storedRaster(models_->terrain, {workspace, elevation, kTerrainBlocks});
    if (ortho_)
        rasters_[int(MapLayer::Ortho)] =
            storedRaster(ortho_->colors, {workspace, workspace.stage("ortho"), kOrthoBlocks});
    const RasterShape& shape = models_->surface.shape;
    const int last = shape.levelCount() - 1;
    std::vector<float> heights = raster(MapLayer::Surface).window<float>(last, {}, shape.sizeAt(last)).pixels;
    std::erase_if(heights, [](float height) { return std::isnan(height); });
    heightRange_ = {quantile(heights, 0.01), quantile(heights, 0.99)};
}

template <class T>
ProjectMaps::Part<T> ProjectMaps::partOf(MapLayer layer, const RasterGrid& window) const {
    RasterGrid grid = gridOf(layer);
    int level = 0;
    for (; level + 1 < raster(layer).index.shape.levelCount() && 2 * grid.cell <= window.cell; ++level)
        grid = grid.coarser(2);
    const auto within = [&](Vec2d corner, double margin) {
        const Vec2d at = grid.cellAt(window.placeOf(corner));
        return Vec2i{int(clampTo<double>(at.x + margin, 0, grid.width)),
                     int(clampTo<double>(at.y + margin, 0, grid.height))};
    };
    const Vec2i first = within({}, -1),
                size = within({double(window.width), double(window.height)}, 2) - first;
    return {raster(layer).template window<T>(level, first, size), grid.window(first, size)};
}

template ProjectMaps::Part<float> ProjectMaps::partOf(MapLayer, const RasterGrid&) const;
template ProjectMaps::Part<Rgba8> ProjectMaps::partOf(MapLayer, const RasterGrid&) const;

}  // namespace maquette
