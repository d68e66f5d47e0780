#include "core/pipeline/stages/texture_stage.h"

#include <fmt/core.h>

#include "core/base/parallel.h"
#include "core/pipeline/stages/texture_photos.h"
#include "core/project/soundness.h"
#include "core/stereo/undistort.h"
#include "core/texture/simplify.h"
#include "core/texture/texture.h"

namespace maquette {
namespace {

constexpr int kPageQuality = 92;
constexpr std::size_t kPixelsToEncodeAtOnce = std::size_t{1} << 27;
constexpr float kSimplifyShare = 0.25f;  ///< Of the stage's time.

/// Collects pages, to encode several at once.
class PageEncoder {
public:
    void add(Image<Rgba8> page) {
        waitingPixels_ += page.pixels.size();
        waiting_.push_back(std::move(page));
        if (int(waiting_.size()) >= threadCount() || waitingPixels_ >= kPixelsToEncodeAtOnce) encode();
    }
    [[nodiscard]] std::vector<std::string> finish() {
        encode();
        return std::move(files_);
    }

private:
    void encode() {
        const std::size_t first = files_.size();
        files_.resize(first + waiting_.size());
        parallelFor(waiting_.size(), [&](std::size_t i) {
            files_[first + i] = encodeJpeg(waiting_[i].view(), {.quality = kPageQuality});
        });
        waiting_.clear();
        waitingPixels_ = 0;
    }

    std::vector<Image<Rgba8>> waiting_;
    std::size_t waitingPixels_ = 0;
    std::vector<std::string> files_;
};

DeviceMesh simplifiedInput(StageContext& context) {
    const Workspace& workspace = context.workspace();
    const Stage& before = *workspace.stages()[stageIndex(workspace.project().kind, "texture") - 1].stage;
    SimplifySolver solver(context.backend(), *context.input<DeviceMesh>(before.name),
                          context.options<SimplifyOptions>());
    context.drive(solver, {.progressTo = kSimplifyShare});
    DeviceMesh mesh = solver.mesh();
    if (mesh.faces.count() > solver.options().maxFaces)
        context.warn(
            {"face_budget",
             fmt::format("The mesh keeps {} faces, more than mesh.max_faces: with fewer it would fold "
                         "or lose pieces. Raise mesh.min_piece or mesh.max_hole for a simpler shape.",
                         mesh.faces.count())});
    return mesh;
}

void noteFigures(StageContext& context, const TextureFigures& figures) {
    context.note("pages", figures.pages);
    context.note("unseen", figures.unseenShare);
    context.note("seam_step", figures.seamStep);
    if (figures.scale < 1)
        context.warn(
            {"texture_reduced",
             fmt::format("The texture has {:.0f} % of the photos' resolution. Raise texture.max_pages "
                         "to keep it all.",
                         100 * figures.scale)});
    if (figures.unseenShare > 0.5)
        context.warn(
            {"mostly_unseen",
             fmt::format("No photo shows {:.0f} % of the faces, so their colour is a guess. Check the "
                         "masks, and that the mesh faces outward and lies in the cameras' frame.",
                         100 * figures.unseenShare)});
}

TexturedMesh textured(StageContext& context, const DeviceMesh& mesh, const PosedPhotos& posed) {
    const auto options = context.options<TextureOptions>();
    std::vector<TextureCamera> cameras;
    for (const int photo : posed.placed())
        cameras.push_back({photo, posed.model.lensOf(photo).as<float>(),
                           posed.model.photos[photo].cameraFromWorld.as<float>()});
    TexturePhotos photos(context, posed,
                         options.photoSize > 0 ? options.photoSize : 2 * longestSideFor(context.quality()));
    PageEncoder pages;
    TextureSolver solver(context.backend(), mesh, cameras,
                         {[&](int index) { return photos.get(index); },
                          [&](Image<Rgba8> page) { pages.add(std::move(page)); }},
                         options);
    context.drive(solver, {.progressFrom = kSimplifyShare});
    noteFigures(context, solver.figures());
    TexturedMesh result = solver.result();
    result.pages = pages.finish();
    return result;
}

void runTexture(StageContext& context) {
    const DeviceMesh mesh = simplifiedInput(context);
    context.note("faces", mesh.faces.count());
    const PosedPhotos posed = posedPhotos(context.workspace());
    context.output(posed.placed().empty() ? TexturedMesh{download(mesh)} : textured(context, mesh, posed));
}

}  // namespace

void transfer(Archive& archive, TexturedMesh& mesh) {
    Geometry& shape = mesh.geometry;
    archive(shape.origin, shape.positions, shape.normals, shape.colors, shape.faces, mesh.faces, mesh.pages);
    if (!archive.reading()) return;
    requireSound(shape.faces, shape.positions.size());
    for (const FaceTexture& face : mesh.faces) requireSound(isIndex(face.page, mesh.pages.size()));
}

Stage textureStage() {
    return {.name = "texture",
            .settings = {settingsOf<QualityOptions>, settingsOf<SimplifyOptions>, settingsOf<TextureOptions>},
            .effort = 3,
            .run = runTexture};
}

}  // namespace maquette
