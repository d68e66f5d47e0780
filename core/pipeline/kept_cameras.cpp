#include "core/pipeline/kept_cameras.h"

#include <algorithm>

#include "core/pipeline/edits/action.h"
#include "core/pipeline/graph/keys.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/markers.h"
#include "core/project/project_file.h"
#include "core/project/result_file.h"
#include "core/project/soundness.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

constexpr const char* kSolveAnew = "solve_anew";
/// That of the types in a kept solve's file; see `Archive::readsOlderThan`.
constexpr int kKeptFormat = 2;

/// A kept solve's file. It knows photos by their contents, so they may be renamed.
struct KeptFile {
    std::string photos, terms;  ///< As in `KeptSolve`.
    SparseModel model;
    std::vector<std::string> hashes, contents;  ///< Of the model's photos: with their masks, and without.
    std::vector<std::string> apart;             ///< The contents of the photos in other parts.
    SparseModel objectModel;                    ///< Without points.
    std::vector<std::string> objectContents;
    std::optional<Georeference> georeference;
    int addedCount = 0, isDoubtful = 0, isSurveyed = 0;

    void transfer(Archive& archive) {
        archive(photos, terms, model, hashes, contents, apart, objectModel, objectContents, georeference,
                addedCount, isDoubtful, isSurveyed);
        requireSound(hashes.size() == model.photos.size() && contents.size() == model.photos.size() &&
                     objectContents.size() == objectModel.photos.size());
    }
};

std::filesystem::path pathOf(const Project& project, const std::string& file) {
    return project.folder / kKeptFolder / std::filesystem::path(file).filename();
}

/// The stage of that name of the project's photos, which are all one capture; or `kNone`.
int photoStage(const Graph& graph, const char* name) {
    const auto found = std::ranges::find_if(graph.nodes, [&](const Node& node) {
        return node.stage.name == name && node.capture != kNone &&
               graph.captures[node.capture].kind->hasPhotos;
    });
    return found == graph.nodes.end() ? kNone : int(found - graph.nodes.begin());
}

/// A supplied model has a frame of its own.
bool solvesCameras(const Workspace& workspace) {
    return photoStage(workspace.graph(), "cameras") != kNone &&
           suppliedInput(workspace.project(), "cameras") == nullptr;
}

std::string photosDigestOf(const Workspace& workspace) {
    std::vector<std::string_view> hashes;
    for (const Photo& photo : workspace.photos())
        if (workspace.captures()[photo.capture].kind->hasPhotos) hashes.emplace_back(photo.hash);
    std::ranges::sort(hashes);
    return hashOf(hashes);
}

/// Without the photos that `features` has left out, which change no solve. Until it is done, of them all.
std::string usedPhotosDigestOf(const Workspace& workspace) {
    const auto features = std::size_t(photoStage(workspace.graph(), "features"));
    if (features >= workspace.everyStage().size() || !workspace.everyStage()[features].manifest)
        return photosDigestOf(workspace);
    std::vector<std::string_view> hashes;
    for (const int photo : workspace.rosterOf(Link{.port = kFeatures.name, .provider = int(features)}))
        hashes.emplace_back(workspace.photos()[photo].hash);
    std::ranges::sort(hashes);
    return hashOf(hashes);
}

std::string termsOf(const Workspace& workspace) {
    const Graph& graph = workspace.graph();
    return termsOf(workspace, graph.leadingTo({graph.nodes[photoStage(graph, "georeference")].name}));
}

int eraOf(const Edit& solveAnew) {
    constexpr double kLast = 1 << 30;
    return solveAnew.numbers.empty() ? 0 : int(clampTo(solveAnew.numbers.front(), 0.0, kLast));
}

int eraOf(const Project& project) {
    const std::vector<const Edit*> edits = project.editsOf({kSolveAnew});
    return edits.empty() ? 0 : eraOf(*edits.back());
}

