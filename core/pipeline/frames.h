#pragma once

#include "core/base/transform.h"
#include "core/geo/survey.h"
#include "core/pipeline/workspace.h"

// A capture's results are stored in its solve's own frame. The "world" is the frame that all captures share.
// The "model" frame is the one that the user sees, exports and edits in: the world after the ground and scale
// edits, with z up.
namespace maquette {

struct PlacedCapture {
    Reader results;
    /// Nothing for the only capture of a project, whose frame is the world.
    std::optional<Similarity> worldFromCapture;
};

/// Those that are part of the model; none until they are registered. The first is the one whose frame the
/// world has.
[[nodiscard]] std::vector<PlacedCapture> placedCaptures(const Reader& project);

/// Adds to a declaration what it reads of each capture, and what `placedCaptures` needs.
[[nodiscard]] Stage readingInTheWorld(Stage stage, std::function<Reads(const CaptureKind&)> reads);

/// The stage after which it is known where everything stands in the world.
[[nodiscard]] std::string posesStageOf(const Graph& graph);
/// The same for one capture, in its own frame.
[[nodiscard]] std::string posesStageOfCapture(const Graph& graph, int capture);
[[nodiscard]] bool arePosesSolved(const Workspace& workspace);

/// A capture's poses in its own frame, or all in the world, with an entry for each of the workspace's photos.
/// Nothing until they are solved.
[[nodiscard]] std::optional<SparseModel> posesOf(const Workspace& workspace, int capture = kNone);

/// The colour pictures that the model is textured from, in the world: the photos, or else the frames.
[[nodiscard]] PosedPhotos viewsOf(const Reader& project);

/// Which of the workspace's photos measured a point of the world, or of that capture's frame.
[[nodiscard]] SeenPoint sightingsOf(const Workspace& workspace, int capture, Vec3f position,
                                    const Checkpoint& checkpoint);

/// Where a capture's placed inputs stand in its own frame.
[[nodiscard]] Solve solveOfCapture(const Reader& capture);
/// Where all stand in the world. It has no anchors until they are solved.
[[nodiscard]] Solve solveOf(const Reader& project);

/// Throws `lost_edit`.
[[nodiscard]] Similarity modelFromSolve(const Project& project, const Solve& solve);
/// The identity until the poses are solved.
[[nodiscard]] Similarity modelFromWorld(const Workspace& workspace);
/// Whether the model frame's unit is known to be the metre.
[[nodiscard]] bool isInMetres(const Workspace& workspace);

/// Whether the user has set the ground, or a scale other than the one that the model had.
[[nodiscard]] bool overrulesTheMap(const Project& project);
/// Whether GPS, control points or the coordinates of scans put the world on a map.
[[nodiscard]] bool isWorldOnTheMap(const Workspace& workspace);
/// Null unless the poses are solved and the model lies on the map. `mapFrameOf` gives the map's coordinates.
[[nodiscard]] std::shared_ptr<const Georeference> georeferenceOf(const Workspace& workspace);
/// Where the world's origin lies in the coordinates of far-off scans. Zero without such scans.
[[nodiscard]] Vec3d scanOriginOf(const Reader& project);
/// What exports add to the model frame, so that those scans get their own coordinates back. A ground stays at
/// z = 0.
[[nodiscard]] Vec3d exportOrigin(const Project& project, Vec3d scanOrigin);
/// That of exports with z up, in the model's own unit. Throws `lost_edit`.
[[nodiscard]] Similarity uprightExportFromWorld(const Workspace& workspace);

}  // namespace maquette
