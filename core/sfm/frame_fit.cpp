#include "core/sfm/frame_fit.h"

namespace maquette {
namespace {

/// The rotation nearest to a sum of rotations that are alike, by Newton's iteration for the polar factor.
Mat3d nearestRotation(Mat3d sum) {
    for (int iteration = 0; iteration < 30; ++iteration) sum = (sum + transposed(inverse(sum))) * 0.5;
    return sum;
}

}  // namespace

Similarity fitFrame(const std::vector<CameraTwice>& cameras) {
    Mat3d turns;
    Vec3d targetSum, sourceSum;
    double targetSquares = 0, sourceSquares = 0;
    for (const auto& [target, source] : cameras) {
        turns = turns + transposed(target.rotation) * source.rotation;
        targetSum += target.centre();
        sourceSum += source.centre();
        targetSquares += squaredNorm(target.centre());
        sourceSquares += squaredNorm(source.centre());
    }
    const auto count = double(cameras.size());
    const double targetSpread = targetSquares - squaredNorm(targetSum) / count,
                 sourceSpread = sourceSquares - squaredNorm(sourceSum) / count;
    // A depth camera on a tripod has one centre, and a scale of its own.
    const double scale = sourceSpread > 1e-12 * sourceSquares ? std::sqrt(targetSpread / sourceSpread) : 1;
    const Mat3d rotation = nearestRotation(turns * (1 / count));
    return {scale, rotation, (targetSum - rotation * sourceSum * scale) / count};
}

}  // namespace maquette
