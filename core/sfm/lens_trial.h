#pragma once

#include "core/base/backend.h"
#include "core/sfm/adjustment.h"

namespace maquette::sfm {

/// The parts of a lens that are refined only on evidence, in the order in which they are tried.
enum class LensPart { Principal, SecondRadial, Aspect, Tangential };
inline constexpr int kLensPartCount = 4;

/// Decides whether each lens earns one more part. It must pass two tests: the photos determine the part well,
/// with everything else free; and once adjusted, it differs from its plain value by many deviations.
class LensTrial {
public:
    /// Frees the part in the scene's lenses that pass the first test.
    LensTrial(Backend& backend, Scene& scene, LensPart part, const AdjustmentPlan& plan);

    /// Whether any lens did, so that the scene should now be adjusted.
    [[nodiscard]] bool isOpen() const;
    /// Takes the part from the lenses that fail the second test.
    void conclude(Scene& scene) const;

private:
    void restore(Scene& scene, const std::vector<int>& family) const;

    LensPart part_;
    Scene before_;
    std::vector<std::vector<int>> families_;
    std::vector<double> deviationsPx_;  ///< For each family; 0 if it is not on trial.
};

/// See `SfmResult::focalDoubt`.
[[nodiscard]] double focalDoubtOf(Backend& backend, const Scene& scene, const AdjustmentPlan& plan);

}  // namespace maquette::sfm
