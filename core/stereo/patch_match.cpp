// There are three matching passes over all photos, at a quarter, half and full size, and then the filter. A
// plane's cost is one minus its normalised correlation, with penalties for a narrow angle, for leaving the
// neighbours' surface, and for contradicting the source's own map of the pass before. One pass over one photo
// is the unit that the pipeline stores, so a stopped run resumes there.
#include "core/stereo/patch_match.h"

#include "core/base/snapshot.h"
#include "core/base/wide_memory.h"
#include "core/stereo/level_kernels.h"
#include "core/stereo/sweep.h"

namespace maquette {
namespace {

using stereo::Effort;

constexpr unsigned kSeed = 16;
constexpr int kTopSweeps = 4;  ///< The coarsest scale starts from the tie points alone, and is cheap.
/// In a larger picture a window shows a few leaves, which differ from every side, instead of a crown.
constexpr int kRoughSide = 256;
/// An outline at a window's rim gives its depth to the plain background; at a coarse scale, to a wide band.
/// Stricter bounds would cost bare walls their few windows.
constexpr float kFineOffsetPx = 2.6f, kCoarseOffsetPx = 2.3f;

/// Gives each pixel the inverse depth of a tie point nearby.
Image<float> spreadSeeds(const ViewPlan& plan, const Pinhole& camera) {
    Image<float> image(camera.width, camera.height);
    std::vector<Vec2i> queue;
    const auto reach = [&](Vec2i pixel, float inverseDepth) {
        if (!image.view().contains(pixel.x, pixel.y) || image(pixel.x, pixel.y) > 0) return;
        image(pixel.x, pixel.y) = inverseDepth;
        queue.push_back(pixel);
    };
    for (const Vec3f& seed : plan.seeds)
        if (const Vec2f pixel = camera.project(seed); camera.contains(pixel))
            reach(pixel.as<int>(), 1 / seed.z);
    if (queue.empty()) reach({0, 0}, 2 / (plan.nearDepth + plan.farDepth));
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const Vec2i pixel = queue[next];
        for (const Vec2i step : {Vec2i{1, 0}, {-1, 0}, {0, 1}, {0, -1}})
            reach(pixel + step, image(pixel.x, pixel.y));
    }
    return image;
}

/// With pixel centres at whole numbers.
Mat3f calibrationOf(const Pinhole& camera) {
    return {{{camera.fx, 0, camera.cx - 0.5f}, {0, camera.fy, camera.cy - 0.5f}, {0, 0, 1}}};
}

/// The source's scale whose pixels are most like the reference's in size, at the middle of the depth range.
int matchingLevel(const StereoPhoto& source, const Pinhole& camera, const Rigid3d& sourceFromReference,
                  double depth) {
    constexpr double kNearest = 0.1;  // Of the depth: keeps the zoom finite.
    const double distance = maxOf(norm(sourceFromReference * Vec3d{0, 0, depth}), kNearest * depth);
    const double zoom = source.levels[0].camera.fx * depth / (camera.fx * distance);
    // Rounds towards the finer scale: a little aliasing costs less than lost detail.
    constexpr double kRounding = 0.3;
    return clampTo(int(std::floor(std::log2(zoom) + kRounding)), 0, int(source.levels.size()) - 1);
}

stereo::Source makeSource(const StereoPhoto& reference, const Pinhole& camera, const MatchingInput& source,
                          double depth) {
    const Rigid3d sourceFromReference =
        source.photo->cameraFromWorld.as<double>() * inverse(reference.cameraFromWorld.as<double>());
    const StereoPhoto::Level& image =
        source.photo->levels[matchingLevel(*source.photo, camera, sourceFromReference, depth)];
    const Mat3d toPixel = calibrationOf(image.camera).as<double>();
    const Mat3d toRay = inverse(calibrationOf(camera).as<double>());
    stereo::Source result{.atInfinity = (toPixel * sourceFromReference.rotation * toRay).as<float>(),
                          .epipole = (toPixel * sourceFromReference.translation).as<float>(),
                          .pairs = image.pairs.view()};
    if (source.earlier) {
        result.earlierDepth = source.earlier->depth.view();
        result.earlierScale = source.earlier->camera.fx / image.camera.fx;
    }
    return result;
}

/// The search happens where pixels are few; the finest scales only mend edges and polish.
Effort effortAt(int level, bool isTop, int iteration, Quality quality) {
    if (isTop) return {.neighbourTries = 4, .randomTries = 3, .allViews = true};
    const int fineness = level + (quality == Quality::Draft ? 0 : 1);
    if (fineness >= 2) return {.neighbourTries = 3, .randomTries = 2, .allViews = iteration % 2 == 0};
    return {.neighbourTries = 2, .allViews = fineness == 1 && iteration == 0};
}

}  // namespace

