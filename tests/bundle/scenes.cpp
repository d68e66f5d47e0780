#include "tests/bundle/scenes.h"

#include <algorithm>
#include <tuple>

#include "core/base/random.h"

namespace maquette::test {
namespace {

Vec3d normalVector(Random& random, double deviation) {
    return Vec3d{random.normal(), random.normal(), random.normal()} * deviation;
}

Rigid3d poseAt(Vec3d centre, const Mat3d& rotation) {
    return {rotation, -(rotation * centre)};
}

Rigid3d truePose(const SceneSpec& spec, int index, Random& random) {
    const Mat3d wobble = rotationFromAxisAngle(normalVector(random, 0.15));
    if (spec.chain) return poseAt(Vec3d{0.5 * index, 0, -5} + normalVector(random, 0.3), wobble);
    const Mat3d facing = rotationFromAxisAngle(Vec3d{0, index * minOf(0.3, 2 * kPi / spec.cameras), 0});
    return poseAt(facing.rows[2] * -5.0 + normalVector(random, 0.3), wobble * facing);
}

bool hasTwoFocals(LensModel model) {
    return model == LensModel::Pinhole || model >= LensModel::OpenCv;
}

void perturbLens(BundleLens& entry, double amount, Random& random) {
    Lensd& lens = entry.lens;
    const auto nudge = [&](bool free, double& value, double deviation) {
        value += free ? amount * deviation * random.normal() : 0;
    };
    const double aspect = lens.fy / lens.fx;
    nudge(entry.free.focal, lens.fx, 8);
    if (entry.free.aspect && hasTwoFocals(lens.model))
        nudge(true, lens.fy, 8);
    else if (entry.free.focal)
        lens.fy = lens.fx * aspect;
    nudge(entry.free.principal, lens.cx, 4);
    nudge(entry.free.principal, lens.cy, 4);
    nudge(entry.free.k1 && lens.model >= LensModel::SimpleRadial, lens.k1, 0.01);
    nudge(entry.free.k2 && lens.model >= LensModel::Radial, lens.k2, 0.003);
    nudge(entry.free.higher && lens.model == LensModel::OpenCv, lens.p1, 0.001);
    nudge(entry.free.higher && lens.model == LensModel::Fisheye, lens.k3, 0.001);
}

}  // namespace

Lensd sampleLens(LensModel model) {
    Lensd lens{.fx = 800,
               .fy = hasTwoFocals(model) ? 820.0 : 800.0,
               .cx = 650,
               .cy = 470,
               .width = 1280,
               .height = 960,
               .model = model};
    if (model >= LensModel::SimpleRadial) lens.k1 = -0.08;
    if (model >= LensModel::Radial) lens.k2 = 0.02;
    if (model == LensModel::OpenCv) std::tie(lens.p1, lens.p2) = std::pair{0.002, -0.003};
    if (model == LensModel::Fisheye) std::tie(lens.k3, lens.k4) = std::pair{0.01, -0.004};
    return lens;
}

BundleProblem makeScene(const SceneSpec& spec) {
    Random random(spec.seed);
    BundleProblem problem;
    for (int i = 0; i < spec.lenses; ++i)
        problem.lenses.push_back({sampleLens(spec.models[i % spec.models.size()]), spec.free});
    for (int i = 0; i < spec.cameras; ++i)
        problem.cameras.push_back({truePose(spec, i, random), i % spec.lenses});
    const int starts = spec.chain ? spec.cameras - spec.trackLength + 1 : spec.cameras;
    for (int point = 0; point < spec.points; ++point) {
        const int first = point % starts;
        const double middle = spec.chain ? 0.5 * first + 0.25 * spec.trackLength : 0;
        const Vec3d position{middle + random.uniform(-1.8F, 1.8F), random.uniform(-1.8F, 1.8F),
                             random.uniform(-1.5F, 1.5F)};
        problem.points.push_back(position);
        for (int k = 0; k < spec.trackLength; ++k) {
            const int index = (first + k) % spec.cameras;
            const BundleCamera& camera = problem.cameras[index];
            const double noise = random.uniform() < spec.outlierShare ? 20 : spec.noisePx;
            const Vec2d pixel = problem.lenses[camera.lens].lens.project(camera.cameraFromWorld * position);
            problem.observations.push_back(
                {index, point, pixel + Vec2d{random.normal(), random.normal()} * noise});
        }
    }
    for (int i = int(problem.observations.size()) - 1; i > 0; --i)
        std::swap(problem.observations[i], problem.observations[random.below(i + 1)]);
    return problem;
}

BundleProblem perturbed(BundleProblem problem, double amount) {
    Random random(99);
    for (BundleLens& lens : problem.lenses) perturbLens(lens, amount, random);
    for (BundleCamera& camera : problem.cameras) {
        Rigid3d& pose = camera.cameraFromWorld;
        if (!camera.held)
            pose = poseAt(pose.centre() + normalVector(random, 0.02 * amount),
                          rotationFromAxisAngle(normalVector(random, 0.005 * amount)) * pose.rotation);
    }
    for (int i = 0; i < int(problem.points.size()); ++i)
        if (std::count(problem.heldPoints.begin(), problem.heldPoints.end(), i) == 0)
            problem.points[i] += normalVector(random, 0.03 * amount);
    return problem;
}

double squaredCost(const BundleProblem& problem) {
    double sum = 0;
    for (const BundleObservation& o : problem.observations) {
        const BundleCamera& camera = problem.cameras[o.camera];
        const Vec2d pixel =
            problem.lenses[camera.lens].lens.project(camera.cameraFromWorld * problem.points[o.point]);
        sum += squaredNorm((pixel - o.pixel) * double(o.weight));
    }
    return sum / 2;
}

Difference differenceOf(const BundleProblem& a, const BundleProblem& b) {
    Difference worst;
    const auto note = [](double& largest, double value) {
        largest = std::isnan(value) ? value : maxOf(largest, std::abs(value));
    };
    for (std::size_t i = 0; i < a.cameras.size(); ++i) {
        const Rigid3d &p = a.cameras[i].cameraFromWorld, &q = b.cameras[i].cameraFromWorld;
        note(worst.centre, norm(p.centre() - q.centre()));
        note(worst.angle, norm(axisAngleOf(p.rotation * transposed(q.rotation))));
    }
    for (std::size_t i = 0; i < a.points.size(); ++i) note(worst.point, norm(a.points[i] - b.points[i]));
    for (std::size_t i = 0; i < a.lenses.size(); ++i) {
        const Lensd &p = a.lenses[i].lens, &q = b.lenses[i].lens;
        for (const double change : {p.fx - q.fx, p.fy - q.fy, p.cx - q.cx, p.cy - q.cy})
            note(worst.lensPx, change);
        for (const double change :
             {p.k1 - q.k1, p.k2 - q.k2, p.k3 - q.k3, p.k4 - q.k4, p.p1 - q.p1, p.p2 - q.p2})
            note(worst.distortion, change);
    }
    return worst;
}

BundleProblem inFrameOf(const BundleProblem& start, BundleProblem problem) {
    const auto reach = [](const BundleProblem& of, std::size_t camera) {
        return norm(of.cameras[camera].cameraFromWorld.centre() - of.cameras[0].cameraFromWorld.centre());
    };
    std::size_t farthest = 0;
    for (std::size_t i = 0; i < start.cameras.size(); ++i)
        farthest = reach(start, i) > reach(start, farthest) ? i : farthest;
    const double scale = reach(start, farthest) / reach(problem, farthest);
    const Rigid3d firstFromOld = problem.cameras[0].cameraFromWorld,
                  firstFromNew = start.cameras[0].cameraFromWorld;
    for (Vec3d& point : problem.points) point = inverse(firstFromNew) * (firstFromOld * point * scale);
    for (BundleCamera& camera : problem.cameras) {
        Rigid3d cameraFromFirst = camera.cameraFromWorld * inverse(firstFromOld);
        cameraFromFirst.translation *= scale;
        camera.cameraFromWorld = cameraFromFirst * firstFromNew;
    }
    return problem;
}

}  // namespace maquette::test
