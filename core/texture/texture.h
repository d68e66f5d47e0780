#pragma once

#include <functional>

#include "core/base/image.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"
#include "core/base/solver.h"
#include "core/base/textured_mesh.h"
#include "core/texture/options.h"

namespace maquette {

namespace texture {
class Atlas;
class Survey;
}  // namespace texture

struct TextureCamera {
    int photo = 0;  ///< The caller's number for it, which the result and the steps repeat.
    Lensf lens;
    Rigid3f cameraFromWorld;
};

/// Where the solver gets its pixels, and where it leaves them, so that only a few images are in memory.
struct TextureStreams {
    /// The picture of the camera at this index, with its distortion and at any size; alpha 0 is masked. It is
    /// asked for in rising order, and then again in nearly that order.
    std::function<std::shared_ptr<const DeviceImage<Rgba8>>(int index)> load;
    /// Takes the pages of the atlas, in order.
    std::function<void(Image<Rgba8> page)> store;
};

struct TextureFigures {
    int pages = 0;
    int pieces = 0;
    double scale = 1;        ///< Below 1 if the photos had to shrink to fit the pages.
    double unseenShare = 0;  ///< Of the faces.
    double seamEdges = 0;
    double seamStep = 0;  ///< The mean step in colour that is left across a seam, in levels of 255.
};

/// Textures a mesh from photos. docs/methods.md describes the method.
class TextureSolver final : public Solver {
public:
    /// The mesh must have faces and outlive the solver. Its colours, if any, serve where no photo does.
    TextureSolver(Backend& backend, const DeviceMesh& mesh, const std::vector<TextureCamera>& cameras,
                  TextureStreams streams, const TextureOptions& options = {});
    ~TextureSolver() override;

    /// Each is read by the steps that need it.
    [[nodiscard]] TextureOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done || stepsLeft_ == 0; }
    StepRecord step(Watch watch) override;

    /// Requires that the faces are laid out. Its pages are empty: they went to `TextureStreams::store`.
    [[nodiscard]] TexturedMesh result() const;
    [[nodiscard]] const TextureFigures& figures() const { return figures_; }

    /// For work that is shared, these make it finish after a part of its steps: those that look at some of
    /// the cameras, those that need no photo, and those that paint some of the pages.
    void surveyOnly(int firstCamera, int endCamera);
    void layOutOnly();
    void paintOnly(int firstPage, int endPage);
    /// Where the first and the last of those parts leave their results.
    [[nodiscard]] texture::Survey& surveyed();
    [[nodiscard]] texture::Atlas& atlas();

private:
    enum class Phase { Survey, Compare, Choose, Level, Fill, Pack, Paint, Done };
    struct Work;

    void confineTo(Phase phase, int firstStep, int steps);
    StepRecord survey();
    StepRecord compare();
    StepRecord choose();
    StepRecord level();
    StepRecord fill();
    StepRecord pack();
    StepRecord paint(Snapshot* snapshot);
    /// Counts a step of the phase, moves on after its last, and returns the progress.
    float advance(int stepsOfPhase);
    void addMesh(Snapshot& snapshot) const;

    Backend& backend_;
    const DeviceMesh& mesh_;
    TextureStreams streams_;
    TextureOptions options_;
    std::unique_ptr<Work> work_;
    Phase phase_;
    int stepInPhase_ = 0;
    int stepsLeft_ = -1;  ///< Negative unless it is confined.
    TextureFigures figures_;
};

}  // namespace maquette
