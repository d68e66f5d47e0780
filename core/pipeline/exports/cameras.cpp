#include "core/io/colmap.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/coordinates.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/project/soundness.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// Each group of photos that does not connect with the model is a model in a frame of its own.
void writeOtherParts(const Workspace& workspace, const fs::path& folder) {
    for (const Reader& capture : workspace.results().captures()) {
        const auto parts = capture.read(kOtherModels);
        const std::vector<std::string> names = capture.namesOf(capture.rosterOf(kOtherModels));
        for (std::size_t index = 0; parts && index < parts->size(); ++index) {
            requireSound((*parts)[index].photos.size() == names.size());
            writeColmap(folder / ("part-" + std::to_string(index + 2)), (*parts)[index], names);
        }
    }
}

void writeModels(const ExportJob& job) {
    const Workspace& workspace = job.workspace;
    SparseModel model = withoutSpins(*posesOf(workspace));
    placeForExport(job, model);
    // A scan's frame is written as a camera only for want of real ones.
    const bool hasCameras = anyHas(workspace.captures(), &CaptureKind::hasCameras);
    std::vector<std::string> names;
    for (const Photo& photo : workspace.photos()) {
        names.push_back(photo.name);
        if (hasCameras && !workspace.captures()[photo.capture].kind->hasCameras)
            model.photos[photo.index].placed = false;
    }
    writeColmap(job.path, model, names);
    writeOtherParts(workspace, job.path);
}

/// A folder with "0" in it stands for that model only while it has none of its own.
void checkAboveModel(const Project& project, const fs::path& folder, const Export::Paths&) {
    const Input* const model = suppliedInput(project, "cameras");
    if (model != nullptr && model->path.parent_path() == resolved(folder / "0"))
        refuseOutput(folder, "it would hide the project's own model", "Choose another folder.");
}

}  // namespace

Export camerasExport() {
    return {
        .name = "cameras",
        .title = "Cameras (COLMAP)",
        .help = "A binary COLMAP model of the original photos",
        .suffix = "-cameras",
        .suits =
            [](const std::vector<Capture>& captures) { return anyHas(captures, &CaptureKind::hasPhotos); },
        .target = posesStageOf,
        .parts = [](const Project&, const fs::path& folder) { return std::optional(colmapParts(folder)); },
        .check = checkAboveModel,
        .write = writeModels,
        .takesCoordinates = true};
}

}  // namespace maquette
