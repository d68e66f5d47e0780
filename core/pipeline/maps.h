#pragma once

#include "core/geo/map_frame.h"
#include "core/pipeline/graph/stored_units.h"
#include "core/pipeline/stages/ortho_stage.h"

// A project's finished maps, for the exports, the report and the window.
namespace maquette {

/// The sheet of a map of the ground.
[[nodiscard]] MapSheet levelSheetOf(const MapFrame& frame);

[[nodiscard]] TiledRaster storedRaster(RasterIndex index, StoredUnits blocks);

enum class MapLayer { Ortho, Surface, Terrain };

/// The workspace must outlive it. Any thread may use it.
class ProjectMaps {
public:
    /// Requires that the stage `elevation` is done.
    explicit ProjectMaps(const Workspace& workspace);

    [[nodiscard]] const ElevationModels& models() const { return *models_; }
    [[nodiscard]] const MapSheet& sheet() const { return models_->layout.sheet; }
    [[nodiscard]] const ContourLines& contours() const { return *contours_; }
    /// Null unless its stage is done.
    [[nodiscard]] const Orthophoto* ortho() const { return ortho_.get(); }

    [[nodiscard]] const TiledRaster& raster(MapLayer layer) const { return rasters_[int(layer)]; }
    [[nodiscard]] RasterGrid gridOf(MapLayer layer) const {
        return layer == MapLayer::Ortho ? models_->layout.pixels() : models_->layout.cells;
    }
    /// The map's heights, below which and above which a hundredth of the surface lies.
    [[nodiscard]] Vec2f heightRange() const { return heightRange_; }

    /// A part of a layer, and where it lies.
    template <class T>
    struct Part {
        Image<T> pixels;
        RasterGrid grid;
    };
    /// What lies within `window`, from the smallest overview whose pixels are no larger than its cells.
    template <class T>
    [[nodiscard]] Part<T> partOf(MapLayer layer, const RasterGrid& window) const;

private:
    std::shared_ptr<const ElevationModels> models_;
    std::shared_ptr<const ContourLines> contours_;
    std::shared_ptr<const Orthophoto> ortho_;
    std::array<TiledRaster, 3> rasters_;
    Vec2f heightRange_;
};

}  // namespace maquette
