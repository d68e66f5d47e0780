#include "core/bundle/scene.h"

#include <algorithm>
#include <array>

#include "core/base/launch.h"
#include "core/bundle/scene_kernels.h"
#include "core/bundle/validation.h"

namespace maquette::bundle {
namespace {

/// Exact even if the rotation was rounded to floats on its way here.
Vec3d centreOf(const Rigid3d& cameraFromWorld) {
    return -(inverse(cameraFromWorld.rotation) * cameraFromWorld.translation);
}

/// The slots of those numbers that the lens has.
unsigned lensSlots(const Lensd& lens, const LensFreedom& numbers) {
    const LensModel model = lens.model;
    if (model == LensModel::Spherical) return 0;
    const bool hasHigher = model == LensModel::OpenCv || model == LensModel::Fisheye;
    const bool hasK2 = hasHigher || model == LensModel::Radial,
               hasK1 = hasK2 || model == LensModel::SimpleRadial;
    const bool hasAspect = hasHigher || model == LensModel::Pinhole;
    const bool second = lens.rolls ? numbers.spin : numbers.aspect && hasAspect;
    const bool last = lens.rolls && !lens.travels ? numbers.spin : numbers.higher && hasHigher;
    const std::array<bool, kLensNumbers> isListed{
        numbers.focal, second, numbers.principal, numbers.principal, numbers.k1 && hasK1, numbers.k2 && hasK2,
        last,          last};
    unsigned slots = 0;
    for (int i = 0; i < kLensNumbers; ++i) slots |= unsigned(isListed[i]) << (kLensSlot + i);
    return slots;
}

std::vector<Camera<double>> camerasOf(const BundleProblem& problem, Vec3d origin) {
    std::vector<Camera<double>> cameras;
    for (const BundleCamera& given : problem.cameras) {
        const BundleLens& entry = problem.lenses[given.lens];
        Camera<double>& camera = cameras.emplace_back();
        camera.rotation = given.cameraFromWorld.rotation;
        camera.centre = centreOf(given.cameraFromWorld) - origin;
        camera.lens = entry.lens;
        camera.freeSlots = lensSlots(entry.lens, entry.free) | (given.held ? 0 : kPoseSlots);
        camera.fyPerFx =
            camera.isFree(kLensSlot + 1) && !entry.lens.rolls ? 0 : entry.lens.fy / entry.lens.fx;
    }
    return cameras;
}

double weightOf(double deviation) {
    return deviation > 0 ? 1 / square(deviation) : 0;
}

Anchor anchorOf(const PositionPrior& prior, Vec3d origin) {
    const Vec3d& d = prior.deviation;
    return {prior.position - origin, {weightOf(d.x), weightOf(d.y), weightOf(d.z)}};
}

void setLensPrior(const BundleLens& entry, unsigned slots, CameraPrior& prior) {
    const LensDeviation& d = entry.priorDeviation;
    const double second = entry.lens.rolls ? d.spin : d.focalPx,
                 last = entry.lens.rolls && !entry.lens.travels ? d.spin : d.higher;
    const std::array deviations{d.focalPx, second, d.principalPx, d.principalPx, d.k1, d.k2, last, last};
    Lensd values = entry.prior;
    values.model = entry.lens.model;
    values.rolls = entry.lens.rolls;
    values.travels = entry.lens.travels;
    for (int i = 0; i < kLensNumbers; ++i) {
        prior.lensValue[i] = lensNumber(values, i);
        prior.lensWeight[i] = (slots >> (kLensSlot + i) & 1U) != 0 ? weightOf(deviations[i]) : 0;
    }
}

std::vector<CameraPrior> cameraPriorsOf(const BundleProblem& problem, const Scene& scene) {
    std::vector<CameraPrior> priors(problem.cameras.size());
    std::vector<bool> lensDone(problem.lenses.size()), familyDone(problem.lenses.size());
    for (int i = 0; i < int(priors.size()); ++i) {
        const int lens = problem.cameras[i].lens;
        if (!scene.tracks.sees(i) || lensDone[lens]) continue;
        const BundleLens& entry = problem.lenses[lens];
        const unsigned elsewhere = entry.family >= 0 && familyDone[entry.family] ? familySlots(entry) : 0;
        setLensPrior(entry, scene.startCameras[i].freeSlots & ~elsewhere, priors[i]);
        lensDone[lens] = true;
        if (entry.family >= 0) familyDone[entry.family] = true;
    }
    for (const PositionPrior& prior : problem.cameraPriors)
        if (scene.tracks.sees(prior.index)) priors[prior.index].centre = anchorOf(prior, scene.origin);
    return priors;
}

/// A similarity about a pivot: it takes the solver's frame to the caller's.
struct Gauge {
    Mat3d rotation = Mat3d::identity();
    double scale = 1;
    Vec3d from, to;
    int keptCamera = -1;

