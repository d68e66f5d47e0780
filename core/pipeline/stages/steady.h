#pragma once

#include "core/geo/geo_solver.h"
#include "core/pipeline/kept_cameras.h"

// How the stages after "cameras" keep the frame of the kept cameras. Without such, these change nothing.
namespace maquette {

class StageContext;

/// For "georeference", which calls one of these with what it is about to write as `kPoses`. They put the held
/// cameras back if those serve as well, and say what has moved.
void keepFrame(StageContext& context, SparseModel& model);
void keepFrameOnMap(StageContext& context, GeoResult& result, const Survey& survey, double controlAccuracyM);

/// For "object": the frame that the object had before if it still stands on z = 0 in that, within `slack`,
/// and else `upright`.
[[nodiscard]] Similarity keptObjectFrame(StageContext& context, const SparseModel& model,
                                         const Roster& roster, const Similarity& upright,
                                         const std::vector<Vec3f>& points, double slack);

}  // namespace maquette
