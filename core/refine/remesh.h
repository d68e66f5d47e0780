#pragma once

#include "core/refine/short_edges.h"
#include "core/refine/survey.h"

// All of these need a manifold mesh and leave one. None moves or removes a vertex of the border.
namespace maquette::refine {

/// For faces of `faceAreaPx` in photos that have been halved `level` times.
[[nodiscard]] EdgeLimits edgeLimits(float faceAreaPx, int level);

void decimate(WorkMesh& mesh, const EdgeLimits& limits);
void subdivide(WorkMesh& mesh, const EdgeLimits& limits, const Survey& survey);
void evenOut(WorkMesh& mesh, const EdgeLimits& limits);
void openFolds(WorkMesh& mesh);

[[nodiscard]] Buffer<Vec4f> faceNormals(Backend& backend, Span<const Vec3f> positions,
                                        Span<const Vec3i> faces);
/// Takes the vertices back to where they are now wherever `targets` would flip a face.
void forbidFlips(const WorkMesh& mesh, Span<Vec3f> targets);

}  // namespace maquette::refine
