#include "core/pipeline/edits/mend.h"

#include "core/base/text.h"
#include "core/mend/sight.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/mask.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/frames.h"

namespace maquette {
namespace {

using mend::Pick;

/// How a script writes each `Pick::Kind`, in their order.
constexpr std::pair<std::string_view, const char*> kPickWords[] = {
    {"all", ""},
    {"invert", ""},
    {"grow", ""},
    {"box", ":X0,Y0,Z0,X1,Y1,Z1"},
    {"ball", ":X,Y,Z,RADIUS"},
    {"lasso", ":P11,...,P34,X,Y,X,Y,X,Y..."},
    {"visible-lasso", ":P11,...,P34,X,Y,X,Y,X,Y..."},
    {"brush", ":P11,...,P34,RADIUS,X,Y..."},
    {"visible-brush", ":P11,...,P34,RADIUS,X,Y..."},
    {"piece", ":X,Y,Z"},
    {"small", ":PERCENT"},
    {"color", ":RED,GREEN,BLUE,TOLERANCE"},
    {"uncertain", ":LENGTH"}};

bool isSound(const Pick& pick) {
    return pick.isComplete() && std::ranges::all_of(pick.numbers, [](double n) {
               return std::abs(n) < square(kLargestCoordinate);
           });
}

Pick pickOf(const std::string& word) {
    constexpr std::string_view kLess = "not-";
    const std::size_t colon = word.find(':'), start = word.starts_with(kLess) ? kLess.size() : 0;
    const std::string name = word.substr(0, colon).substr(start);
    std::vector<std::string> known;
    for (const auto& [kind, usage] : kPickWords) {
        if (kind == name) {
            const auto numbers =
                colon == std::string::npos ? std::vector<double>() : parseNumbers(word.substr(colon + 1));
            Pick pick{Pick::Kind(known.size()), numbers.value_or(std::vector<double>()), start > 0};
            if (!numbers || !isSound(pick))
                refuseWords(word, "these are not the numbers that it takes", "Write " + name + usage + '.');
            return pick;
        }
        known.emplace_back(kind);
    }
    refuseWords(word, "this selects nothing", "Give one of " + joined(known, ", ") + '.');
}

std::vector<Pick> picksOf(const EditWords& words, std::size_t first) {
    std::vector<Pick> picks;
    for (std::size_t i = first; i < words.size(); ++i) picks.push_back(pickOf(words[i]));
    return picks;
}

Anchoring anchoringOf(const SeenFrame& frame) {
    Anchoring anchoring = frame.required(Mend::kKind);
    anchoring.frameFromSolve.translation += frame.origin;
    return anchoring;
}

bool isAction(const std::string& word) {
    return std::ranges::count(Mend::kActions, word) > 0;
}

void maskBySelection(Project& project, const Workspace& workspace, const EditWords& words) {
    const std::vector<Pick> picks = picksOf(words, 0);
    const StageStatus* status = furthestMeshStage(workspace);
    checkEdit(status != nullptr, "mask-model", "there is no model to select from", "Run the project first.");
    const Geometry mesh = meshOf(workspace, *status).geometry;
    const Similarity frame = FrameFinder(solveOf(workspace.results()))
                                 .editFromWorld("mask", anchoringOf(frameOfExports(workspace)));
    project.apply(silhouettesEdit(workspace, mesh.positions,
                                  mend::facesAmong(mesh.faces, mend::selectionOf(mesh, picks, frame))));
}

}  // namespace

// Each pick is saved as its kind, whether it subtracts, how many numbers it has, and those.
void Mend::fields(EditFields& field) {
    std::vector<double> all;
    for (const Pick& pick : std::exchange(picks, {})) {
        all.insert(all.end(), {double(pick.kind), double(pick.subtracts), double(pick.numbers.size())});
        all.insert(all.end(), pick.numbers.begin(), pick.numbers.end());
    }
    field.text("action", action);
    field(anchoring, all);
    const auto expect = [](bool isWhole) {
        if (isWhole) return;
        throw Error({.code = "damaged_project",
                     .subject = "The mend edit",
                     .cause = "it is damaged, or comes from a later release",
                     .remedy = "Undo it, or restore project.json from a backup."});
    };
    expect(isAction(action));
    for (auto at = all.begin(); at != all.end();) {
        expect(all.end() - at >= 3 && at[0] >= 0 && at[0] < double(std::size(kPickWords)) && at[2] >= 0 &&
               at[2] <= double(all.end() - at - 3));
        const auto end = at + 3 + std::ptrdiff_t(at[2]);
        picks.push_back({Pick::Kind(int(at[0])), {at + 3, end}, at[1] != 0});
        expect(isSound(picks.back()));
        at = end;
    }
}

Edit mendEdit(const SeenFrame& frame, const std::string& action, std::vector<Pick> picks) {
    return savedForm(Mend{action, std::move(picks), anchoringOf(frame)});
}

Edit silhouettesEdit(const Workspace& workspace, const std::vector<Vec3f>& positions,
                     const std::vector<Vec3i>& faces) {
    checkEdit(!faces.empty(), "mask", "no face is selected", "Select what the photos should keep.");
    const std::optional<SparseModel> poses = posesOf(workspace);
    std::vector<Photo> photos;
    for (const Photo& photo : workspace.photos())
        if (poses && poses->photos[photo.index].placed && workspace.captures()[photo.capture].kind->hasPhotos)
            photos.push_back(photo);
    checkEdit(!photos.empty(), "mask", "the project has no placed photo", "Run a project of photos first.");
    Edit edit{.kind = "mask"};
    for (const Photo& photo : photos) {
        Image<std::uint8_t> mask = mend::silhouetteOf(positions, faces, poses->lensOf(photo.index),
                                                      poses->photos[photo.index].cameraFromWorld);
        applyMask(photo, mask, [](std::uint8_t& value) { value = 0; });
        edit.values["hash " + std::to_string(edit.photos.size())] =
            maskEdit(workspace.project(), photo.name, mask).values.at("hash");
        edit.photos.push_back(photo.name);
    }
    return edit;
}

const StageStatus& mendedStage(const Workspace& workspace) {
    return *std::find_if(workspace.stages().rbegin(), workspace.stages().rend(),
                         [](const StageStatus& status) {
                             return std::ranges::count(status.stage->edits, &savedEdits<Mend>) > 0;
                         });
}

EditActions mendActions() {
    const auto mend = [](Project& project, const Workspace& workspace, const EditWords& words) {
        if (!isAction(words[0]))
            refuseWords(words[0], "this cannot be done to a selection",
                        "Give delete, keep, fill, smooth or flatten.");
        const std::vector<Pick> picks = picksOf(words, 1);
        project.apply(mendEdit(frameOfExports(workspace), words[0], picks));
    };
    return {{"mend", "delete|keep|fill|smooth|flatten SELECTION...", 2, EditAction::kAnyNumber, mend},
            {"mask-model", "SELECTION...", 1, EditAction::kAnyNumber, maskBySelection}};
}

}  // namespace maquette
