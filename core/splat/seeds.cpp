#include "core/splat/seeds.h"

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/splat/seed_kernels.h"
#include "core/surface/packing.h"

namespace maquette::splat {
namespace {

constexpr std::size_t kSamples = 4096;
/// The shell has a splat for each ten square degrees, or fewer in a small scene; growth adds the clouds.
constexpr int kMostSkySplats = 4096, kFewestSkySplats = 256, kSeedsPerSkySplat = 8;

SplatSky shellAround(const std::vector<Vec3f>& points, const std::vector<Vec3f>& cameraCentres) {
    constexpr float kTimesFarther = 8;  // The sky then shows little parallax.
    constexpr double kWithoutStrays = 0.99;
    SplatSky shell;
    for (const Vec3f centre : cameraCentres) shell.centre += centre / float(cameraCentres.size());
    shell.radius = kTimesFarther * maxOf(radiusHolding(points, shell.centre, kWithoutStrays),
                                         radiusHolding(cameraCentres, shell.centre, 1));
    return shell;
}

}  // namespace

Seeding::Seeding(const DeviceCloud& cloud, const std::vector<Vec3f>& cameraCentres, int count, bool hasTurned)
    : backend_(*cloud.positions.backend()),
      shell_(shellAround(thinned(cloud.positions.download(), kSamples), cameraCentres)),
      skySums_(backend_,
               clampTo(hasTurned ? 0 : count / kSeedsPerSkySplat, kFewestSkySplats, kMostSkySplats)) {
    constexpr float kFinestSidePx = 3;        // Finer detail is left to growth.
    constexpr float kLeastFootprint = 1e-7f;  // Of the scene's size; floats resolve no less.
    constexpr float kExcess = 1.1f;           // So that a second try is mostly the last.
    skySums_.fillBytes(0);
    const std::size_t size = cloud.positions.size();
    Buffer<std::uint64_t> keys(backend_, size);
    Buffer<std::uint32_t> points(backend_, size);
    surface::Slots seedOfPoint(backend_, int(size));
    SeedCells cells{{cloud.positions, cloud.normals, cloud.colors, cloud.footprints},
                    maxOf(kFinestSidePx, std::sqrt(float(size) / float(count))),
                    kLeastFootprint * shell_.radius};
    std::size_t found = 0;
    for (;; cells.sidePx *= kExcess * std::sqrt(float(found) / float(count))) {
        forEach(backend_, int(size), KeySeedCells{cells, keys, points});
        backend_.sortByKey(keys, points, KeySeedCells::kKeyBits);
        forEach(backend_, int(size), surface::MarkRuns{keys, seedOfPoint});
        found = std::size_t(seedOfPoint.settle());
        if (found <= std::size_t(count)) break;
    }
    splats_ = {backend_, found};
    colors_ = {backend_, found};
    forEach(backend_, int(size), PlantSeeds{cells, points, seedOfPoint, splats_, colors_});
}

float Seeding::survey(SplatPainter& painter, const SplatCamera& camera, ImageView<const Rgba8> photo) {
    // A thing that fills a thousandth of the frame still stands behind this share of the soft minimum.
    constexpr double kEmptyShare = 0.35;
    painter.draw(spans(), camera);
    const ImageView<const float> depth = painter.depth().view();
    forEach(backend_, skySums_.count(), SurveySky{shell_, camera, depth, photo, skySums_});
    Buffer<SurveySeeds::Sum> total(backend_, 1);
    sumOver(backend_, photo.width * photo.height, SurveySeeds{depth, photo}, total.span());
    const SurveySeeds::Sum sum = total.downloadOne(0);
    openPixels_ += sum[SurveySeeds::kOpen];
    openAndMaskedPixels_ += sum[SurveySeeds::kOpenAndMasked];

    const double covered = sum[SurveySeeds::kCovered], pixels = photo.width * photo.height;
    if (covered == 0) return 0;
    const double nearest = std::pow(sum[SurveySeeds::kNearness] / pixels, -1.0 / SurveySeeds::kNearnessPower);
    // Where the seeds are few, they say little about what else is near.
    const double unexplained = sum[SurveySeeds::kOpen] - sum[SurveySeeds::kOpenAndMasked];
    return float(kEmptyShare * nearest * (covered < unexplained ? covered / pixels : 1));
}

SplatList Seeding::sky() const {
    // Wide and opaque enough to leave no gaps in the shell.
    constexpr float kWidth = 0.75f, kLogit = 4;
    constexpr double kMostlyMasked = 0.8;
    if (openAndMaskedPixels_ > kMostlyMasked * openPixels_) return {};
    const std::vector<Vec4f> sums = skySums_.download();
    const int count = skySums_.count();
    std::vector<Vec3f> directions;
    for (int i = 0; i < count; ++i) directions.push_back(spreadDirection(i, count));
    const float spacing = std::sqrt(float(4 * kPi) / float(count));
    SplatList list{std::vector<Splat>(count), std::vector<SplatColor>(count)};
    parallelFor(count, [&](std::size_t i) {
        // Where no photo looks, the shell goes on in the colours of the nearest places where one does.
        Vec3f color;
        float weights = 0;
        for (int other = 0; other < count; ++other) {
            if (sums[other].w == 0) continue;
            const float weight =
                1 / square(squaredNorm(directions[i] - directions[other]) + square(spacing / 4));
            color += sums[other].xyz() * (weight / sums[other].w);
            weights += weight;
        }
        list.splats[i] = discAt(shell_.centre + directions[i] * shell_.radius, directions[i],
                                kWidth * spacing * shell_.radius, kLogit);
        if (weights > 0) list.colors[i] = plainColor(color / weights);
    });
    return list;
}

Population Seeding::finish() const {
    const SplatList shell = sky();
    const std::size_t count = splats_.size() + shell.splats.size();
    Population all{{backend_, count}, {backend_, count}, {backend_, count}, {backend_, count}};
    // Training starts from faint seeds, so that what a wrong one hides can still learn.
    constexpr float kFaintLogit = -1.2f;
    std::vector<Splat> faint = splats_.download();
    for (Splat& one : faint) one.logit = kFaintLogit;
    all.splats.upload(faint);
    backend_.copy(all.colors.span().data, colors_.span().data, colors_.bytes());
    all.splats.upload(shell.splats, splats_.size());
    all.colors.upload(shell.colors, colors_.size());
    all.moments.fillBytes(0);
    all.colorMoments.fillBytes(0);
    return all;
}

}  // namespace maquette::splat
