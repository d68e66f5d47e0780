#include "core/pipeline/frames.h"
#include "core/pipeline/stages/trim.h"
#include "core/registration/combine.h"

namespace maquette {
namespace {

/// A capture without colour gives all its points the same.
bool hasColor(const DeviceCloud& cloud) {
    const std::vector<Rgba8> colors = cloud.colors.download();
    return std::adjacent_find(colors.begin(), colors.end(), std::not_equal_to()) != colors.end();
}

DeviceCloud combineCaptures(const StageContext& context) {
    std::vector<PlacedCloud> clouds;
    for (const auto& [results, worldFromCapture] : placedCaptures(context)) {
        const auto cloud = results.read(kCloud);
        clouds.push_back({cloud, *worldFromCapture, hasColor(*cloud)});
    }
    return combineClouds(context.backend(), clouds);
}

}  // namespace

Stage cloudStage(const Plan& plan) {
    // The only capture's own cloud is the project's.
    return trimmedByEdits(
        {.name = "cloud",
         .version = 2,
         .presence = plan.captures.size() > 1 ? Presence::On : Presence::Absent,
         .readsOfEachCapture = [](const CaptureKind&) { return Reads{{kCloud}}; },
         .writes = {kCloud},
         .run =
             [](StageContext& context) { writeCloud(context, [&] { return combineCaptures(context); }); }});
}

}  // namespace maquette
