#include "core/sfm/epipolar.h"

#include "core/base/statistics.h"
#include "core/sfm/least_squares.h"
#include "core/sfm/similarity_fit.h"

namespace maquette::sfm {
namespace {

/// Two minima are one if their baselines and their rotations differ by less.
constexpr double kSameBaselineDeg = 5, kSameTurnDeg = 2;
/// A minimum with less than this share of the best score is no rival to it.
constexpr double kLeastShareOfBest = 0.7;

Rigid3d refine(const Rigid3d& start, const std::vector<RayPair>& matches, double maxError) {
    struct Model {
        Rigid3d pose;
        Mat3d essential;
    };
    const auto moved = [](const Model& model, const std::array<double, 5>& step) {
        const Vec3d t = model.pose.translation;
        const Vec3d u = normalized(cross(t, std::abs(t.x) < 0.7 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
        const Rigid3d pose{rotationFromAxisAngle(Vec3d{step[0], step[1], step[2]}) * model.pose.rotation,
                           normalized(t + u * step[3] + cross(t, u) * step[4])};
        return Model{pose, essentialOf(pose)};
    };
    const auto residual = [&](const Model& model, int i) {
        return Vec2d{sampsonError(model.essential, matches[i]), 0};
    };
    Model model{start, essentialOf(start)};
    for (const double lossScale : {8 * maxError, maxError / 2})
        model = minimize<5>(model, int(matches.size()), moved, residual, lossScale, 12);
    return model.pose;
}

RelativePose judge(const Rigid3d& pose, const std::vector<RayPair>& matches, double maxError) {
    const Mat3d essential = essentialOf(pose);
    RelativePose result{pose};
    std::vector<double> cosines;
    for (const RayPair& match : matches) {
        const double error = square(sampsonError(essential, match) / maxError);
        const std::optional<Vec3d> point = error < 1 ? midpoint(pose, match) : std::nullopt;
        if (!point) continue;
        result.score += (1 - error) / double(matches.size());
        cosines.push_back(dot(normalized(*point), normalized(*point - pose.centre())));
    }
    if (!cosines.empty()) result.medianAngle = std::acos(minOf(1.0, median(std::move(cosines))));
    return result;
}

/// Four poses share an essential matrix; one has the points ahead of both cameras.
RelativePose bestOfFour(const Rigid3d& pose, const std::vector<RayPair>& matches, double maxError) {
    RelativePose best;
    for (const Mat3d& rotation :
         {pose.rotation, rotationFromAxisAngle(pose.translation * kPi) * pose.rotation}) {
        for (const Vec3d& translation : {pose.translation, -pose.translation}) {
            const RelativePose candidate = judge({rotation, translation}, matches, maxError);
            if (candidate.score > best.score) best = candidate;
        }
    }
    return best;
}

bool areAlike(const Rigid3d& a, const Rigid3d& b) {
    return dot(a.translation, b.translation) > std::cos(radians(kSameBaselineDeg)) &&
           norm(axisAngleOf(a.rotation * transposed(b.rotation))) < radians(kSameTurnDeg);
}

}  // namespace

Mat3d bestTurn(const std::vector<RayPair>& matches) {
    Mat3d covariance;
    for (const RayPair& match : matches)
        covariance = covariance + outer(normalized(match.second.along), normalized(match.first.along));
    return bestRotation(covariance);
}

std::vector<RelativePose> relativePoses(const std::vector<RayPair>& matches, const Rigid3d& hint,
                                        double maxError) {
    std::vector<Rigid3d> starts;
    if (norm(hint.translation) > 0) starts.push_back({hint.rotation, normalized(hint.translation)});
    const Mat3d rotation = bestTurn(matches);
    for (const Vec3d& direction :
         {Vec3d{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, -1, 1}, {-1, 1, 1}, {-1, -1, 1}})
        starts.push_back({rotation, normalized(direction)});

    std::vector<RelativePose> minima;
    for (const Rigid3d& start : starts)
        minima.push_back(bestOfFour(refine(start, matches, maxError), matches, maxError));
    std::stable_sort(minima.begin(), minima.end(),
                     [](const RelativePose& a, const RelativePose& b) { return a.score > b.score; });
    std::vector<RelativePose> distinct;
    for (const RelativePose& pose : minima) {
        const bool isNew = std::none_of(distinct.begin(), distinct.end(), [&](const RelativePose& known) {
            return areAlike(known.secondFromFirst, pose.secondFromFirst);
        });
        if (isNew && pose.score > kLeastShareOfBest * minima.front().score) distinct.push_back(pose);
    }
    return distinct;
}

}  // namespace maquette::sfm
