#pragma once

#include "core/align/align.h"
#include "core/base/similarity.h"
#include "core/registration/options.h"

namespace maquette {

struct CaptureSurface {
    /// With oriented normals, footprints and weights, in the capture's own frame.
    std::shared_ptr<const DeviceCloud> cloud;
    bool isMeasured = false;  ///< Its unit is real, as for scans and depth recordings. Photos have no scale.
};

/// A rough pose that the user has given. It replaces the search for its pair, and is still refined and
/// judged.
struct CaptureStart {
    int source = 0, target = 0;
    Similarity targetFromSource;
};

using CaptureFate = ScanFate;

struct CapturePose {
    CaptureFate fate = CaptureFate::Placed;
    Similarity worldFromCapture;  ///< The identity for a capture that is not placed.
    Vec3d middle;                 ///< Of its cloud: the origin of the frame that its steps are shown in.
    float bestOverlap = 0;        ///< Of the best fit that was tried, whether or not it was accepted.
    float bestAgreement = 0;
    bool bestCanSlide = false;  ///< What coincides in that fit does not fix the pose, as with two planes.
};

/// The world has the axes and origin of the first placed capture, and the unit of the first placed capture
/// that is measured, or else of the first placed one.
struct Registration {
    std::vector<CapturePose> captures;
    std::vector<ScanOverlap> overlaps;  ///< Between placed captures, with residuals in the world's unit.
};

/// Puts captures of one scene into one frame, and finds the scale of those that have none. The largest group
/// that fits together is placed; on a tie, that of the earliest capture. docs/methods.md describes the
/// method.
class RegisterSolver final : public Solver {
public:
    RegisterSolver(Backend& backend, std::vector<CaptureSurface> captures,
                   const RegisterOptions& options = {}, std::vector<CaptureStart> starts = {});
    ~RegisterSolver() override;

    [[nodiscard]] RegisterOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override;
    /// Throws the Error `too_few_points` if no capture has a surface.
    StepRecord step(Watch watch) override;

    /// Requires `finished()`.
    [[nodiscard]] const Registration& registration() const { return registration_; }

private:
    class Work;

    RegisterOptions options_;
    Registration registration_;
    std::unique_ptr<Work> work_;
};

}  // namespace maquette
