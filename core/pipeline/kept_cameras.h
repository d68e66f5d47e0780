#pragma once

#include "core/geo/survey.h"
#include "core/pipeline/workspace.h"
#include "core/sfm/steady_solver.h"

// When the photos of a solved project change, its cameras become part of the recipe, and the next solve
// starts from them. So the frame stays, and the results are still only a cache.
namespace maquette {

/// No stage makes it. A stage that names it among its reads may ask for the kept cameras.
inline constexpr PortName kKeptCameras{"kept_cameras"};
/// What the last stage that solved cameras did with the kept ones; only if there are such.
inline constexpr Port<Holding> kHolding{{"holding"}};

/// A solve as the recipe keeps it, with the photos of a roster.
struct KeptCameras : EarlierCameras {
    std::optional<Georeference> georeference;
    std::vector<PhotoPose> objectPoses;  ///< After the stage "object"; none is placed without that.
};

/// For each of `then`, its place in `now`, or -1.
[[nodiscard]] std::vector<int> placesIn(const std::vector<std::string>& now,
                                        const std::vector<std::string>& then);

/// The solve that the cameras start from, if any.
[[nodiscard]] std::optional<KeptSolve> startingSolveOf(const Workspace& workspace);
/// Stands for that solve in keys and recipes. Empty if there is none.
[[nodiscard]] std::string keptCamerasFact(const Workspace& workspace);
/// Nothing if it has none of those photos. Throws `damaged_project`.
[[nodiscard]] std::optional<KeptCameras> keptCamerasOf(const Workspace& workspace, const Roster& roster);

/// As `updateProject`. If the change gives a solved capture other photos, the project keeps its cameras. The
/// workspace is that of the project before the change.
Project updateSteadily(const std::filesystem::path& path,
                       const std::function<void(Project&, const Workspace&)>& change,
                       std::shared_ptr<ResultStore> store = {});

/// "solve_anew": sets the kept cameras aside, so that the project gives what a new one would. Throws
/// `bad_edit` if it does so already.
[[nodiscard]] Edit solveAnewEdit(const Workspace& workspace);

}  // namespace maquette
