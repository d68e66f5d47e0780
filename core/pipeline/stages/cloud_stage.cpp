#include "core/pipeline/stages/depth_stage.h"
#include "core/pipeline/stages/undistorted_photos.h"
#include "core/pipeline/trim.h"
#include "core/pipeline/turntable.h"
#include "core/stereo/fusion.h"

namespace maquette {
namespace {

DeviceCloud fusePhotos(StageContext& context) {
    const auto model = context.input<SparseModel>("cameras");
    const auto mapOf = [&](int photo) { return context.input<StereoMap>("depth", photo); };
    std::vector<ViewPlan> plans = planViews(*model, 1);
    UndistortedPhotos<DeviceImage<Rgba8>> colors(
        context, *model, workOrder(plans), [&](int photo) { return mapOf(photo)->camera; },
        [](int, DeviceImage<Rgba8> image) { return image; });
    FusionSolver solver(context.backend(), std::move(plans), [&](int photo) {
        return FusionInput{mapOf(photo), colors.get(photo)};
    });
    context.drive(solver);
    return solver.cloud();
}

void runCloud(StageContext& context) {
    const bool turned = isTurntable(context);
    outputCloud(context,
                [&] { return turned ? withoutBackdrop(context, fusePhotos(context)) : fusePhotos(context); });
}

}  // namespace

Stage cloudStage() {
    return {.name = "cloud",
            .settings = {settingsOf<TurntableOptions>},
            .editKinds = {"crop", "erase_points"},
            .effort = 2,
            .run = runCloud};
}

}  // namespace maquette
