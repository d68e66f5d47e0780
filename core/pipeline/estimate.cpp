#include "core/pipeline/estimate.h"

#include <fmt/core.h>

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/features/options.h"
#include "core/pipeline/graph/settings.h"
#include "core/pipeline/stages/recording_setup.h"
#include "core/stereo/options.h"

namespace maquette {
namespace {

/// What one unit of work costs; docs/performance.md says where these were measured.
struct Rate {
    double coreSeconds, gpuSeconds, memoryMb, diskMb;
};

constexpr Rate kRun{0.5, 0.7, 60, 0};
constexpr Rate kPhoto{0.1, 0.01, 2, 1.2};
constexpr Rate kFeatureMegapixel{0.1, 0.003, 3, 0};
constexpr Rate kDepthMegapixel{1.5, 0.05, 55, 24};
constexpr Rate kUnmaskedMegapixel{5.5, 0, 0, 0};
constexpr Rate kRecordingMegapixel{0.42, 0.015, 4, 0.7};
constexpr Rate kMillionSurfaceVoxels{18, 0.3, 400, 100};
constexpr Rate kMillionScanPoints{4, 0.3, 120, 60};
constexpr Rate kScanPair{0.07, 0.005, 0, 0};

constexpr double kCudaContextBytes = 7e8;

/// Threads also wait for each other.
constexpr double kParallelExponent = 0.85;

double megapixels(const std::vector<Vec2i>& sizes, double longestSide = HUGE_VAL) {
    double sum = 0;
    for (const Vec2i size : sizes)
        sum += 1e-6 * size.x * size.y * square(minOf(1.0, longestSide / maxOf(1, maxOf(size.x, size.y))));
    return sum;
}

std::string describeSeconds(double seconds) {
    if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
    return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Estimate estimateRun(const SettingValues& settings, const InputSizes& sizes, BackendKind backend) {
    Estimate estimate;
    const auto add = [&](const Rate& rate, double units) {
        const double cpuSeconds = rate.coreSeconds / std::pow(threadCount(), kParallelExponent);
        estimate.seconds += units * (backend == BackendKind::Cuda ? rate.gpuSeconds : cpuSeconds);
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
    return estimate;
}

std::string describe(const Estimate& estimate) {
    return fmt::format("A run should take about {}, {} of memory and {} of disk.",
                       describeSeconds(estimate.seconds), describeBytes(estimate.memoryBytes),
                       describeBytes(estimate.diskBytes));
}

}  // namespace maquette
