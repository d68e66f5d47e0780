#pragma once

#include "core/pipeline/graph/port.h"
#include "core/pipeline/graph/settings.h"
#include "core/pipeline/listed.h"
#include "core/project/edit_fields.h"

namespace maquette {

class StageContext;
struct CaptureKind;

enum class Scope {
    Project,
    Capture,  ///< Each capture has the stage for itself.
    Photo,    ///< The same, and its work falls into units that shards can share.
    Tile,     ///< The project has it once, and shards can share the tiles of a large scene.
};

enum class Presence {
    On,
    Off,     ///< It is listed as skipped, and its readers get what the stages before it made.
    Absent,  ///< The project has no use for it.
};

/// Finds the edits of one type that are in force, such as `savedEdits<Crop>`.
using EditSource = std::vector<const Edit*> (*)(const Project&);

/// All that one stage depends on and makes. `StageContext` refuses whatever is not named here, and the
/// stage's key, its state, whether it is skipped, and its share of the progress all follow from it.
struct Stage {
    std::string name;
    /// Raise it when a default changes, or the stage would now give another result. Earlier results then
    /// count as outdated.
    int version = 1;
    Scope scope = Scope::Project;
    Presence presence = Presence::On;
    /// A plain run leaves it out, and it is listed only once it has been asked for.
    bool isOnRequest = false;
    /// The stage that this was once part of. That name still stands for both in targets, figures and
    /// branches.
    std::string splitFrom;

    Reads reads;  ///< From its capture, or else from the project.
    std::function<Reads(const CaptureKind&)> readsOfEachCapture;
    std::vector<SettingSource> settings;  ///< Such as `settingsOf<MatchOptions>`.
    std::vector<EditSource> edits;
    bool readsSupplied = false;  ///< The user's own result for it; see core/project/supplied.h.
    std::vector<PortName> writes;

    int fewestPhotos = 0;
    bool goesOnWithoutFiles = false;  ///< A missing file is left out, rather than an error.
    float effort = 1;                 ///< Its rough share of a run's time, for the progress bar.
    /// The most rounds that its shards can need.
    std::function<int(std::size_t photoCount, const SettingValues&)> rounds = [](auto&&...) { return 1; };
    std::function<void(StageContext&)> run;

    [[nodiscard]] bool makes(const PortName& port) const {
        return std::ranges::count(writes, std::string_view(port.name), &PortName::name) > 0;
    }
    [[nodiscard]] std::vector<DeclaredSetting> declaredSettings() const {
        std::vector<DeclaredSetting> all;
        for (const SettingSource source : settings)
            for (DeclaredSetting& declared : source()) all.push_back(std::move(declared));
        return all;
    }
};

struct Capture {
    std::string name;
    const CaptureKind* kind = nullptr;
};

/// What a stage's declaration may depend on.
struct Plan {
    const Project& project;
    const std::vector<Capture>& captures;
};
using StageMaker = Stage (*)(const Plan&);

/// Lists `Stage function(const Plan&)`.
#define MAQUETTE_STAGE(function) MAQUETTE_LISTED(Stage, function, const Plan&)

}  // namespace maquette
