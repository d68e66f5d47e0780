#include "core/pipeline/edits/lost.h"

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/pipeline/edits/bars.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/join.h"
#include "core/pipeline/frames.h"

namespace maquette {
namespace {

const std::vector<std::string> kForgettable{
    "crop", "erase_points", "erase_faces", "ground", "scale",   "tie",         "start",    "join",     "mask",
    "mend", "move",         "origin",      "cut",    "control", "measurement", "boundary", "map_plane"};

/// Of each input only the last mask counts, and the last change of its state.
std::set<std::string> lapsedIn(const Project& project) {
    std::map<std::pair<std::string, std::string>, bool> isLapsed;
    for (const Edit* edit : project.editsInForce()) {
        const bool setsState = edit->kind == "enable" || edit->kind == "disable" || edit->kind == "remove" ||
                               edit->kind == "add";
        const bool takesBack = edit->kind == "enable" || (edit->kind == "mask" && edit->values.empty());
        for (const std::string& name : edit->photos)
            isLapsed[{setsState ? "state" : edit->kind, name}] = edit->lapsed.contains(name) && !takesBack;
    }
    std::set<std::string> names;
    for (const auto& [subject, lapsed] : isLapsed)
        if (lapsed) names.insert(subject.second);
    return names;
}

}  // namespace

Edit forgetEdit(const Workspace& workspace, const std::vector<std::string>& kinds) {
    for (const std::string& kind : kinds)
        checkEdit(std::ranges::count(kForgettable, kind) > 0, kind, "edits of this kind cannot be forgotten",
                  "Give some of " + joined(kForgettable, ", ") + '.');
    const Solve solve = solveOf(workspace.results());
    FrameFinder finder(solve);
    const auto isLost = [&](const Edit& edit) {
        if (!edit.photos.empty())
            return edit.lapsed.size() == edit.photos.size() ||
                   (edit.kind != "disable" && edit.kind != "remove" && edit.kind != "mask" &&
                    !edit.lapsed.empty());
        if (solve.anchors.empty() || edit.kind == Join::kKind) return edit.anchoring.isOrphaned;
        return !finder.find(edit.anchoring);
    };
    const Project& project = workspace.project();
    Edit forget{.kind = "forget"};
    for (const Edit* edit : kinds.empty() ? project.editsInForce() : project.editsOf(kinds))
        if (!kinds.empty() || isLost(*edit)) forget.numbers.push_back(double(edit - project.edits.data()));
    checkEdit(!forget.numbers.empty(), "forget",
              kinds.empty() ? "no edit is lost" : "no such edit is in force", "");
    return forget;
}

std::vector<Warning> editWarnings(const Workspace& workspace) {
    const Project& project = workspace.project();
    std::vector<Warning> warnings;
    if (const std::set<std::string> names = lapsedIn(project); !names.empty())
        warnings.push_back(
            {"lost_edit",
             "The edits of " + someOf({names.begin(), names.end()}) +
                 " were made on other contents, so they are not applied. Make them again, or forget them."});
    doubtBars(project, warnings);
    try {
        static_cast<void>(modelFromWorld(workspace));
        if (std::ranges::any_of(project.editsInForce(),
                                [](const Edit* edit) { return edit->anchoring.isOrphaned; }))
            warnings.push_back({"changed_capture",
                                "Every input has changed since some edits were made. Those are kept only "
                                "if the cameras stand exactly as they did; check that they still suit."});
        const std::vector<const Edit*> scales = project.editsOf({"scale"});
        if (!scales.empty() && scales.back()->anchoring.solve &&
            !scales.back()->anchoring.solve->isMeasured && solveOf(workspace.results()).isMeasured)
            warnings.push_back(
                {"rescaled",
                 "The scale that you set for the photos overrules that of the capture added since. "
                 "To use the measured one, forget the scale."});
        if (overrulesTheMap(project) && isWorldOnTheMap(workspace))
            warnings.push_back(
                {"off_map",
                 "The ground, place or scale that you have set overrules the measured one, so no export "
                 "is in true map coordinates. Undo or forget that edit to get them back."});
    } catch (const Error& error) {
        warnings.push_back({error.info().code, error.what()});
    }
    return warnings;
}

EditActions forgetActions() {
    return {{"forget", "[KIND...]", 0, EditAction::kAnyNumber,
             [](Project& project, const Workspace& workspace, const EditWords& words) {
                 project.apply(forgetEdit(workspace, words));
             }}};
}

}  // namespace maquette
