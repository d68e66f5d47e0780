#include "tests/stereo/depth.h"

#include "core/stereo/filter.h"
#include "core/stereo/patch_match.h"
#include "core/stereo/undistort.h"

namespace maquette::test {
namespace {

template <class AnySolver>
auto solve(AnySolver&& solver) {
    solver.runToEnd();
    return std::make_shared<const decltype(solver.takeResult())>(solver.takeResult());
}

}  // namespace

std::vector<FusionInput> findDepthMaps(Backend& backend, const SparseModel& model,
                                       const std::vector<Image<Rgba8>>& photos, const DepthOptions& options) {
    validate(DepthOptions(options).settings());
    const std::vector<ViewPlan> plans = planViews(model, options.sourceCount);
    const std::vector<int> order = workOrder(plans);
    std::vector<FusionInput> results(plans.size());
    std::vector<MatchingInput> inputs(plans.size());
    for (const int photo : order) {
        const Lensd& lens = model.lensOf(photo);
        const Pinhole camera = undistortedCamera(lens, options.longestSide());
        results[photo].colors =
            std::make_shared<DeviceImage<Rgba8>>(undistort(backend, {backend, photos[photo]}, lens, camera));
        inputs[photo].photo = std::make_shared<StereoPhoto>(
            makeStereoPhoto(backend, *results[photo].colors, camera,
                            model.photos[photo].cameraFromWorld.as<float>(), options.maskBlackCloth));
    }
    std::vector matched(kMatchingPasses, std::vector<std::shared_ptr<const MatchedMaps>>(plans.size()));
    for (int pass = 0; pass < kMatchingPasses; ++pass) {
        const std::vector<MatchingInput> earlier = inputs;
        for (const int photo : order) {
            std::vector<MatchingInput> sources;
            for (const int source : plans[photo].sources) sources.push_back(earlier[source]);
            inputs[photo].earlier = matched[pass][photo] =
                solve(PatchMatchSolver(backend, plans[photo], earlier[photo], sources, pass, options));
        }
    }
    for (const int photo : order) {
        const FilterInput input =
            filterInputOf(photo, plans[photo], [&](int index, int pass) { return matched[pass][index]; });
        results[photo].map =
            solve(DepthFilter(backend, plans[photo], input.fine, options, inputs[photo].photo, input.coarse));
    }
    return results;
}

DeviceCloud fuseDepthMaps(Backend& backend, const SparseModel& model, const std::vector<FusionInput>& maps) {
    FusionSolver solver(backend, planViews(model, 1), [&maps](int photo) { return maps[photo]; });
    solver.runToEnd();
    return solver.cloud();
}

}  // namespace maquette::test
