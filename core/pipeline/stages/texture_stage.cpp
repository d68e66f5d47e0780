#include <fmt/core.h>

#include "core/base/resample.h"
#include "core/io/image_file.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/hold_out.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/mending.h"
#include "core/stereo/undistort.h"
#include "core/texture/sky_mask.h"
#include "core/texture/texture.h"

namespace maquette {
namespace {

constexpr int kPageQuality = 92;
constexpr std::size_t kPixelsToEncodeAtOnce = std::size_t{1} << 27;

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

/// With their distortion, no larger than needed, and with the sky masked.
PhotoFit fitForTexture(const StageContext& context, const PosedPhotos& posed, int longestSide) {
    const auto size = [&posed, longestSide](int photo) {
        const Pinhole camera = undistortedCamera(posed.model.lensOf(photo), longestSide);
        return Vec2i{camera.width, camera.height};
    };
    const auto fit = [&context, &posed, longestSide](int photo, DeviceImage<Rgba8> image) {
        Backend& backend = context.backend();
        if (const double scale = double(longestSide) / maxOf(image.width, image.height); scale < 1) {
            const auto side = [&](int length) { return maxOf(1, int(std::lround(length * scale))); };
            DeviceImage<Rgba8> small(backend, side(image.width), side(image.height));
            resizeByArea(backend, std::as_const(image).view(), small.view());
            image = std::move(small);
        }
        const Photo& file = posed.photos[photo];
        if (const auto map = depthMapOf(context.captures()[file.capture], file))
            maskSky(backend, map->view(), posed.model.lensOf(photo), image);
        return image;
    };
    // A size a little short is worth a photo with a quarter of the pixels.
    return {posed.photos, size, [longestSide](int) { return longestSide * 7 / 8; }, fit};
}

Key figuresKey(const StageContext& context) {
    return context.keyBeforeEdits().add("figures");
}

TexturedMesh textured(StageContext& context, const DeviceMesh& mesh, const PosedPhotos& posed) {
    const auto options = context.options<TextureOptions>();
    const std::vector<int> all = firstNumbers(posed.photos.size());
    std::vector<TextureCamera> cameras;
    for (const int photo : all)
        cameras.push_back({photo, posed.model.lensOf(photo).as<float>(),
                           posed.model.photos[photo].cameraFromWorld.as<float>()});
    const int side = options.photoSize > 0 ? options.photoSize : 2 * longestSideFor(context.quality());
    PreparedPhotos<> photos(context, fitForTexture(context, posed, side), all);
    PageEncoder pages;
    TextureSolver solver(context.backend(), mesh, cameras,
                         {[&](int index) { return photos.get(index); },
                          [&](Image<Rgba8> page) { pages.add(std::move(page)); }},
                         options);
    context.drive(solver);
    context.save(figuresKey(context), solver.figures());
    TexturedMesh result = solver.result();
    result.pages = pages.finish();
    return result;
}

void runTexture(StageContext& context) {
    const PosedPhotos posed = withoutHeldOut(context, viewsOf(context));
    context.workOn(posed.roster());
    const auto compute = [&] {
        const auto mesh = context.read(kMesh);
        return posed.photos.empty() ? TexturedMesh{download(*mesh)} : textured(context, *mesh, posed);
    };
    writeMended<TexturedMesh>(context, kTexturedMesh, compute, posed.roster());
    if (const auto figures = context.find<TextureFigures>(figuresKey(context))) {
        context.keep(figuresKey(context));
        noteFigures(context, *figures);
    }
}

}  // namespace

Stage textureStage(const Plan& plan) {
    return readingInTheWorld(
        mendedByEdits(
            {.name = "texture",
             .version = 2,
             .presence = anyHas(plan.captures, &CaptureKind::views) ? Presence::On : Presence::Absent,
             .reads = {{kMesh}},
             .settings = {settingsOf<QualityOptions>, settingsOf<TextureOptions>, settingsOf<HoldOutOptions>},
             .writes = {kTexturedMesh},
             .effort = 2.5f,
             .run = runTexture}),
        [](const CaptureKind& kind) { return kind.views.reads + Reads{.ifThere = {kDepthMaps}}; });
}

}  // namespace maquette