PatchMatchSolver::PatchMatchSolver(Backend& backend, const ViewPlan& plan, MatchingInput reference,
                                   std::vector<MatchingInput> sources, int pass, const DepthOptions& options)
    : backend_(backend),
      plan_(plan),
      reference_(std::move(reference)),
      sources_(std::move(sources)),
      options_(options),
      topLevel_(int(reference_.photo->levels.size()) - 1),
      lastLevel_(kMatchingPasses - 1 - pass),
      level_(pass == 0 ? topLevel_ : lastLevel_) {
    for (int index = level_; index >= lastLevel_; --index) sweepCount_ += sweepsAt(index);
}

int PatchMatchSolver::sweepsAt(int level) const {
    if (level == topLevel_) return kTopSweeps;
    return minOf(level, 2) + (options_.quality == Quality::Draft ? 1 : 2);
}

StepRecord PatchMatchSolver::step(Watch watch) {
    if (iteration_ == 0) startLevel();
    stereo::Sweep sweep = makeSweep();
    for (sweep.parity = 0; sweep.parity < 2; ++sweep.parity) runTuned(backend_, sweep);
    StepRecord record{.phase = "patch_match", .progress = float(++sweepsDone_) / float(sweepCount_)};
    if (watch != Watch::None) describe(record, watch);
    if (++iteration_ == sweepsAt(level_)) finishLevel();
    return record;
}

stereo::Sweep PatchMatchSolver::makeSweep() {
    const MatchWeights& weights = options_.weights;
    const int sourceCount = int(sources_.size());
    const int views = options_.quality == Quality::Draft ? 3 : kMaxPixelViews;
    stereo::Sweep sweep{.camera = level().camera,
                        .texels = level().texels.view(),
                        .estimates = estimates_.view(),
                        .sourceCount = sourceCount,
                        .viewCount = minOf(views, sourceCount),
                        .minInverseDepth = 1 / plan_.farDepth,
                        .maxInverseDepth = 1 / plan_.nearDepth,
                        .weights = weights,
                        .noiseVariance = square(reference_.photo->noise) / float(1 << minOf(level_, 2)),
                        .mostOffsetPx = level_ == 0 ? kFineOffsetPx : kCoarseOffsetPx,
                        .effort = effortAt(level_, level_ == topLevel_, iteration_, options_.quality),
                        .seed = kSeed + unsigned(level_),
                        .iteration = iteration_};
    for (int i = 0; i < sourceCount; ++i)
        sweep.sources[i] = makeSource(*reference_.photo, sweep.camera, sources_[i],
                                      std::sqrt(plan_.nearDepth * plan_.farDepth));
    return sweep;
}

void PatchMatchSolver::startLevel() {
    const Pinhole& camera = level().camera;
    estimates_ = {backend_, camera.width, camera.height};
    if (level_ == topLevel_) {
        const DeviceImage<float> seeds(backend_, spreadSeeds(plan_, camera));
        forEachPixel(backend_, camera.width, camera.height,
                     stereo::StartFromSeeds{level().texels.view(), seeds.view(), estimates_.view()});
        return;
    }
    const StereoMap& coarse = reference_.earlier ? *reference_.earlier : result_;
    forEachPixelWide(
        backend_, camera.width, camera.height,
        stereo::StartFromCoarser{coarse.stereoView(), reference_.photo->levels[level_ + 1].texels.view(),
                                 level().texels.view(), 1 / plan_.farDepth, estimates_.view()});
}

void PatchMatchSolver::finishLevel() {
    const Pinhole& camera = level().camera;
    if (level_ + 1 == reference_.photo->levelWithin(kRoughSide)) roughResult_ = std::move(result_);
    result_ = StereoMap(backend_, camera, reference_.photo->cameraFromWorld);
    forEachPixelWide(
        backend_, camera.width, camera.height,
        stereo::FinishLevel{camera, level().texels.view(), estimates_.view(), options_.weights.erodeShare,
                            result_.depth.view(), result_.details.view()});
    estimates_ = {};
    iteration_ = 0;
    --level_;
}

void PatchMatchSolver::describe(StepRecord& record, Watch watch) const {
    const Pinhole& camera = level().camera;
    Buffer<stereo::SumEstimates::Sum> total(backend_, 1);
    sumOver(backend_, estimates_.pixels.count(), stereo::SumEstimates{estimates_.pixels}, total.span());
    const stereo::SumEstimates::Sum sum = total.downloadOne(0);
    record.values = {{"scale", 1.0 / (1 << level_)},
                     {"iteration", iteration_},
                     {"cost", sum[0] / maxOf(sum[1], 1.0f)},
                     {"coverage", sum[2] / maxOf(sum[1], 1.0f)}};
    if (watch != Watch::Snapshots) return;
    auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "depth"});
    const std::size_t count = estimates_.pixels.size();
    forEachPixel(backend_, camera.width, camera.height,
                 stereo::ShowEstimates{camera, estimates_.view(),
                                       snapshot->reserve<float>(backend_, "depth", count, camera.height),
                                       snapshot->reserve<float>(backend_, "cost", count, camera.height),
                                       snapshot->reserve<Vec3f>(backend_, "normals", count, camera.height)});
    record.values.insert(record.values.end(), {{"near", plan_.nearDepth}, {"far", plan_.farDepth}});
    record.snapshot = std::move(snapshot);
}

}  // namespace maquette