    Vec3d operator()(Vec3d point) const { return to + rotation * (point - from) * scale; }
};

/// The solver leaves the seven freedoms of the frame to its damping, which converges faster than holding
/// any unknown does. No projection depends on them, so they can be taken back afterwards.
Gauge gaugeOf(const BundleProblem& problem, const Scene& scene, const std::vector<Camera<double>>& solved) {
    std::vector<int> seeing, held;
    for (int i = 0; i < int(solved.size()); ++i) {
        if (!scene.tracks.sees(i)) continue;
        seeing.push_back(i);
        if (problem.cameras[i].held) held.push_back(i);
    }
    if (held.size() > 1 || !problem.heldPoints.empty() || !problem.cameraPriors.empty() ||
        !problem.controlPoints.empty())
        return {.to = scene.origin};
    const std::vector<Camera<double>>& start = scene.startCameras;
    const int first = held.empty() ? seeing[0] : held[0];
    const int farthest = *std::max_element(seeing.begin(), seeing.end(), [&](int a, int b) {
        return squaredNorm(start[a].centre - start[first].centre) <
               squaredNorm(start[b].centre - start[first].centre);
    });
    const double before = norm(start[farthest].centre - start[first].centre);
    const double after = norm(solved[farthest].centre - solved[first].centre);
    const bool hasBaseline = before > 1e-6 * after && after > 1e-6 * before;
    return {inverse(start[first].rotation) * solved[first].rotation, hasBaseline ? before / after : 1,
            solved[first].centre, start[first].centre + scene.origin, first};
}

}  // namespace

unsigned familySlots(const BundleLens& entry) {
    return entry.family < 0 ? 0 : lensSlots(entry.lens, entry.free) & ~lensSlots(entry.lens, entry.own);
}

Scene::Scene(Backend& backend, const BundleProblem& problem, bool dropBehind) {
    validateAllButObservations(problem);
    if (!problem.observations.empty())
        origin = centreOf(problem.cameras[problem.observations[0].camera].cameraFromWorld);
    startCameras = camerasOf(problem, origin);
    current = {{backend, startCameras}, {backend, problem.points}};
    forEach(backend, current.points.count(), ShiftPoints{current.points, -origin});
    tracks = sortIntoTracks(backend, problem, current.cameras, current.points, dropBehind);

    // A camera that sees nothing takes no part, whatever its pose holds.
    for (int i = 0; i < int(startCameras.size()); ++i)
        if (!tracks.sees(i)) startCameras[i] = {.rotation = Mat3d::identity()};
    current.cameras.upload(startCameras);
    cameraPriors = {backend, cameraPriorsOf(problem, *this)};

    std::vector<int> roles(problem.points.size(), kFreePoint);
    std::vector<ControlPoint> controls;
    for (const PositionPrior& prior : problem.controlPoints) {
        roles[prior.index] = int(controls.size());
        controls.push_back({anchorOf(prior, origin), prior.index});
    }
    for (const int point : problem.heldPoints) roles[point] = kHeldPoint;
    controlPoints = {backend, controls};
    pointRoles = {backend, roles};
}

void Scene::writeTo(BundleProblem& problem) const {
    if (tracks.count() == 0) return;
    const std::vector<Camera<double>> cameras = current.cameras.download();
    const Gauge gauge = gaugeOf(problem, *this, cameras);
    for (int i = 0; i < int(cameras.size()); ++i) {
        if (!tracks.sees(i)) continue;
        BundleCamera& target = problem.cameras[i];
        problem.lenses[target.lens].lens = cameras[i].lens;
        if (target.held || i == gauge.keptCamera) continue;
        const Mat3d rotation = cameras[i].rotation * inverse(gauge.rotation);
        target.cameraFromWorld = {rotation, -(rotation * gauge(cameras[i].centre))};
    }
    const std::vector<Vec3d> points = current.points.download();
    const std::vector<int> start = tracks.pointStart.download(), roles = pointRoles.download();
    for (std::size_t i = 0; i < points.size(); ++i)
        if (start[i + 1] > start[i] && roles[i] != kHeldPoint) problem.points[i] = gauge(points[i]);
}

}  // namespace maquette::bundle
