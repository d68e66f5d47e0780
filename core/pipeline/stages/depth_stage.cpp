#include "core/pipeline/stages/depth_stage.h"

#include <array>
#include <set>

#include "core/pipeline/hold_out.h"
#include "core/pipeline/photos/prepared_photos.h"
#include "core/pipeline/stages/depth_keys.h"
#include "core/stereo/cut_views.h"
#include "core/stereo/filter.h"
#include "core/stereo/patch_match.h"
#include "core/stereo/undistort.h"

namespace maquette {

static void transfer(Archive& archive, MatchedMaps& maps) {
    archive(static_cast<StereoMap&>(maps), maps.rough);
}

namespace {

constexpr int kFilterPass = kMatchingPasses;
/// The share of the stage's time that lies before each pass, and the end.
constexpr float kPassStarts[] = {0, 0.2f, 0.45f, 0.93f, 1};

DepthOptions depthOptions(const StageContext& context, const RoughDepths* rough) {
    if (rough != nullptr) return {.quality = Quality::Draft, .maxSize = rough->longestSide};
    DepthOptions options = context.options<DepthOptions>();
    options.quality = context.quality();
    return options;
}

/// A unit is one pass over one photo, and reads only units of the pass before.
class DepthUnits {
public:
    DepthUnits(StageContext& context, const PosedPhotos& posed, const RoughDepths* rough = nullptr)
        : context_(context),
          rough_(rough),
          model_(posed.model),
          initial_(depthOptions(context, rough)),
          plans_(planViews(model_, initial_.sourceCount)),
          order_(workOrder(plans_)),
          keys_(depthKeysOf(context, posed, plans_, kMatchingPasses)),
          photos_(context, undistorting(posed, [this](int photo) { return cameraOf(photo); }), order_,
                  [this](int photo, const DeviceImage<Rgba8>& image) { return prepare(photo, image); }) {}

    [[nodiscard]] const std::vector<int>& order() const { return order_; }
    [[nodiscard]] std::vector<Key> keys(const std::vector<int>& photos, int pass) const {
        std::vector<Key> all;
        for (const int photo : photos) all.push_back(key(photo, pass));
        return all;
    }

    /// From the store, or else computed now.
    std::shared_ptr<const StereoMap> result(int photo, int pass) {
        if (pass < kFilterPass) return matched(photo, pass);
        if (auto stored = context_.find<StereoMap>(key(photo, pass))) return stored;
        return context_.save(key(photo, pass), filter(photo),
                             rough_ == nullptr ? ResultStore::Retain::Keep : ResultStore::Retain::Passing);
    }

    /// For each pass, the photos whose unit is not stored, though a filtered map depends on it.
    [[nodiscard]] std::array<std::set<int>, kFilterPass + 1> missing() const {
        std::array<std::set<int>, kFilterPass + 1> photos;
        photos[kFilterPass] = {order_.begin(), order_.end()};
        for (int pass = kFilterPass; pass >= 0; --pass) {
            std::erase_if(photos[pass], [&](int photo) { return context_.has(key(photo, pass)); });
            for (const int photo : pass > 0 ? photos[pass] : std::set<int>()) {
                std::vector<int> read = pass == kFilterPass ? plans_[photo].overlaps : plans_[photo].sources;
                read.push_back(photo);
                photos[pass - 1].insert(read.begin(), read.end());
            }
        }
        return photos;
    }

    void discardPass(int pass) { context_.discard(keys(order_, pass)); }
    void discardPassesBefore(int end) {
        for (int pass = 0; pass < end; ++pass) discardPass(pass);
    }

private:
    Key key(int photo, int pass) const { return keys_[pass][photo]; }

    Pinhole cameraOf(int photo) const {
        return undistortedCamera(model_.lensOf(photo), initial_.longestSide());
    }

    StereoPhoto prepare(int photo, const DeviceImage<Rgba8>& image) {
        StereoPhoto prepared = makeStereoPhoto(context_.backend(), image, cameraOf(photo),
                                               model_.photos[photo].cameraFromWorld.as<float>(),
                                               initial_.maskBlackCloth, noises_[photo]);
        noises_[photo] = prepared.noise;
        return prepared;
    }

    Unit unit(int photo, int pass) const {
        const float length = (kPassStarts[pass + 1] - kPassStarts[pass]) / float(order_.size());
        const auto place = std::find(order_.begin(), order_.end(), photo) - order_.begin();
        const float from = kPassStarts[pass] + length * float(place);
        if (rough_ != nullptr) {
            const float at = std::lerp(rough_->progressFrom, rough_->progressTo, from);
            return {.progressFrom = at, .progressTo = at};
        }
        return {.photo = photo, .progressFrom = from, .progressTo = from + length};
    }

    std::shared_ptr<const MatchedMaps> matched(int photo, int pass) {
        if (auto stored = context_.find<MatchedMaps>(key(photo, pass))) return stored;
        return context_.save(key(photo, pass), match(photo, pass), ResultStore::Retain::Passing);
    }

