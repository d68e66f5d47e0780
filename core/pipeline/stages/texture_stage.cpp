#include <fmt/core.h>

#include "core/base/resample.h"
#include "core/io/image_file.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/hold_out.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/mending.h"
#include "core/pipeline/stages/tile_units.h"
#include "core/stereo/undistort.h"
#include "core/texture/atlas.h"
#include "core/texture/sky_mask.h"
#include "core/texture/survey.h"
#include "core/texture/texture.h"

namespace maquette {

namespace texture {
static void transfer(Archive& archive, Sightings& sightings) {
    archive(sightings.photoSizes, sightings.faces);
}
}  // namespace texture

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
        return std::exchange(files_, {});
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

/// A stretch of the atlas's pages.
struct PaintedPages {
    std::vector<std::string> files;
    std::vector<texture::VertexColor> colors;
};

void transfer(Archive& archive, PaintedPages& pages) {
    archive(pages.files, pages.colors);
}

/// The units are stretches of the photos, and then of the pages. Every shard takes the steps between, which
/// need no photo, for the whole mesh: so all have the same exposures, and no unit has a border.
TexturedMesh texturedInParts(StageContext& context, TextureSolver& solver, PageEncoder& pages, int photoCount,
                             int count) {
    const auto firstOf = [count](int part, int total) { return int(std::int64_t{part} * total / count); };
    const auto keysOf = [count](const Key& round) {
        std::vector<Key> keys(count, round);
        for (int part = 0; part < count; ++part) keys[part].add(part);
        return keys;
    };
    TileUnits units(context);
    const auto sightingsOf =
        units.share<texture::Sightings>(keysOf(context.keyBeforeEdits().add("survey")), [&](int part) {
            const int first = firstOf(part, photoCount), end = firstOf(part + 1, photoCount);
            solver.surveyOnly(first, end);
            context.drive(solver);
            return solver.surveyed().takeSightings(first, end);
        });
    // Computing one that is damaged would forget what was added.
    std::vector<std::shared_ptr<const texture::Sightings>> sightings;
    for (int part = 0; part < count; ++part) sightings.push_back(sightingsOf(part));
    for (int part = 0; part < count; ++part)
        solver.surveyed().add(firstOf(part, photoCount), *sightings[part]);
    solver.layOutOnly();
    context.drive(solver);

    // A shard on another back end may have laid the faces out otherwise.
    TexturedMesh result = solver.result();
    const std::string layout = hashOf(
        {{reinterpret_cast<const char*>(result.faces.data()), result.faces.size() * sizeof(FaceTexture)}});
    const auto pagesOf =
        units.share<PaintedPages>(keysOf(context.keyBeforeEdits().add(layout)), [&](int part) {
            solver.paintOnly(firstOf(part, solver.figures().pages),
                             firstOf(part + 1, solver.figures().pages));
            context.drive(solver);
            return PaintedPages{pages.finish(), solver.atlas().takeVertexColors()};
        });
    for (int part = 0; part < count; ++part) {
        const std::shared_ptr<const PaintedPages> painted = pagesOf(part);
        result.pages.insert(result.pages.end(), painted->files.begin(), painted->files.end());
        for (const auto& [vertex, color] : painted->colors) result.geometry.colors.at(vertex) = color;
    }
    requireSound(int(result.pages.size()) == solver.figures().pages);
    units.discard();
    context.note("tiles", count);
    return result;
}

TexturedMesh texturedWhole(StageContext& context, TextureSolver& solver, PageEncoder& pages) {
    context.drive(solver);
    TexturedMesh result = solver.result();
    result.pages = pages.finish();
    return result;
}

TexturedMesh textured(StageContext& context, const DeviceMesh& mesh, const PosedPhotos& posed) {
    const auto options = context.options<TextureOptions>();
    const int count = tileCountFor(mesh.faces.size(), options.tileAboveFaces);
    if (count == 1) leaveToFirstShard(context);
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
    TexturedMesh result = count == 1 ? texturedWhole(context, solver, pages)
                                     : texturedInParts(context, solver, pages, int(all.size()), count);
    context.save(figuresKey(context), solver.figures());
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
             .version = 3,
             .scope = Scope::Tile,
             .presence = anyHas(plan.captures, &CaptureKind::views) ? Presence::On : Presence::Absent,
             .reads = {{kMesh}},
             .settings = {settingsOf<QualityOptions>, settingsOf<TextureOptions>, settingsOf<HoldOutOptions>},
             .writes = {kTexturedMesh},
             .effort = 2.5f,
             .rounds =
                 [](std::size_t photos, const SettingValues& settings) {
                     constexpr double kFacesPerCell = 0.2;  // After refining and simplifying.
                     return mayExceedCells(
                                photos, settings,
                                optionsFrom<TextureOptions>(settings).tileAboveFaces / kFacesPerCell)
                                ? 2
                                : 0;
                 },
             .run = runTexture}),
        [](const CaptureKind& kind) { return kind.views.reads + Reads{.ifThere = {kDepthMaps}}; });
}

}  // namespace maquette
