#pragma once

#include "core/asset/charts.h"
#include "core/asset/source.h"
#include "core/texture/simplify.h"

namespace maquette {

namespace asset {
class Baker;
}

/// What one light mesh is to be.
struct AssetGoal {
    int faces = 0;
    float maxError = 0;  ///< As a share of the size; 0 for no bound.
    /// Even. It is doubled while the charts do not fit. With 0 there are no maps, and the vertices keep their
    /// colours.
    int mapSize = 0;
    bool isLit = true;                 ///< Whether it has maps of normals and occlusion.
    std::vector<std::uint8_t> pinned;  ///< Empty, or 1 for each vertex that must stay as it is.
};

struct BakedAsset {
    TexturedMesh mesh;  ///< Its page is not yet there, but in `maps`.
    std::vector<Vec3f> tangents;
    BakedMaps maps;
    SimplifyError error;
    int charts = 0;
    float texel = 0;          ///< Its side on the surface.
    double mapUse = 0;        ///< The share of the map that the faces cover.
    double droppedShare = 0;  ///< Of the area, which was in loose scraps.
};

/// Makes a light mesh, and bakes its maps. docs/methods.md describes the method.
class AssetSolver final : public Solver {
public:
    /// `shape` is what is simplified, as a rule the source's own. What `source` refers to must outlive it,
    /// and is not read before the first step.
    AssetSolver(Backend& backend, const Geometry& shape, const BakeSource& source, const AssetGoal& goal);
    ~AssetSolver() override;

    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done; }
    /// Throws the Error `too_many_charts`.
    StepRecord step(Watch watch) override;
    [[nodiscard]] BakedAsset takeResult();

private:
    enum class Phase { Simplify, Unwrap, Pack, Bake, Occlusion, Done };

    StepRecord simplify(Watch watch);
    StepRecord unwrap();
    StepRecord pack();
    StepRecord bake();
    [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const;

    Backend& backend_;
    BakeSource source_;
    int mapSize_;
    bool isLit_;
    Phase phase_ = Phase::Simplify;
    int band_ = 0;
    DeviceMesh full_;
    BakedAsset result_;
    std::optional<SimplifySolver> simplifier_;
    std::optional<asset::ChartCutter> cutter_;
    std::unique_ptr<asset::Baker> baker_;
};

}  // namespace maquette
