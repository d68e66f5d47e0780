#pragma once

#include "core/base/geometry.h"
#include "core/base/similarity.h"
#include "core/base/sparse_model.h"
#include "core/pipeline/workspace.h"

// Results are stored in the solve's own frame, the "world". The "model" frame is the one that the user sees,
// exports and edits in: the world after the ground and scale edits, with z up.
namespace maquette {

/// The stage that says where each input stood: "cameras", "track" or "align".
[[nodiscard]] const char* posesStageOf(const std::string& projectKind);
/// That stage's result, with an entry for each photo, frame or scan; null until it is done.
[[nodiscard]] std::shared_ptr<const SparseModel> solvedPoses(const Workspace& workspace);

/// Turns a solve so that z is up, judging by how the photos were held. `orientations` has EXIF's code for
/// each.
void standUpright(SparseModel& model, const std::vector<int>& orientations);

/// The identity until the cameras are solved.
[[nodiscard]] Similarity modelFromWorld(const Workspace& workspace);

/// Where the placed photos stand in the model frame, for an edit that is made now.
[[nodiscard]] std::vector<Anchor> currentAnchors(const Workspace& workspace);
/// Finds an edit's frame in the current solve. Throws `lost_edit` if too few of its photos are placed.
[[nodiscard]] Similarity editFromWorld(const Workspace& workspace, const Edit& edit);

void transform(SparseModel& model, const Similarity& newFromOld);
void transform(Geometry& geometry, const Similarity& newFromOld);

}  // namespace maquette
