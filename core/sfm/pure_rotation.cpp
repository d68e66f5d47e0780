#include "core/sfm/pure_rotation.h"

#include "core/base/statistics.h"
#include "core/sfm/least_squares.h"

namespace maquette::sfm {
namespace {

/// Maps the first photo's rays to the second's, through a corrected lens.
struct Transfer {
    Mat3d matrix;
    double zoom = 1;
    Vec2d bulge;  ///< Division-model distortion, of the second and fourth order.

    [[nodiscard]] Vec3d rayOf(Vec2d p) const {
        const double r2 = squaredNorm(p);
        return {p.x, p.y, zoom * (1 + r2 * (bulge.x + r2 * bulge.y))};
    }
    [[nodiscard]] Vec2d residual(const RayPair& match) const {
        const auto onPlane = [](Vec3d ray) { return Vec2d{ray.x, ray.y} / ray.z; };
        const Vec2d second = onPlane(match.second.along);
        return onPlane(matrix * rayOf(onPlane(match.first.along))) * rayOf(second).z - second;
    }
};

double typicalError(const Transfer& transfer, const std::vector<RayPair>& matches) {
    std::vector<double> errors;
    for (const RayPair& match : matches) errors.push_back(norm(transfer.residual(match)));
    return quantile(std::move(errors), 0.75);
}

}  // namespace

bool isPureRotation(std::vector<RayPair> matches, double maxError, double focalDoubt) {
    constexpr double kLeastAhead = 0.3;  // The cosine of 72°.
    const std::size_t given = matches.size();
    std::erase_if(matches, [](const RayPair& match) {
        return minOf(match.first.along.z, match.second.along.z) < kLeastAhead;
    });
    if (2 * matches.size() < given) return false;
    const int count = int(matches.size());
    const auto residual = [&](const Transfer& transfer, int i) { return transfer.residual(matches[i]); };
    const auto turned = [=](const Transfer& from, const std::array<double, 6>& step) {
        // A longer lens needs a smaller turn for the same shift; tying the two keeps the cost's valley
        // straight.
        const double zoom = clampTo(from.zoom + step[3], 1 / focalDoubt, focalDoubt);
        const Vec3d turn = cross(Vec3d{0, 0, 1}, from.matrix.column(2)) * (from.zoom / zoom - 1);
        return Transfer{rotationFromAxisAngle(turn + Vec3d{step[0], step[1], step[2]}) * from.matrix, zoom,
                        from.bulge + Vec2d{step[4], step[5]}};
    };
    Transfer rotation{bestTurn(matches)};
    for (const double lossScale : {20 * maxError, maxError})
        rotation = minimize<6>(rotation, count, turned, residual, lossScale, 15);
    const double error = typicalError(rotation, matches);
    if (!(error < maxError)) return false;

    // A long, distorting lens can make a turn look much like a slide along a wall, but not to within the
    // noise.
    constexpr double kClearlyWorse = 1.3;
    const auto warped = [](Transfer transfer, const std::array<double, 10>& step) {
        for (int i = 0; i < 8; ++i) transfer.matrix(i / 3, i % 3) += step[i];
        transfer.bulge += {step[8], step[9]};
        return transfer;
    };
    const Transfer homography = minimize<10>(rotation, count, warped, residual, maxError, 15);
    return error < kClearlyWorse * typicalError(homography, matches) + maxError / 50;
}

}  // namespace maquette::sfm
