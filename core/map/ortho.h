#pragma once

#include <deque>
#include <functional>
#include <future>

#include "core/base/solver.h"
#include "core/map/field.h"
#include "core/map/layout.h"
#include "core/map/map_photos.h"
#include "core/map/seams.h"

namespace maquette {

/// Where the orthophoto's inputs come from, and where it goes.
struct OrthoSources {
    /// A part of the surface model, in the map's heights, after `level` halvings. It may reach outside. Any
    /// thread calls it.
    std::function<Image<float>(int level, Vec2i first, Vec2i size)> surface;
    int surfaceLevels = 1;
    MapPhotos photos;
    /// Takes each block, in the order of `blocksOf`. Alpha is 0 outside the map, and a block that lies wholly
    /// there is empty.
    std::function<void(Vec2i block, DeviceImage<Rgba8> colors)> sink;
};

struct OrthoFigures {
    int photosUsed = 0;
    double colorStep = 0;    ///< Between neighbouring photos once they are levelled, in levels of 255.
    double unseenShare = 0;  ///< Of the surface: no photo shows it steeply enough.
};

/// Makes a true orthophoto: each pixel is taken, at the surface's height, from a photo that sees it.
/// It holds one coarse plan of the map, one block and one photo.
class OrthoSolver final : public Solver {
public:
    /// `cameras` are in the world, and all placed.
    OrthoSolver(Backend& backend, const MapLayout& layout, const CoarseTerrain& terrain,
                const SparseModel& cameras, OrthoSources sources, const OrthoOptions& options = {});

    bool finished() const override { return phase_ == Phase::Done; }
    StepRecord step(Watch watch) override;

    [[nodiscard]] const RasterGrid& plan() const { return grid_; }
    /// These require `finished()`. The first is on the plan: each cell's photo, or `maps::kNoView`.
    [[nodiscard]] Image<std::uint16_t> chosenViews() const { return labels_.download(); }
    [[nodiscard]] const OrthoFigures& figures() const { return figures_; }

private:
    enum class Phase { Survey, Level, Seams, Paint, Done };
    struct Footprint {
        int view = 0;
        Vec2i first, size;
    };

    struct Block {
        Vec2i place;
        bool isSeen = false;
    };

    void placeCameras(const SparseModel& cameras, float lowest, float highest);
    StepRecord surveyPhoto();
    StepRecord level();
    StepRecord findSeams(Watch watch);
    void planPainting();
    StepRecord paintBlock(Snapshot* snapshot);
    /// The first and the number of the surface's cells under a block, with one more on each side.
    [[nodiscard]] std::pair<Vec2i, Vec2i> cellsUnder(Vec2i place) const;
    /// With its halo, for the next block that is seen.
    [[nodiscard]] Image<float> nextSurface();
    /// Also gives the number of photos that it took.
    [[nodiscard]] std::pair<DeviceImage<Rgba8>, int> paint(Vec2i place);
    [[nodiscard]] maps::FieldImage onSheet(const Image<float>& surface, int level, Vec2i first) const;
    [[nodiscard]] maps::PlanCells planView() const;
    [[nodiscard]] maps::Relief relief() const;
    void picture(Snapshot& snapshot, Phase phase) const;

    Backend& backend_;
    MapLayout layout_;
    OrthoSources sources_;
    OrthoOptions options_;
    MapWarpf worldFromSheet_;
    RasterGrid grid_;
    maps::FieldImage terrain_, margin_, canopy_, heights_, ceiling_;
    std::vector<maps::MapCamera> hostCameras_;
    Buffer<maps::MapCamera> cameras_;
    std::vector<Footprint> footprints_;
    DeviceImage<maps::Candidates> candidates_;
    std::optional<maps::SeamFlood> flood_;
    DeviceImage<std::uint16_t> labels_;
    std::vector<Block> blocks_;
    Phase phase_ = Phase::Survey;
    std::size_t done_ = 0;  ///< Photos or blocks, in this phase.
    double surfaceCells_ = 0;
    OrthoFigures figures_;
    std::size_t requested_ = 0;                       ///< The blocks whose surface has been asked for.
    std::deque<std::future<Image<float>>> surfaces_;  ///< Last, so that the threads end before what they use.
};

}  // namespace maquette
