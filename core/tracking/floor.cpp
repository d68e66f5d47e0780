#include "core/tracking/floor.h"

namespace maquette::tracking {
namespace {

constexpr std::size_t kFrames = 6, kPixelStride = 7, kCandidates = 64;
constexpr int kRounds = 5;
constexpr double kMostTilt = radians(40.0), kSpread = radians(8.0), kLeastShare = 0.08;

Vec3d sumNear(const std::vector<Vec3d>& normals, Vec3d direction) {
    const double minCosine = std::cos(kSpread);
    Vec3d sum;
    for (const Vec3d& normal : normals)
        if (dot(normal, direction) > minCosine) sum += normal;
    return sum;
}

}  // namespace

Mat3d levelledFromWorld(Backend& backend, const Sensor& sensor, const std::vector<PosedFrame>& frames,
                        const FrameSource& source) {
    icp::DepthPyramid pyramid(backend, sensor.depthCamera);
    std::vector<Vec3d> upward;
    double count = 0;
    for (std::size_t i = 0; i < frames.size(); i += ceilDiv(frames.size(), kFrames)) {
        const std::shared_ptr<const FrameImages> images = source(frames[i].frame);
        if (!images->problem.empty()) continue;
        pyramid.build(uploadFrame(backend, sensor, *images).depth.pixels, {});
        const std::vector<icp::Texel<float>> texels = pyramid.download(icp::kPyramidLevels - 1).pixels;
        for (std::size_t pixel = 0; pixel < texels.size(); pixel += kPixelStride) {
            const Vec3d normal = (frames[i].worldFromCamera.rotation * texels[pixel].normal).as<double>();
            count += squaredNorm(normal);
            if (normal.z > std::cos(kMostTilt)) upward.push_back(normal);
        }
    }
    Vec3d best;
    for (std::size_t i = 0; i < upward.size(); i += ceilDiv(upward.size(), kCandidates))
        if (const Vec3d sum = sumNear(upward, upward[i]); norm(sum) > norm(best)) best = sum;
    for (int round = 0; round < kRounds; ++round) best = sumNear(upward, normalized(best));
    if (norm(best) <= kLeastShare * count) return Mat3d::identity();
    const Vec3d axis = cross(normalized(best), Vec3d{0, 0, 1});
    return rotationFromAxisAngle(normalized(axis) * std::asin(norm(axis)));
}

}  // namespace maquette::tracking
