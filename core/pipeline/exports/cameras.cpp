#include "core/io/colmap.h"
#include "core/pipeline/export.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/project/soundness.h"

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
    SparseModel model = *posesOf(workspace);
    transform(model, job.exportFromWorld());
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
        .files =
            [](const fs::path& folder, const Workspace*) {
                Export::Paths files;
                for (const char* name :
                     {"cameras.bin", "images.bin", "points3D.bin", "rigs.bin", "frames.bin"})
                    files.push_back(folder / name);
                return files;
            },
        .write = writeModels};
}

}  // namespace maquette
