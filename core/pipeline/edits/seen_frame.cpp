#include "core/pipeline/edits/seen_frame.h"

#include "core/pipeline/edits/action.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/frames.h"
#include "core/project/following.h"
#include "core/project/result_file.h"

namespace maquette {

static void transfer(Archive& archive, Anchor& anchor) {
    archive(anchor.photo, anchor.cameraFromFrame, anchor.contents, anchor.capture);
}

namespace {

struct Exported {
    Solve solve;
    Vec3d scanOrigin;

    void transfer(Archive& archive) { archive(solve.anchors, solve.isMeasured, solve.slack, scanOrigin); }
};

/// Not among the results, since an edit must not depend on whether those were cleaned.
std::filesystem::path recordOf(const Workspace& workspace) {
    return workspace.project().folder / "exported.frame";
}

Anchoring anchoringOf(const Project& project, const Solve& solve) {
    if (solve.anchors.empty()) return {};
    return {shared(sampled(solve)), modelFromSolve(project, solve)};
}

}  // namespace

const Anchoring& SeenFrame::required(const char* editKind) const {
    checkEdit(anchoring.solve != nullptr, editKind,
              "the cameras are not solved, so its positions mean nothing yet", "Run the project first.");
    return anchoring;
}

SeenFrame frameOfResults(const Workspace& workspace) {
    return {anchoringOf(workspace.project(), solveOf(workspace.results()))};
}

SeenFrame frameOfExports(const Workspace& workspace) {
    const Project& project = workspace.project();
    Exported seen{solveOf(workspace.results()), scanOriginOf(workspace.results())};
    if (const std::optional<ResultFile> file = readResultFile(recordOf(workspace))) {
        Exported last;
        Archive archive(file->contents, workspace.store().backend(), 1);
        last.transfer(archive);
        followContents(last.solve, project);
        const Anchoring then{shared(sampled(last.solve)), {}, isOrphaned(last.solve, project)};
        if (seen.solve.anchors.empty() ? !then.isOrphaned : FrameFinder(seen.solve).find(then).has_value())
            seen = std::move(last);
    }
    return {anchoringOf(project, seen.solve), exportOrigin(project, seen.scanOrigin)};
}

void noteExport(const Workspace& workspace) {
    Exported now{solveOf(workspace.results()), scanOriginOf(workspace.results())};
    const Archive::Encode encode = [&now](Archive& archive) { now.transfer(archive); };
    const std::string checksum = resultChecksum(encode);
    if (now.solve.anchors.empty() || peekResultFile(recordOf(workspace)) == checksum) return;
    try {
        writeResultFile(recordOf(workspace), checksum, encode);
    } catch (const Error&) {
        // A project that cannot be written takes no edits either. An older record would mislead them.
        std::error_code ignored;
        std::filesystem::remove(recordOf(workspace), ignored);
    }
}

}  // namespace maquette
