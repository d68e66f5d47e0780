#include "core/pipeline/stages/depth_stage.h"

#include "core/pipeline/shards.h"
#include "core/pipeline/stages/undistorted_photos.h"
#include "core/stereo/filter.h"
#include "core/stereo/patch_match.h"
#include "core/stereo/undistort.h"

namespace maquette {
namespace {

constexpr int kFilterPass = kMatchingPasses;
/// The share of the stage's time that lies before each pass, and the end.
constexpr float kPassStarts[] = {0, 0.2f, 0.45f, 0.93f, 1};

DepthOptions depthOptions(const StageContext& context) {
    DepthOptions options = context.options<DepthOptions>();
    options.quality = context.quality();
    return options;
}

/// A unit is one pass over one photo, and reads only units of the pass before.
class DepthUnits {
public:
    DepthUnits(StageContext& context, const SparseModel& model)
        : context_(context),
          model_(model),
          initial_(depthOptions(context)),
          plans_(planViews(model, initial_.sourceCount)),
          order_(workOrder(plans_)),
          photos_(
              context, model, order_, [this](int photo) { return cameraOf(photo); },
              [this](int photo, const DeviceImage<Rgba8>& image) { return prepare(photo, image); }) {}

    [[nodiscard]] const std::vector<int>& order() const { return order_; }
    [[nodiscard]] Key key(int photo, int pass) const {
        return context_.unitKey().add(context_.inputDigest()).add(photo).add(pass);
    }

    /// From the store, or else computed now.
    std::shared_ptr<const StereoMap> result(int photo, int pass) {
        if (auto stored = context_.find<StereoMap>(key(photo, pass))) return stored;
        return context_.save(key(photo, pass), pass == kFilterPass ? filter(photo) : match(photo, pass));
    }

private:
    Pinhole cameraOf(int photo) const {
        return undistortedCamera(model_.lensOf(photo), initial_.longestSide());
    }

    StereoPhoto prepare(int photo, const DeviceImage<Rgba8>& image) const {
        return makeStereoPhoto(context_.backend(), image, cameraOf(photo),
                               model_.photos[photo].cameraFromWorld.as<float>(), initial_.maskBlackCloth);
    }

    Unit unit(int photo, int pass) const {
        const float length = (kPassStarts[pass + 1] - kPassStarts[pass]) / float(order_.size());
        const auto place = std::find(order_.begin(), order_.end(), photo) - order_.begin();
        const float from = kPassStarts[pass] + length * float(place);
        return {.photo = photo, .progressFrom = from, .progressTo = from + length};
    }

    StereoMap match(int photo, int pass) {
        const auto inputOf = [&](int index) {
            return MatchingInput{photos_.get(index), pass == 0 ? nullptr : result(index, pass - 1)};
        };
        MatchingInput reference = inputOf(photo);
        std::vector<MatchingInput> sources;
        for (const int source : plans_[photo].sources) sources.push_back(inputOf(source));
        PatchMatchSolver solver(context_.backend(), plans_[photo], std::move(reference), std::move(sources),
                                pass, depthOptions(context_));
        context_.drive(solver, unit(photo, pass));
        return solver.takeResult();
    }

    StereoMap filter(int photo) {
        std::vector<std::shared_ptr<const StereoMap>> overlaps;
        for (const int other : plans_[photo].overlaps) overlaps.push_back(result(other, kFilterPass - 1));
        DepthFilter solver(context_.backend(), plans_[photo], result(photo, kFilterPass - 1),
                           std::move(overlaps), depthOptions(context_), photos_.get(photo));
        context_.drive(solver, unit(photo, kFilterPass));
        return solver.takeResult();
    }

    StageContext& context_;
    const SparseModel& model_;
    DepthOptions
        initial_;  ///< A branch may change settings later, but all passes must share sizes and sources.
    std::vector<ViewPlan> plans_;
    std::vector<int> order_;
    UndistortedPhotos<StereoPhoto> photos_;
};

[[noreturn]] void refuseNoDepth() {
    throw Error(
        {.code = "no_depth",
         .subject = "depth",
         .cause = "the photos agree on no surface",
         .remedy =
             "Take more photos, a step apart, of a matt and textured subject, or set depth.min_views=2.",
         .fault = Fault::Job});
}

void runDepth(StageContext& context) {
    const auto model = context.input<SparseModel>("cameras");
    DepthUnits units(context, *model);
    for (int pass = 0; pass <= kFilterPass; ++pass)
        for (const int photo : units.order()) units.result(photo, pass);

    std::vector<int> photos = units.order();
    std::sort(photos.begin(), photos.end());
    double coverage = 0;
    for (const int photo : photos) {
        const auto map = units.result(photo, kFilterPass);
        coverage += double(countDepths(context.backend(), *map)) / map->depth.pixels.count();
        context.outputFor(photo, units.key(photo, kFilterPass));
    }
    if (coverage == 0) refuseNoDepth();
    context.note("depth_maps", double(photos.size()));
    context.note("coverage", coverage / double(photos.size()));
}

bool shareDepth(StageContext& context, Shard shard) {
    const auto model = context.input<SparseModel>("cameras");
    DepthUnits units(context, *model);
    const std::vector<int>& order = units.order();
    for (int pass = 0; pass <= kFilterPass; ++pass) {
        const auto isDone = [&](int photo) { return isStored(context, units.key(photo, pass)); };
        for (int place = 0; place < int(order.size()); ++place)
            if (shard.owns(place, int(order.size())) && !isDone(order[place]))
                units.result(order[place], pass);
        context.workspace().store().flush();
        if (!std::all_of(order.begin(), order.end(), isDone)) return false;
    }
    return true;
}

}  // namespace

Stage depthStage() {
    return {.name = "depth",
            .settings = {settingsOf<QualityOptions>, settingsOf<DepthOptions>},
            .effort = 20,
            .run = runDepth,
            .share = shareDepth,
            .rounds = [](const Workspace&) { return kFilterPass + 1; }};
}

}  // namespace maquette
