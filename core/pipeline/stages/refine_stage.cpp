#include "core/pipeline/stages/refine_stage.h"

#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/hold_out.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/trim.h"
#include "core/refine/refine.h"
#include "core/stereo/undistort.h"

namespace maquette {

static void transfer(Archive& archive, RefineDetails& details) {
    archive(details.positionsBefore, details.normalsBefore, details.movements, details.consistencies,
            details.pairs);
}

namespace {

constexpr Port<RefineDetails> kRefineDetails{{"refine_details"}};

/// The share of the stage's time that reading the photos takes.
constexpr float kReadingShare = 0.1f;

int longestSideOf(const RefineOptions& options, Quality quality) {
    constexpr int kSmallest = 64;
    return options.maxSize > 0 ? maxOf(options.maxSize, kSmallest) : longestSideFor(quality);
}

std::vector<RefinePhoto> loadPhotos(Backend& backend, PhotoService& service, const PosedPhotos& posed,
                                    const std::vector<int>& wanted, int longestSide,
                                    const std::function<void(float)>& checkpoint) {
    const auto cameraOf = [&](int photo) {
        return undistortedCamera(posed.model.lensOf(photo), longestSide);
    };
    FittedPhotos fitted(backend, service, undistorting(posed, cameraOf), wanted);
    std::vector<RefinePhoto> photos;
    for (const int photo : wanted) {
        checkpoint(float(photos.size()) / float(wanted.size()));
        photos.push_back(makeRefinePhoto(backend, fitted.take(photo), cameraOf(photo),
                                         posed.model.photos[photo].cameraFromWorld.as<float>(), photo));
    }
    return photos;
}

void runRefine(StageContext& context) {
    const std::vector<PlacedCapture> placed = placedCaptures(context);
    if (std::ranges::none_of(placed, [](const PlacedCapture& one) { return one.results.kind().hasPhotos; }))
        return context.passOn(kMesh);
    const PosedPhotos posed = withoutHeldOut(context, viewsOf(context));
    context.workOn(posed.roster());
    auto options = context.options<RefineOptions>();
    // What the user has erased stays a hole, however small.
    if (!context.edits<ErasePoints>().empty() || !context.edits<EraseFaces>().empty())
        options.maxHoleEdges = 0;
    RefineSolver solver(
        context.backend(), *context.read(kMesh),
        loadPhotos(context.backend(), context.photoService(), posed, firstNumbers(posed.photos.size()),
                   longestSideOf(options, context.quality()),
                   [&](float done) { context.checkpoint(kReadingShare * done); }),
        options);
    context.drive(solver, {.progressFrom = kReadingShare});
    DeviceMesh mesh = solver.takeMesh();
    RefineDetails details = solver.details();
    holdOutOfCuts(context, mesh.positions, details.positionsBefore);
    if (solver.pairCount() == 0)
        context.warn({"not_refined",
                      "No two photos see the mesh from places between 2.5 and 50 degrees apart, so it is not "
                      "refined."});
    context.note("faces", mesh.faces.count());
    context.note("vertices", mesh.positions.count());
    context.note("consistency", solver.consistency());
    context.write(kMesh, std::move(mesh));
    context.write(kRefineDetails, std::move(details), posed.roster());
}

}  // namespace

std::shared_ptr<const Snapshot> refineResultOf(const Workspace& workspace) {
    const Reader results = workspace.resultsAt("refine");
    const auto details = results.read(kRefineDetails);
    return details ? snapshotOf(results.backend(), *results.read(kMesh), *details) : nullptr;
}

Roster refinedPhotosOf(const Workspace& workspace) {
    if (workspace.stage("refine").manifest) return workspace.resultsAt("refine").rosterOf(kRefineDetails);
    for (const PlacedCapture& capture : placedCaptures(workspace.results()))
        if (capture.results.kind().hasPhotos) return capture.results.rosterOf(kPoses);
    return {};
}

RefinePhoto loadRefinePhoto(const Workspace& workspace, int photo) {
    const SettingValues& settings = workspace.project().settings;
    const PosedPhotos posed = viewsOf(workspace.results());
    const int number = numberIn(posed.roster(), photo);
    require(number >= 0, "the photo is placed");
    const int side =
        longestSideOf(optionsFrom<RefineOptions>(settings), optionsFrom<QualityOptions>(settings).quality);
    PhotoService service;
    return std::move(
        loadPhotos(workspace.store().backend(), service, posed, {number}, side, [](float) {}).front());
}

Stage refineStage(const Plan& plan) {
    const bool isOn = optionsFrom<RefineOptions>(plan.project.settings).enabled;
    return readingInTheWorld(
        {.name = "refine",
         .version = 3,
         .presence = !anyHas(plan.captures, &CaptureKind::hasPhotos) ? Presence::Absent
                     : isOn                                          ? Presence::On
                                                                     : Presence::Off,
         .reads = {{kMesh}},
         .settings = {settingsOf<QualityOptions>, settingsOf<RefineOptions>, settingsOf<HoldOutOptions>},
         .edits = {savedEdits<Crop>, savedEdits<ErasePoints>, savedEdits<EraseFaces>},
         .writes = {kMesh, kRefineDetails},
         .effort = 6,
         .run = runRefine},
        [isCut = isCutByEdits(plan.project)](const CaptureKind& kind) {
            return (kind.hasPhotos ? kind.views.reads : Reads{}) + (isCut ? readsToFindCuts(kind) : Reads{});
        });
}

}  // namespace maquette
