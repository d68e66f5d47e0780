#pragma once

#include "core/align/align.h"
#include "core/base/similarity.h"
#include "core/pipeline/workspace.h"

// Projects of range scans. The stage "align" has a `SparseModel` whose cameras are the scans' own frames, an
// `Alignment`, and for each scan its thinned points as a `DeviceCloud` (see `AlignSolver::sampleOf`).
namespace maquette {

[[nodiscard]] Stage alignStage();
[[nodiscard]] Stage scanCloudStage();
[[nodiscard]] Stage scanMeshStage();

/// Null unless the project is one of scans, and they are aligned.
[[nodiscard]] std::shared_ptr<const Alignment> alignmentOf(const Workspace& workspace);

/// What exports add to the model frame, so that far-off scans get their own coordinates back. Zero for other
/// projects, and once the ground or the scale has been set.
[[nodiscard]] Vec3d scanOriginOf(const Workspace& workspace);

/// "start": two scans, then a rough target-from-source between their files' coordinates, as 3×4 numbers row
/// by row. It replaces the search for that pair.
[[nodiscard]] Edit startEdit(const Project& project, const std::string& source, const std::string& target,
                             const Rigid3d& targetFromSource);
/// The rigid target-from-source that fits three or more pairs of points. Throws `bad_edit` for points on a
/// line.
[[nodiscard]] Rigid3d poseFromPairs(const std::vector<Vec3d>& source, const std::vector<Vec3d>& target);

/// A line for each placed scan: its name, then export-from-file as 16 numbers. Throws `not_scans`.
void exportScanPoses(const Workspace& workspace, const std::filesystem::path& path,
                     const Similarity& exportFromWorld);
[[nodiscard]] std::string poseLine(const std::string& name, const Similarity& worldFromFile);

}  // namespace maquette
