#include "core/pipeline/stages/ortho_stage.h"

#include <fmt/core.h>

#include "core/map/ortho.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/maps.h"
#include "core/pipeline/photos/passing_photos.h"
#include "core/pipeline/stages/raster_output.h"

namespace maquette {
namespace {

void runOrtho(StageContext& context) {
    const PosedPhotos posed = viewsOf(context);
    context.workOn(posed.roster());
    const auto models = context.read(kElevation);
    const TiledRaster surface = storedRaster(models->surface, context.unitsOf(kSurfaceBlocks));
    const RasterGrid pixels = models->layout.pixels();
    RasterOutput<Rgba8> colors(context, kOrthoBlocks, pixels);
    OrthoSolver solver(
        context.backend(), models->layout, models->coarse, posed.model,
        {.surface = [&](int level, Vec2i first,
                        Vec2i size) { return surface.window<float>(level, first, size); },
         .surfaceLevels = surface.index.shape.levelCount(),
         .photos = passingPhotos(context, posed),
         .sink = [&](Vec2i place, DeviceImage<Rgba8> block) { colors.add(place, std::move(block)); }},
        context.options<OrthoOptions>());
    context.drive(solver);
    context.write(kOrtho, {colors.finish(), solver.plan(), solver.chosenViews()}, posed.roster());

    const OrthoFigures& figures = solver.figures();
    context.note("photos", figures.photosUsed);
    context.note("pixel_size", pixels.cell);
    context.note("width", pixels.width);
    context.note("height", pixels.height);
    context.note("color_step", figures.colorStep);
    if (constexpr double kMuch = 0.2; figures.unseenShare > kMuch)
        context.warn(
            {"map_unseen",
             fmt::format("No photo looks steeply enough at {:.0f} % of the map, so the orthophoto is "
                         "transparent there. Add photos that face it or, for a wall, set map.plane=facade.",
                         100 * figures.unseenShare)});
}

}  // namespace

Stage orthoStage(const Plan& plan) {
    return readingInTheWorld(
        {.name = "ortho",
         .version = 2,
         .presence = anyHas(plan.captures, &CaptureKind::views) ? Presence::On : Presence::Absent,
         .isOnRequest = true,
         .reads = {{kElevation, kSurfaceBlocks}},
         .settings = {settingsOf<OrthoOptions>},
         .writes = {kOrtho, kOrthoBlocks},
         .effort = 3,
         .run = runOrtho},
        [](const CaptureKind& kind) { return kind.views.reads; });
}

}  // namespace maquette
