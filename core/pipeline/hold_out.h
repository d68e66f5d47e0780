#pragma once

#include "core/pipeline/graph/context.h"

// Photos that give their cameras and nothing else, so that a result can be scored against them.
namespace maquette {

/// Every stage that learns from the views declares it.
struct HoldOutOptions {
    int every = 0;
    std::vector<Setting> settings();
};

/// For each view: whether its photo is an `every`th of its capture's, in the order of the names and from the
/// first. Throws `too_few_photos` if that leaves a capture none.
[[nodiscard]] std::vector<bool> heldOutAmong(const std::vector<Photo>& views, int every);

/// The views that the stage may learn from.
[[nodiscard]] PosedPhotos withoutHeldOut(const StageContext& context, PosedPhotos posed);

}  // namespace maquette