/// Nothing unless the cameras are solved and put on the map, if only by an earlier release.
std::optional<KeptFile> fileOf(const Workspace& workspace) {
    const std::vector<StageStatus>& stages = workspace.everyStage();
    const StageStatus &cameras = stages[photoStage(workspace.graph(), "cameras")],
                      &onMap = stages[photoStage(workspace.graph(), "georeference")];
    if (!cameras.manifest || !(onMap.manifest || onMap.isPassedOver)) return {};
    const Reader solved = workspace.resultsAt(onMap.name);
    KeptFile file{usedPhotosDigestOf(workspace), termsOf(workspace), *solved.read(kPoses)};
    for (const int photo : solved.rosterOf(kPoses)) file.hashes.push_back(workspace.photos()[photo].hash);
    file.contents = solved.contentsOf(solved.rosterOf(kPoses));
    if (const auto reference = solved.read(kGeoreference)) file.georeference = *reference;
    file.isSurveyed = file.georeference || solved.read(kTrueScale) ? 1 : 0;
    for (const StageStatus* status : {&cameras, &onMap})
        if (status->manifest && !std::ranges::all_of(status->manifest->audit, &Manifest::Test::passed))
            file.isDoubtful = 1;
    for (const StageStatus* status : {&cameras, &onMap})
        if (const auto holding = workspace.resultsAt(status->name).read(kHolding))
            file.addedCount = holding->addedCount;
    if (const auto parts = solved.read(kOtherModels)) {
        const Roster& roster = solved.rosterOf(kOtherModels);
        for (const SparseModel& part : *parts)
            for (int photo = 0; photo < int(minOf(part.photos.size(), roster.size())); ++photo)
                if (part.photos[photo].placed &&
                    !std::ranges::binary_search(solved.rosterOf(kPoses), roster[photo]))
                    file.apart.push_back(workspace.photos()[roster[photo]].input->contents);
    }
    if (const int object = photoStage(workspace.graph(), "object");
        object != kNone && stages[object].manifest) {
        const Reader isolated = workspace.resultsAt(stages[object].name);
        const auto poses = isolated.read(kPoses);
        file.objectModel = {poses->lenses, poses->photos};
        file.objectContents = isolated.contentsOf(isolated.rosterOf(kPoses));
    }
    return file;
}

void keepCameras(Project& changed, const Workspace& before, const std::shared_ptr<ResultStore>& store) {
    if (!solvesCameras(before) || !before.everyStage()[photoStage(before.graph(), "cameras")].manifest ||
        photosDigestOf(before) == photosDigestOf(Workspace(changed, store)))
        return;
    std::optional<KeptFile> file;
    try {
        file = fileOf(before);
    } catch (const Error& error) {
        if (error.info().code != "damaged_result") throw;
    }
    if (!file) return;
    const Archive::Encode encode = [&](Archive& archive) { file->transfer(archive); };
    const std::string hash = resultChecksum(encode);
    if (verifyResultFile(pathOf(changed, hash)) != hash) writeResultFile(pathOf(changed, hash), hash, encode);
    const auto& matches = before.everyStage()[photoStage(before.graph(), "matches")].manifest;
    const KeptSolve solve{.file = hash,
                          .basis = startingSolveOf(before).value_or(KeptSolve{}).file,
                          .photos = file->photos,
                          .terms = file->terms,
                          .matches = matches ? matches->key : "",
                          .era = eraOf(before.project())};
    std::erase_if(changed.keptSolves,
                  [&](const KeptSolve& one) { return one.file == hash && one.era == solve.era; });
    changed.keptSolves.push_back(solve);
}

KeptFile load(const Workspace& workspace, const KeptSolve& solve) {
    const std::filesystem::path path = pathOf(workspace.project(), solve.file);
    const std::optional<ResultFile> stored = readResultFile(path);
    if (!stored || stored->checksum != solve.file)
        throw Error({.code = "damaged_project",
                     .subject = path.string(),
                     .cause = "it held the cameras from before the photos changed, and is damaged or gone",
                     .remedy =
                         "Restore it from a backup, or give up their frame with \"maquette edit PROJECT "
                         "solve-anew\", or with Edit > Solve cameras anew.",
                     .fault = Fault::Job});
    KeptFile file;
    Archive archive(stored->contents, workspace.store().backend(), kKeptFormat);
    file.transfer(archive);
    return file;
}

std::vector<PhotoPose> renumbered(const std::vector<PhotoPose>& poses, const std::vector<int>& places,
                                  std::size_t count) {
    std::vector<PhotoPose> all(count);
    for (std::size_t photo = 0; photo < poses.size(); ++photo)
        if (places[photo] >= 0) all[places[photo]] = poses[photo];
    return all;
}

SparseModel renumbered(SparseModel model, const std::vector<int>& places, std::size_t count) {
    model.photos = renumbered(model.photos, places, count);
    for (TiePoint& point : model.points) {
        for (Observation& seen : point.track) seen.photo = places[seen.photo];
        std::erase_if(point.track, [](const Observation& seen) { return seen.photo < 0; });
    }
    std::erase_if(model.points, [](const TiePoint& point) { return point.track.size() < 2; });
    return model;
}

}  // namespace

