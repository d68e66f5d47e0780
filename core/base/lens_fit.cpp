#include "core/base/lens_fit.h"

#include <Eigen/Cholesky>
#include <vector>

namespace maquette {
namespace {

struct Sample {
    Vec3d ray;
    Vec2d at;
};

/// Outwards along spokes, until the frame ends or the model folds back.
std::vector<Sample> samplesOf(const Lensd& frame, const std::function<Vec2d(Vec3d)>& distorted) {
    constexpr int kSpokes = 24, kSteps = 400;
    constexpr double kWidest = radians(100.0);
    std::vector<Sample> samples;
    for (int spoke = 0; spoke < kSpokes; ++spoke) {
        const double around = 2 * kPi * spoke / kSpokes;
        double reached = 0;
        for (int step = 1; step <= kSteps; ++step) {
            const double angle = kWidest * step / kSteps;
            const Vec3d ray{std::sin(angle) * std::cos(around), std::sin(angle) * std::sin(around),
                            std::cos(angle)};
            const Vec2d at = distorted(ray), pixel{frame.fx * at.x + frame.cx, frame.fy * at.y + frame.cy};
            if (!(norm(at) > reached && pixel.x >= 0 && pixel.y >= 0 && pixel.x <= frame.width &&
                  pixel.y <= frame.height))
                break;
            reached = norm(at);
            samples.push_back({ray, at});
        }
    }
    return samples;
}

/// With the scale drawn into every term, the fit is linear. A pinhole has no k4, as in OpenCV.
Lensd fitted(Lensd lens, LensModel model, const std::vector<Sample>& samples) {
    using Terms = Eigen::Matrix<double, 9, 1>;
    lens.model = model;
    Eigen::Matrix<double, 9, 9> normal = Eigen::Matrix<double, 9, 9>::Identity() * 1e-12;
    Terms right = Terms::Zero();
    for (const auto& [ray, at] : samples) {
        const Vec2d p = lens.flatten(ray);
        const double r2 = squaredNorm(p), r8 = lens.isWide() ? square(square(r2)) : 0;
        const Vec2d byP1{2 * p.x * p.y, r2 + 2 * p.y * p.y}, byP2{r2 + 2 * p.x * p.x, 2 * p.x * p.y};
        for (int axis = 0; axis < 2; ++axis) {
            const double v = p[axis];
            const Terms row{v,          v * r2,     v * r2 * r2, v * r2 * r2 * r2, v * r8,
                            byP1[axis], byP2[axis], 1.0 - axis,  1.0 * axis};
            normal += row * row.transpose();
            right += row * at[axis];
        }
    }
    const Terms terms = normal.ldlt().solve(right), k = terms / terms[0];
    return {lens.fx * terms[0],
            lens.fy * terms[0],
            lens.cx + lens.fx * terms[7],
            lens.cy + lens.fy * terms[8],
            k[1],
            k[2],
            k[3],
            k[4],
            k[5],
            k[6],
            lens.width,
            lens.height,
            model};
}

}  // namespace

std::optional<Lensd> nearestLens(const Lensd& frame, const std::function<Vec2d(Vec3d)>& distorted) {
    constexpr double kLargestError = 1.0 / 2000;
    // A pinhole needs no cutting, so it is taken whenever it is as good as exact.
    constexpr double kExactPx = 0.05;
    constexpr std::size_t kFewestSamples = 48;
    const std::vector<Sample> samples = samplesOf(frame, distorted);
    if (samples.size() < kFewestSamples) return {};
    std::optional<Lensd> best;
    double leastPx = kLargestError * maxOf(frame.width, frame.height);
    for (const LensModel model : {LensModel::OpenCv, LensModel::Fisheye}) {
        const Lensd lens = fitted(frame, model, samples);
        double sum = 0;
        for (const auto& [ray, at] : samples)
            sum += lens.faces(ray) ? squaredNorm(lens.project(ray) - Vec2d{frame.fx * at.x + frame.cx,
                                                                           frame.fy * at.y + frame.cy})
                                   : HUGE_VAL;
        const double errorPx = std::sqrt(sum / double(samples.size()));
        if (errorPx < kExactPx) return lens;
        if (errorPx < leastPx) best = lens, leastPx = errorPx;
    }
    return best;
}

}  // namespace maquette
