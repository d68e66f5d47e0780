#pragma once

#include "core/pipeline/stages/frame_maps.h"

namespace maquette {

class StageContext;

/// A model, in a frame of its own, for each group of photos that does not connect with the largest.
inline constexpr Port<std::vector<SparseModel>> kOtherModels{{"other_models"}};
/// What was subtracted from the positions of a supplied COLMAP model.
inline constexpr Port<Vec3d> kSuppliedOrigin{{"supplied_origin"}};

/// Only if some photos have one.
inline constexpr Port<FrameMaps> kStillMasks{{"still_masks"}};

/// Notes the model's figures and writes its placed photos as `kPoses`. `roster` has all of the model's
/// photos. Returns the numbers that the placed ones had there.
std::vector<int> writeCameras(StageContext& context, SparseModel model, const Roster& roster);

}  // namespace maquette