std::vector<int> placesIn(const std::vector<std::string>& now, const std::vector<std::string>& then) {
    std::map<std::string_view, int> places;
    for (int place = 0; place < int(now.size()); ++place) places.try_emplace(now[place], place);
    std::vector<int> found;
    for (const std::string& one : then) found.push_back(places.contains(one) ? places.at(one) : -1);
    return found;
}

std::optional<KeptSolve> startingSolveOf(const Workspace& workspace) {
    std::vector<KeptSolve> solves = workspace.project().keptSolves;
    if (solves.empty() || !solvesCameras(workspace)) return {};
    std::erase_if(solves,
                  [era = eraOf(workspace.project())](const KeptSolve& one) { return one.era != era; });
    const auto lastWith = [&](const auto& holds) -> std::optional<KeptSolve> {
        const auto found = std::find_if(solves.rbegin(), solves.rend(), holds);
        return found == solves.rend() ? std::nullopt : std::optional(*found);
    };
    const std::string photos = usedPhotosDigestOf(workspace), terms = termsOf(workspace);
    // Back at a recipe that was solved before, as after an undo, it is solved as it was then.
    if (const auto same = lastWith([&](const KeptSolve& one) {
            return one.photos == photos && (one.terms == terms || one.basis.empty());
        }))
        return lastWith([&](const KeptSolve& one) { return one.file == same->basis; });
    const auto alike = lastWith([&](const KeptSolve& one) { return one.terms == terms; });
    return alike ? alike : lastWith([](const KeptSolve&) { return true; });
}

std::string keptCamerasFact(const Workspace& workspace) {
    const std::optional<KeptSolve> solve = startingSolveOf(workspace);
    if (!solve) return {};
    return Key("kept").add(solve->file).add(solve->terms == termsOf(workspace) ? "held" : "frame").name();
}

std::optional<KeptCameras> keptCamerasOf(const Workspace& workspace, const Roster& roster) {
    const std::optional<KeptSolve> solve = startingSolveOf(workspace);
    if (!solve) return {};
    KeptFile file = load(workspace, *solve);
    std::vector<std::string> hashes, contents;
    for (const int photo : roster) {
        hashes.push_back(workspace.photos()[photo].hash);
        contents.push_back(workspace.photos()[photo].input->contents);
    }
    KeptCameras kept;
    kept.poses = renumbered(file.model.photos, placesIn(contents, file.contents), roster.size());
    if (std::ranges::none_of(kept.poses, &PhotoPose::placed)) return {};
    kept.held = renumbered(std::move(file.model), placesIn(hashes, file.hashes), roster.size());
    kept.apart = placesIn(contents, file.apart);
    std::erase(kept.apart, -1);
    kept.addedCount = file.addedCount;
    kept.isDoubtful = file.isDoubtful != 0;
    kept.hasOtherTerms = solve->terms != termsOf(workspace);
    kept.isSurveyed = file.isSurveyed != 0;
    kept.georeference = std::move(file.georeference);
    kept.objectPoses =
        renumbered(file.objectModel.photos, placesIn(contents, file.objectContents), roster.size());
    return kept;
}

Project updateSteadily(const std::filesystem::path& path,
                       const std::function<void(Project&, const Workspace&)>& change,
                       std::shared_ptr<ResultStore> store) {
    const std::unique_ptr<Backend> backend = store ? nullptr : makeCpuBackend();
    return updateProject(path, [&](Project& project) {
        const auto used = store ? store : std::make_shared<ResultStore>(project.folder, *backend);
        const Workspace before(project, used);
        change(project, before);
        keepCameras(project, before, used);
    });
}

Edit solveAnewEdit(const Workspace& workspace) {
    checkEdit(startingSolveOf(workspace).has_value(), "solve-anew", "the cameras depend on no earlier solve",
              "Run the project as it is.");
    int last = eraOf(workspace.project());
    for (const KeptSolve& solve : workspace.project().keptSolves) last = maxOf(last, solve.era);
    return {.kind = kSolveAnew, .numbers = {last + 1.0}};
}

EditActions solveAnewActions() {
    return {{"solve-anew", "", 0, 0, [](Project& project, const Workspace& workspace, const EditWords&) {
                 project.apply(solveAnewEdit(workspace));
             }}};
}

}  // namespace maquette
