#include "core/sfm/pose_evidence.h"

#include "core/base/statistics.h"
#include "core/sfm/scene.h"

namespace maquette::sfm {
namespace {

/// Enough for a steady median. Each pair gives its share, so that weak pairs, the likeliest to be false,
/// count little.
constexpr std::size_t kMatchesPerPhoto = 500;

/// Rays that meet behind the cameras must at least become parallel.
double errorOf(const Rigid3d& secondFromFirst, const Mat3d& essential, const RayPair& points) {
    const double across = std::abs(sampsonError(essential, points));
    if (midpoint(secondFromFirst, points)) return across;
    const Vec3d first = secondFromFirst.rotation * normalized(points.first.along);
    return maxOf(across, norm(first - normalized(points.second.along)));
}

}  // namespace

PoseEvidence::PoseEvidence(const SparseModel& cameras, const SfmInput& input) {
    std::size_t total = 0;
    for (const PhotoPair& pair : input.pairs) total += pair.inliers.size();
    const std::size_t stride = 1 + total / (kMatchesPerPhoto * maxOf<std::size_t>(input.photos.size(), 1));
    std::vector<double> ownErrors;
    for (const PhotoPair& pair : input.pairs) {
        if (!areBothPlaced(cameras, pair)) continue;
        const Lensd &first = cameras.lensOf(pair.first), &second = cameras.lensOf(pair.second);
        Pair sample{pair.first, pair.second, first.fx / pixelScale(first)};
        for (const Match& match : thinned(pair.inliers, pair.inliers.size() / stride)) {
            const auto [a, b] = input.pixelsOf(pair, match);
            sample.matches.push_back({Ray::of(first, a), Ray::of(second, b)});
            const double ownPx =
                first.model == LensModel::Spherical && second.model == LensModel::Spherical
                    ? first.fx * sampsonError(essentialOf(pair.secondFromFirst), sample.matches.back())
                    : sampsonErrorPx(pair.fundamental, a, b);
            if (const double error = std::abs(ownPx); error > 0)
                ownErrors.push_back(error / pixelScale(first));
        }
        if (!sample.matches.empty()) pairs_.push_back(std::move(sample));
    }
    noisePx_ = median(std::move(ownErrors));
}

PoseMisfit PoseEvidence::misfitOf(const std::vector<PhotoPose>& photos) const {
    std::vector<double> all;
    std::vector<std::vector<double>> ofPhoto(photos.size());
    for (const Pair& pair : pairs_) {
        const Rigid3d secondFromFirst =
            photos[pair.second].cameraFromWorld * inverse(photos[pair.first].cameraFromWorld);
        const Mat3d essential = essentialOf(secondFromFirst);
        for (const RayPair& points : pair.matches) {
            const double error = pair.focalPx * errorOf(secondFromFirst, essential, points);
            for (std::vector<double>* errors : {&all, &ofPhoto[pair.first], &ofPhoto[pair.second]})
                errors->push_back(std::isfinite(error) ? error : pair.focalPx);
        }
    }
    PoseMisfit misfit{median(std::move(all))};
    for (std::vector<double>& errors : ofPhoto) misfit.ofPhotoPx.push_back(quantile(std::move(errors), 0.25));
    return misfit;
}

}  // namespace maquette::sfm
