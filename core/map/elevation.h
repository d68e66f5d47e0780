#pragma once

#include <functional>

#include "core/base/solver.h"
#include "core/map/contours.h"
#include "core/map/ground.h"
#include "core/map/map_photos.h"

namespace maquette {
namespace maps {
class CanopySearch;
}

/// Takes each block of the surface and the terrain model, in the order of `blocksOf`. Heights are the map's.
using ElevationSink = std::function<void(const RasterGrid& whole, Vec2i block, maps::FieldImage surface,
                                         maps::FieldImage terrain)>;

/// Makes a surface model, a terrain model and contours of a cloud.
/// Beside the cloud it holds one coarse grid and one block.
class ElevationSolver final : public Solver {
public:
    /// `hasBacks` says that normals face the side that was seen. The cloud must outlive the solver. `flight`
    /// has the cameras that give the orthophoto its margin, if it is to have one.
    ElevationSolver(Backend& backend, const DeviceCloud& cloud, const MapLayout& layout, bool hasBacks,
                    SparseModel flight, ElevationSink sink, const ElevationOptions& options = {});
    ~ElevationSolver() override;

    /// Before the first step: lets it look for trees in the photos of these cameras, which are all placed.
    void findTreesIn(SparseModel cameras, MapPhotos photos);

    bool finished() const override { return phase_ == Phase::Done; }
    StepRecord step(Watch watch) override;

    /// The first step cuts it down to the map's outline.
    [[nodiscard]] const MapLayout& layout() const { return layout_; }
    /// These require `finished()`.
    [[nodiscard]] CoarseTerrain coarseTerrain() const;
    [[nodiscard]] const ContourLines& contours() const { return contours_; }
    /// The area within the outline, on the sheet, and the share of it whose coarse cells have no point.
    [[nodiscard]] double area() const { return area_; }
    [[nodiscard]] double filledShare() const { return filledShare_; }
    /// The area of the trees that were found in the photos; it may reach beyond the outline.
    [[nodiscard]] double canopyArea() const;

private:
    enum class Phase { Outline, Open, Terrain, Trees, Blocks, Contours, Done };

    StepRecord findOutline();
    StepRecord open(Watch watch);
    StepRecord spanTerrain();
    StepRecord searchTrees();
    StepRecord rasteriseBlock(Snapshot* snapshot);
    StepRecord traceLines();
    [[nodiscard]] Image<float> photographed(const Image<float>& lows) const;
    [[nodiscard]] std::vector<int> runsTouching(const RasterGrid& window) const;
    [[nodiscard]] Image<float> withinOutline(const maps::FieldImage& heights) const;
    void picture(Snapshot& snapshot, Phase phase) const;

    Backend& backend_;
    MapLayout layout_;
    SparseModel flight_;
    ElevationSink sink_;
    ElevationOptions options_;
    maps::SheetPoints points_;
    Phase phase_ = Phase::Outline;
    std::optional<maps::GroundFilter> ground_;
    maps::FieldImage outline_, covered_, terrain_, backdrop_;
    Image<float> margin_;
    std::optional<std::pair<SparseModel, MapPhotos>> views_;
    std::unique_ptr<maps::CanopySearch> canopy_;
    std::vector<maps::RunBox> runs_;
    std::vector<Vec2i> blocks_;
    std::size_t blocksDone_ = 0;
    ContourLines contours_;
    double area_ = 0, filledShare_ = 0;
};

}  // namespace maquette
