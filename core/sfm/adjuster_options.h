#pragma once

#include "core/bundle/options.h"

namespace maquette {

/// What an adjustment may change besides the poses and the points.
enum class FreeNumbers { Lenses, Focal, Poses };

/// How the cameras' bundle adjustments work. A change starts the one that is under way again, from where it
/// is.
struct AdjusterOptions {
    LossKind loss = LossKind::Cauchy;
    double lossSigmas = 2;
    double damping = BundleOptions().initialDamping;
    FreeNumbers free = FreeNumbers::Lenses;

    bool operator==(const AdjusterOptions&) const = default;

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            choiceSetting(
                "cameras.loss", loss, {"squared", "huber", "cauchy"},
                "How a reprojection error counts in an adjustment: huber and cauchy discount outliers."),
            realSetting("cameras.loss_scale", lossSigmas, 0.1, 100,
                        "The error, in deviations of its keypoint, at which huber and cauchy depart from the "
                        "square."),
            realSetting("cameras.damping", damping, 1e-8, 100,
                        "The damping with which an adjustment starts; more makes its first steps shorter."),
            choiceSetting("cameras.free", free, {"lenses", "focal", "poses"},
                          "What an adjustment changes: poses alone with their points, also the focal "
                          "lengths, or whole lenses.")};
    }
};

}  // namespace maquette
