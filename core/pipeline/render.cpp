#include "core/pipeline/render.h"

#include <fmt/core.h>

#include "core/base/halving.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/pipeline/dataset_frame.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/splats_stage.h"
#include "core/project/soundness.h"
#include "core/splat/painter.h"
#include "core/texture/draw.h"

namespace maquette {
namespace {

[[noreturn]] void refuseStale(const char* what, const char* remedy) {
    throw Error({.code = "stale",
                 .subject = "render",
                 .cause = fmt::format("the project has no {} up to date", what),
                 .remedy = remedy,
                 .fault = Fault::Job});
}

[[noreturn]] void refusePhoto(const std::string& name, const std::string& cause, const char* remedy) {
    throw Error({.code = "unknown_photo", .subject = name, .cause = cause, .remedy = remedy});
}

/// The views of the photo that has the name, or else of the only one whose name ends with it.
std::vector<int> viewsNamed(const PosedPhotos& posed, const std::string& name) {
    std::map<std::string, std::vector<int>> found;
    for (int view = 0; view < int(posed.photos.size()); ++view)
        if (const std::string& own = posed.photos[view].name; own == name || own.ends_with('/' + name))
            found[own].push_back(view);
    if (found.contains(name)) return found[name];
    if (found.size() > 1) refusePhoto(name, "several photos end with this name", "Give its folder too.");
    if (found.empty())
        refusePhoto(name, "no placed photo or key frame has this name",
                    "Use a name that \"maquette photos\" lists as placed, or a source in a data set.");
    return found.begin()->second;
}

Image<Rgba8> meshPicture(const Workspace& workspace, const StageStatus& status, const SplatCamera& camera) {
    const TexturedMesh mesh = meshOf(workspace, status);
    const Pinhole fine = camera.pinhole.resized(2 * camera.pinhole.width, 2 * camera.pinhole.height);
    Image<Rgba8> image = ModelPainter(mesh, decodePages(mesh)).draw(fine, camera.cameraFromWorld);
    for (Rgba8& pixel : image.pixels) pixel = pixel.a == 0 ? Rgba8{} : Rgba8{pixel.r, pixel.g, pixel.b};
    return halved(image);
}

}  // namespace

Rendering renderPhoto(const Workspace& workspace, const RenderRequest& request) {
    if (!anyHas(workspace.captures(), &CaptureKind::views))
        throw Error({.code = "no_photos",
                     .subject = "render",
                     .cause = "it draws the view of a photo, and this project has none",
                     .remedy = "Use \"maquette open PROJECT --screenshot FILE\"."});
    const bool hasSplats = workspace.stage("splats").manifest != nullptr;
    const Rendered what = request.what.value_or(hasSplats ? Rendered::Splats : Rendered::Mesh);
    const StageStatus* const meshStage = furthestMeshStage(workspace);
    if (what == Rendered::Splats && !hasSplats)
        refuseStale("splats that are", "Make them with \"maquette run PROJECT --until splats\".");
    if (what == Rendered::Mesh && meshStage == nullptr)
        refuseStale("mesh that is", "Make it with \"maquette run\".");

    const PosedPhotos posed = viewsOf(workspace.results());
    const std::vector<int> views = viewsNamed(posed, request.photo);
    if (request.view >= int(views.size()))
        refusePhoto(request.photo, "it has only " + counted(views.size(), "view"), "Give a lower --view.");
    const int view = views[request.view];
    const SplatCamera camera = datasetCameraOf(posed, view);
    Rendering result{.what = what, .photo = posed.photos[view].name, .viewCount = int(views.size())};
    if (what == Rendered::Mesh) {
        result.image = meshPicture(workspace, *meshStage, camera);
        return result;
    }
    const auto scene = workspace.results().read(kSplats);
    requireSound(scene->exposures.size() == posed.photos.size());
    SplatPainter painter(workspace.store().backend());
    painter.draw(scene->spans(), camera);
    result.image = painter.developed(scene->exposures[view]).download();
    return result;
}

}  // namespace maquette
