#pragma once

#include <array>

#include "core/base/length_unit.h"
#include "core/base/similarity.h"
#include "core/pipeline/workspace.h"
#include "core/project/parts.h"

namespace maquette {

class JobControl;

enum class UpAxis { Z, Y };

/// Of meshes, clouds and cameras. The last two come with a file that names the system and the offset.
enum class ExportCoordinates { Model, Map, Offset };
/// In that order.
inline constexpr std::array<const char*, 3> kExportCoordinateNames{"model", "map", "offset"};

struct ExportRequest {
    std::map<std::string, std::filesystem::path> paths;  ///< By the name of each `Export` that is wanted.
    UpAxis up = UpAxis::Z;
    Overwrite overwrite = Overwrite::OwnFiles;
    ExportCoordinates coordinates = ExportCoordinates::Model;
    std::optional<LengthUnit> unit;  ///< Nothing leaves each export its usual one.
};

/// One export that is being written.
struct ExportJob {
    const Workspace& workspace;
    std::filesystem::path path;  ///< Where to write; if it has parts, that is not yet their place.
    UpAxis up;
    JobControl& control;
    std::vector<Warning>& warnings;
    ExportCoordinates coordinates = ExportCoordinates::Model;
    std::optional<LengthUnit> unit;

    /// In the request's unit, or else in the model's.
    [[nodiscard]] Similarity exportFromWorld(UpAxis axis) const;
    [[nodiscard]] Similarity exportFromWorld() const { return exportFromWorld(up); }
    void warn(const std::vector<Warning>& more) const {
        for (const Warning& warning : more)
            if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
};

/// One thing that a project can be exported as. The command line, the dialog and the reference are made from
/// these.
struct Export {
    using Paths = std::vector<std::filesystem::path>;

    std::string name;  ///< The flag, without its dashes.
    std::string title, help;
    std::string suffix;                ///< Of the suggested name. One without a dot is a folder.
    std::vector<std::string> formats;  ///< Extensions in capitals, where there is a choice.

    /// Whether the dialog lists it.
    bool (*suits)(const std::vector<Capture>&) = [](const std::vector<Capture>&) { return true; };
    /// The stage that a run for it must reach.
    std::string (*target)(const Graph&) = nullptr;
    /// If it can be written before that stage is done: the stage that it would be made from, or else the one
    /// that it still needs.
    const StageStatus& (*source)(const Workspace&) = nullptr;
    bool explainsFailure = false;  ///< A stage that has failed serves too.

    /// Nothing if it writes only the file that is named, and that file cannot be taken for an input.
    std::optional<Parts> (*parts)(const Project&, const std::filesystem::path&) =
        [](const Project&, const std::filesystem::path&) { return std::optional<Parts>(); };
    /// Throws if the path does not do. `others` are the paths of the request's other exports.
    void (*check)(const Project&, const std::filesystem::path&, const Paths& others) = nullptr;
    void (*write)(const ExportJob&) = nullptr;
    /// Once the target is reached: a stage that would add to that file, though it can do without. Else empty.
    std::string (*enrichedBy)(const Workspace&, const std::filesystem::path&) = nullptr;
    bool takesCoordinates = false;  ///< It obeys `ExportCoordinates`; see exports/coordinates.h.

    [[nodiscard]] bool isFolder() const { return suffix.find('.') == std::string::npos; }
    [[nodiscard]] const StageStatus& sourceIn(const Workspace& workspace) const;
    [[nodiscard]] bool isReadyIn(const Workspace& workspace) const;
};

/// In the order in which they are written.
[[nodiscard]] const std::vector<Export>& allExports();

/// The stages that a run for the request must reach.
[[nodiscard]] std::vector<std::string> targetsOf(const Graph& graph, const ExportRequest& request);

/// Those that are worth a further run, once that one has ended.
[[nodiscard]] std::vector<std::string> furtherTargetsOf(const Workspace& workspace,
                                                        const ExportRequest& request);

/// Throws for a format that cannot be written, or a file that is an input or in the way, so that a run can
/// fail early.
void checkExport(const Project& project, const ExportRequest& request);

/// What a user would want to be asked about: the named files that exist, and the others that are in the way.
[[nodiscard]] Export::Paths filesAtRisk(const Project& project, const ExportRequest& request);

/// Computes nothing. Throws `stale`, having written nothing, if a result that it needs is not done.
/// Returns warnings about what was written. With a `control`, a long export shows progress and can be
/// stopped.
std::vector<Warning> exportResults(const Workspace& workspace, const ExportRequest& request,
                                   JobControl* control = nullptr);

}  // namespace maquette