    MatchedMaps match(int photo, int pass) {
        const auto inputOf = [&](int index) {
            return MatchingInput{photos_.get(index), pass == 0 ? nullptr : result(index, pass - 1)};
        };
        MatchingInput reference = inputOf(photo);
        std::vector<MatchingInput> sources;
        for (const int source : plans_[photo].sources) sources.push_back(inputOf(source));
        PatchMatchSolver solver(context_.backend(), plans_[photo], std::move(reference), std::move(sources),
                                pass, depthOptions(context_, rough_));
        context_.drive(solver, unit(photo, pass));
        return solver.takeResult();
    }

    StereoMap filter(int photo) {
        FilterInput input =
            filterInputOf(photo, plans_[photo], [this](int index, int pass) { return matched(index, pass); });
        DepthFilter solver(context_.backend(), plans_[photo], std::move(input.fine),
                           depthOptions(context_, rough_), photos_.get(photo), std::move(input.coarse));
        context_.drive(solver, unit(photo, kFilterPass));
        return solver.takeResult();
    }

    StageContext& context_;
    const RoughDepths* rough_;
    const SparseModel& model_;
    /// A branch may change settings later, but all passes must share sizes and sources.
    DepthOptions initial_;
    std::vector<ViewPlan> plans_;
    std::vector<int> order_;
    std::vector<std::vector<Key>> keys_;
    std::map<int, std::optional<float>> noises_;  ///< For photos that have to be prepared again.
    PreparedPhotos<StereoPhoto> photos_;
};

[[noreturn]] void refuseNoDepth() {
    throw Error({.code = "no_depth",
                 .subject = "depth",
                 .cause = "the photos agree on no surface",
                 .remedy = "Take more photos, a step apart, of a matt and textured subject.",
                 .fault = Fault::Job});
}

void runDepth(StageContext& context) {
    const PosedPhotos posed = withoutHeldOut(context, context.kind().views.get(context));
    context.workOn(posed.roster());
    const auto room = context.keepMoreResults();
    DepthUnits units(context, posed);
    const auto missing = units.missing();
    for (int pass = 0; pass <= kFilterPass; ++pass) {
        for (const int photo : context.ownShare(units.order()))
            if (missing[pass].contains(photo)) units.result(photo, pass);
        context.awaitShards(units.keys({missing[pass].begin(), missing[pass].end()}, pass));
        // The filter reads only the first pass and the last.
        if (pass > 1 && pass < kFilterPass) units.discardPass(pass - 1);
    }

    const std::set<int> measured(units.order().begin(), units.order().end());
    std::vector<int> views;
    Roster roster;
    double coverage = 0;
    for (int view = 0; view < int(posed.photos.size()); ++view) {
        if (measured.contains(view)) {
            const auto map = units.result(view, kFilterPass);
            coverage += double(countDepths(context.backend(), *map)) / map->depth.pixels.count();
        } else if (posed.photos[view].cut) {
            context.save(units.keys({view}, kFilterPass).front(), StereoMap());
        } else {
            continue;
        }
        views.push_back(view);
        roster.push_back(posed.photos[view].index);
    }
    units.discardPassesBefore(kFilterPass);
    if (coverage == 0) refuseNoDepth();
    context.writeUnits(kDepthMaps, units.keys(views, kFilterPass), roster);
    context.note("depth_maps", double(measured.size()));
    context.note("coverage", coverage / double(measured.size()));
}

}  // namespace

std::shared_ptr<const StereoMap> depthMapOf(const Reader& capture, const Photo& view) {
    const auto map = capture.read(kDepthMaps, view.index, view.cut ? view.cut->number : 0);
    return map && map->depth.width > 0 ? map : nullptr;
}

std::vector<std::shared_ptr<const StereoMap>> depthMapsOf(const Reader& capture, int photo) {
    std::vector<std::shared_ptr<const StereoMap>> maps;
    for (int view = 0; auto map = capture.read(kDepthMaps, photo, view); ++view)
        if (map->depth.width > 0) maps.push_back(std::move(map));
    return maps;
}

std::vector<std::shared_ptr<const StereoMap>> roughDepthMaps(StageContext& context, const PosedPhotos& posed,
                                                             const RoughDepths& rough) {
    DepthUnits units(context, posed, &rough);
    std::vector<std::shared_ptr<const StereoMap>> maps(posed.photos.size());
    for (int pass = 0; pass <= kFilterPass; ++pass)
        for (const int photo : units.order()) maps[photo] = units.result(photo, pass);
    units.discardPassesBefore(kFilterPass + 1);
    return maps;
}

Stage depthStage(const Plan&) {
    return {.name = "depth",
            .version = 5,
            .scope = Scope::Photo,
            .reads = photosKind().views.reads,
            .settings = {settingsOf<QualityOptions>, settingsOf<DepthOptions>, settingsOf<HoldOutOptions>},
            .writes = {kDepthMaps},
            .effort = 20,
            .rounds = [](auto&&...) { return kFilterPass + 1; },
            .run = runDepth};
}

}  // namespace maquette
