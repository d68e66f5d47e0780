#include "core/pipeline/stages/refine_stage.h"

#include "core/pipeline/parts.h"
#include "core/pipeline/stages/undistorted_photos.h"
#include "core/refine/refine.h"
#include "core/stereo/undistort.h"

namespace maquette {

static void transfer(Archive& archive, RefineDetails& details) {
    archive(details.positionsBefore, details.normalsBefore, details.movements, details.consistencies,
            details.pairs);
}

namespace {

/// The share of the stage's time that reading the photos takes.
constexpr float kReadingShare = 0.1f;

int longestSideOf(const Project& project) {
    constexpr int kSmallest = 64;
    const auto options = optionsFrom<RefineOptions>(project.settings);
    const auto quality = optionsFrom<QualityOptions>(project.settings);
    return options.maxSize > 0 ? maxOf(options.maxSize, kSmallest) : longestSideFor(quality.quality);
}

std::vector<RefinePhoto> loadPhotos(const Workspace& workspace, const SparseModel& model,
                                    std::span<const int> batch) {
    const auto cameraOf = [&, side = longestSideOf(workspace.project())](int photo) {
        return undistortedCamera(model.lensOf(photo), side);
    };
    std::vector<RefinePhoto> photos;
    for (const DeviceImage<Rgba8>& image : loadUndistorted(workspace, model, batch, cameraOf)) {
        const int photo = batch[photos.size()];
        photos.push_back(makeRefinePhoto(workspace.store().backend(), image, cameraOf(photo),
                                         model.photos[photo].cameraFromWorld.as<float>(), photo));
    }
    return photos;
}

std::vector<RefinePhoto> readPhotos(StageContext& context) {
    const auto model = context.input<SparseModel>("cameras");
    std::vector<int> placed;
    for (int photo = 0; photo < int(model->photos.size()); ++photo)
        if (model->photos[photo].placed) placed.push_back(photo);
    std::vector<RefinePhoto> photos;
    while (photos.size() < placed.size()) {
        context.checkpoint(kReadingShare * float(photos.size()) / float(placed.size()));
        const std::size_t count = minOf<std::size_t>(threadCount(), placed.size() - photos.size());
        for (RefinePhoto& photo :
             loadPhotos(context.workspace(), *model, std::span(placed).subspan(photos.size(), count)))
            photos.push_back(std::move(photo));
    }
    return photos;
}

void runRefine(StageContext& context) {
    RefineSolver solver(context.backend(), *context.input<DeviceMesh>("mesh"), readPhotos(context),
                        context.options<RefineOptions>());
    context.drive(solver, {.progressFrom = kReadingShare});
    DeviceMesh mesh = solver.takeMesh();
    if (solver.pairCount() == 0)
        context.warn({"not_refined",
                      "No two photos see the mesh from places between 2.5 and 50 degrees apart, so it is not "
                      "refined."});
    context.note("faces", mesh.faces.count());
    context.note("vertices", mesh.positions.count());
    context.note("consistency", solver.consistency());
    context.output(std::move(mesh));
    const Key key = context.unitKey().add(context.recipeKey()).add(context.inputDigest()).add("details");
    context.save(key, solver.details());
    context.outputFor(kRefineDetailsPart, key);
}

}  // namespace

std::shared_ptr<const Snapshot> refineResultOf(const Workspace& workspace) {
    if (!workspace.stage("refine").manifest) return nullptr;
    return snapshotOf(workspace.store().backend(), *workspace.result<DeviceMesh>("refine"),
                      *workspace.result<RefineDetails>("refine", kRefineDetailsPart));
}

RefinePhoto loadRefinePhoto(const Workspace& workspace, int photo) {
    return std::move(loadPhotos(workspace, *workspace.result<SparseModel>("cameras"), {&photo, 1}).front());
}

Stage refineStage() {
    return {.name = "refine",
            .settings = {settingsOf<QualityOptions>, settingsOf<RefineOptions>},
            .effort = 6,
            .run = runRefine};
}

}  // namespace maquette
