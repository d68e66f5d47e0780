#include "core/pipeline/estimate.h"

#include <fmt/core.h>

#include "core/asset/options.h"
#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/features/options.h"
#include "core/pipeline/graph/settings.h"
#include "core/pipeline/stages/recording_setup.h"
#include "core/splat/options.h"
#include "core/stereo/options.h"

namespace maquette {
namespace {

/// What one unit of work costs; docs/performance.md says where these were measured.
struct Rate {
    double coreSeconds, gpuSeconds, memoryMb, diskMb;
};

constexpr Rate kRun{0.5, 0.7, 60, 0};
constexpr Rate kPhoto{0.1, 0.006, 2, 0.5};
constexpr Rate kFeatureMegapixel{0.07, 0.002, 3, 0};
constexpr Rate kDepthMegapixel{0.8, 0.016, 45, 5.5};
constexpr Rate kUnmaskedMegapixel{3, 0, 0, 0};
constexpr Rate kRecordingMegapixel{0.42, 0.015, 4, 0.4};
constexpr Rate kMillionSurfaceVoxels{18, 0.3, 400, 50};
constexpr Rate kMillionScanPoints{4, 0.3, 120, 35};
constexpr Rate kScanPair{0.07, 0.005, 0, 0};

constexpr Rate kSolid{1, 0.05, 0, 2};
constexpr Rate kAsset{2, 0.15, 0, 1};
constexpr Rate kAssetMegapixel{3.3, 0.05, 0, 0.7};
constexpr Rate kElevationMegapixel{0.12, 0.0025, 0, 0.3};
constexpr Rate kOrthoMegapixel{0.07, 0.003, 0, 0.45};
constexpr Rate kSplatIteration{0.025, 0.0005, 0, 0};
constexpr Rate kSplatMegapixel{0.5, 0.0012, 0, 0};
constexpr Rate kMillionSplats{0, 0, 0, 195};

constexpr double kCudaContextBytes = 7e8;

/// Threads also wait for each other.
constexpr double kParallelExponent = 0.85;

double megapixels(const std::vector<Vec2i>& sizes, double longestSide = HUGE_VAL) {
    double sum = 0;
    for (const Vec2i size : sizes)
        sum += 1e-6 * size.x * size.y * square(minOf(1.0, longestSide / maxOf(1, maxOf(size.x, size.y))));
    return sum;
}

using Work = std::vector<std::pair<Rate, double>>;

double secondsOf(const Rate& rate, BackendKind backend) {
    return backend == BackendKind::Cuda ? rate.gpuSeconds
                                        : rate.coreSeconds / std::pow(threadCount(), kParallelExponent);
}

Work splatWork(const SettingValues& settings, const std::vector<Vec2i>& views) {
    // Growth ends where the photos are explained, which is mostly well within the budget.
    constexpr double kUsualCount = 50'000, kUsualShareOfBudget = 0.3;
    auto options = optionsFrom<SplatOptions>(settings);
    options.quality = optionsFrom<QualityOptions>(settings).quality;
    const double iterations = options.iterationsFor(int(views.size()));
    return {{kSplatIteration, iterations},
            {kSplatMegapixel, iterations * megapixels(views, options.longestSide()) / double(views.size())},
            {kMillionSplats,
             1e-6 * minOf<double>(options.budget(), kUsualCount + kUsualShareOfBudget * options.budget())}};
}

std::vector<Estimate::Addition> additionsOf(const SettingValues& settings, const InputSizes& sizes,
                                            double depthMegapixels, BackendKind backend) {
    std::vector<Estimate::Addition> additions;
    const auto add = [&](const char* stage, const Work& work) {
        Estimate::Addition& addition = additions.emplace_back(Estimate::Addition{stage});
        for (const auto& [rate, units] : work) {
            addition.seconds += units * secondsOf(rate, backend);
            addition.diskBytes += units * rate.diskMb * 1e6;
        }
    };
    add("solid", {{kSolid, 1}});
    const int side =
        optionsFrom<AssetOptions>(settings).mapSizeAt(optionsFrom<QualityOptions>(settings).quality);
    add("asset", {{kAsset, 1}, {kAssetMegapixel, megapixels({{side, side}})}});
    if (sizes.photos.empty()) return additions;
    add("elevation", {{kElevationMegapixel, depthMegapixels}});
    add("ortho", {{kOrthoMegapixel, megapixels(sizes.photos)}});
    add("splats", splatWork(settings, sizes.photos));
    return additions;
}

std::string describeSeconds(double seconds) {
    if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
    return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Estimate estimateRun(const SettingValues& settings, const InputSizes& sizes, BackendKind backend) {
    Estimate estimate;
    const auto add = [&](const Rate& rate, double units) {
        estimate.seconds += units * secondsOf(rate, backend);
        estimate.memoryBytes += units * rate.memoryMb * 1e6;
        estimate.diskBytes += units * rate.diskMb * 1e6;
    };
    add(kRun, 1);
    if (backend == BackendKind::Cuda) estimate.memoryBytes += kCudaContextBytes;
    add(kPhoto, double(sizes.photos.size()));
    add(kFeatureMegapixel, megapixels(sizes.photos, optionsFrom<FeatureOptions>(settings).maxSide));
    auto depth = optionsFrom<DepthOptions>(settings);
    depth.quality = optionsFrom<QualityOptions>(settings).quality;
    const double depthMegapixels = megapixels(sizes.photos, depth.longestSide());
    add(kDepthMegapixel, depthMegapixels);
    add(kUnmaskedMegapixel, depthMegapixels * sizes.unmaskedShare);
    add(kRecordingMegapixel, megapixels(sizes.frames));
    // The rate above holds for voxels of a centimetre. Finer ones are counted for the surface around a desk.
    constexpr double kUsualVoxelM = 0.01, kSurfaceM2 = 5;
    const double voxelM = optionsFrom<RecordingOptions>(settings).voxelSizeM;
    if (!sizes.frames.empty() && voxelM > 0 && voxelM < kUsualVoxelM)
        add(kMillionSurfaceVoxels, 1e-6 * kSurfaceM2 * (1 / square(voxelM) - 1 / square(kUsualVoxelM)));
    add(kMillionScanPoints, megapixels(sizes.scans));
    add(kScanPair, double(sizes.scans.size()) * (double(sizes.scans.size()) - 1) / 2);
    estimate.onRequest = additionsOf(settings, sizes, depthMegapixels, backend);
    return estimate;
}

std::string describe(const Estimate& estimate) {
    std::vector<std::string> additions;
    for (const Estimate::Addition& one : estimate.onRequest)
        additions.push_back(fmt::format("{} {} and {}", one.stage, describeSeconds(one.seconds),
                                        describeBytes(one.diskBytes)));
    return fmt::format("A run should take about {}, {} of memory and {} of disk. On request: {}.",
                       describeSeconds(estimate.seconds), describeBytes(estimate.memoryBytes),
                       describeBytes(estimate.diskBytes), joined(additions, "; "));
}

}  // namespace maquette
