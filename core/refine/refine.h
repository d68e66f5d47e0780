#pragma once

#include "core/base/geometry.h"
#include "core/base/solver.h"
#include "core/refine/options.h"
#include "core/refine/photo.h"

namespace maquette {

namespace refine {
class WorkMesh;
}

/// What refinement has done to each vertex, and with which photos.
struct RefineDetails {
    Buffer<Vec3f> positionsBefore;  ///< May be empty, if there are `shifts`.
    Buffer<Vec3f> shifts;           ///< From there, rounded for showing.
    Buffer<float> movements;        ///< Outward, in pixels of the nearest photo.
    Buffer<float> consistencies;    ///< As `RefineSolver::consistency`; not a number where no pair saw it.
    std::vector<Vec2i> pairs;  ///< A photo and one of its neighbours, best first, by `RefinePhoto::index`.
};

/// Of the kind "refine"; see docs/snapshots.md.
[[nodiscard]] std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const DeviceMesh& mesh,
                                                         const RefineDetails& details);

/// Moves a mesh's vertices until the photos agree when they are seen through it.
/// docs/methods.md describes the method.
class RefineSolver final : public Solver {
public:
    /// The faces' indices must be in range; other faults of the mesh are repaired. It needs a photo.
    RefineSolver(Backend& backend, const DeviceMesh& mesh, std::vector<RefinePhoto> photos,
                 const RefineOptions& options = {});
    /// For `RefineTiles`: the steps that each tile takes, which may have no photo, and the last, of the
    /// whole.
    RefineSolver(refine::WorkMesh tile, std::vector<RefinePhoto> photos, const RefineOptions& options);
    RefineSolver(refine::WorkMesh joined, std::vector<Vec2i> pairs, double consistency,
                 const RefineOptions& options);
    ~RefineSolver() override;

    /// The scales and the neighbours are read by the first step, the others by each step that needs them.
    [[nodiscard]] RefineOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done; }
    StepRecord step(Watch watch) override;

    /// After the first step. With none, no two photos see the mesh alike, and it is left as it was.
    [[nodiscard]] int pairCount() const { return int(pairs_.size()); }
    /// As in `RefineDetails`.
    [[nodiscard]] const std::vector<Vec2i>& pairs() const { return pairs_; }
    /// From 0 to 1: the mean ZNCC at the last iteration, in which bare and mismatched windows count less.
    [[nodiscard]] double consistency() const { return consistency_; }
    /// After the first step.
    [[nodiscard]] RefineDetails details() const;
    /// Requires `finished()`.
    [[nodiscard]] DeviceMesh takeMesh() { return std::move(mesh_); }
    [[nodiscard]] const refine::WorkMesh& workMesh() const;

private:
    enum class Phase { Survey, Decimate, Subdivide, Iterate, Finish, Done };
    struct Work;

    StepRecord survey();
    StepRecord decimate();
    StepRecord subdivide();
    StepRecord iterate();
    StepRecord finish();
    [[nodiscard]] int iterationCount() const;
    [[nodiscard]] float progress() const;

    Backend& backend_;
    RefineOptions options_;
    Phase phase_ = Phase::Survey;
    int scales_ = 1, level_ = 0, iteration_ = 0;
    Phase afterScales_ = Phase::Finish;
    std::vector<Vec2i> pairs_;
    double consistency_ = 0;
    std::unique_ptr<Work> work_;
    DeviceMesh mesh_;
};

}  // namespace maquette
