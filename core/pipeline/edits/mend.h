#pragma once

#include "core/mend/select.h"
#include "core/pipeline/edits/action.h"

namespace maquette {

/// A change to selected faces of the finished model.
struct Mend {
    static constexpr const char* kKind = "mend";
    static constexpr const char* kActions[] = {"delete", "keep", "fill", "smooth", "flatten"};

    std::string action;
    std::vector<mend::Pick> picks;
    Anchoring anchoring;

    void fields(EditFields& field);
};

[[nodiscard]] Edit mendEdit(const SeenFrame& frame, const std::string& action, std::vector<mend::Pick> picks);

/// One "mask" edit that leaves of each placed photo what shows those faces of the world, and was not masked
/// already. It saves the masks in the project.
[[nodiscard]] Edit silhouettesEdit(const Workspace& workspace, const std::vector<Vec3f>& positions,
                                   const std::vector<Vec3i>& faces);

/// The stage that makes the finished model, and obeys these edits.
[[nodiscard]] const StageStatus& mendedStage(const Workspace& workspace);

}  // namespace maquette
