#include "core/sfm/adjustment.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/sfm/absolute_pose.h"
#include "core/sfm/adjuster_options.h"

namespace maquette::sfm {
namespace {

/// As a share of the focal length. Flat ground seen from above and a straight walk leave it open, and what
/// then moves it is the lens model's own error, whose pull grows with the number of observations. So EXIF is
/// held in proportion, unless the photos have already shown it to be wrong.
double focalDeviation(const LensGuess& guess, const Lensd& lens, int observationCount) {
    constexpr double kOfAGuess = 0.5, kOfExif = 0.02, kDisproving = 5 * kOfExif;
    if (guess.trust == LensTrust::Unknown) return kOfAGuess;
    const bool disproved = std::abs(std::log(lens.fx / guess.lens.fx)) > kDisproving;
    return disproved ? kOfExif : minOf(kOfExif, kOfAGuess / std::sqrt(observationCount + 1.0));
}

/// A zoom changes little from frame to frame. The tie gives way where the photos show a jump.
void tieToNeighbours(const Scene& scene, const std::vector<bool>& isInUse, const LensGuess& guess,
                     BundleLens& entry) {
    constexpr double kUsualChange = 0.01;
    double sum = 0, count = 0;
    for (const int other : {guess.neighbours.x, guess.neighbours.y})
        if (other >= 0 && isInUse[other]) sum += scene.lenses[other].fx, ++count;
    if (count == 0) return;
    entry.prior = zoomed(entry.prior, sum / count / entry.prior.fx);
    entry.priorDeviation.focalPx = std::hypot(kUsualChange * entry.prior.fx, entry.prior.fx - entry.lens.fx);
}

/// The priors are weak: they matter only where the photos leave a number open.
BundleLens bundleLensOf(const Scene& scene, int index, bool held, int observationCount) {
    const LensGuess& guess = scene.guesses[index];
    return {.lens = scene.lenses[index],
            .free = held ? LensFreedom{} : scene.freedoms[index],
            .prior = guess.lens,
            .priorDeviation = {.focalPx = guess.lens.fx *
                                          focalDeviation(guess, scene.lenses[index], observationCount),
                               .principalPx = (guess.isCropped ? 0.1 : 0.02) *
                                              maxOf(guess.lens.width, guess.lens.height),
                               .k1 = 0.1,
                               .k2 = 0.2,
                               .higher = 0.02,
                               .spin = guess.lens.travels ? 0 : 0.01},
            .family = guess.family,
            .own = {.focal = guess.zooms, .spin = !guess.lens.travels}};
}

void addStrands(const Scene& scene, const Strands& strands, BundleProblem& problem) {
    problem.points.resize(strands.tracks.size());
    problem.observations.resize(strands.sightings.size());
    parallelRanges(problem.points.size(), kTracksInATask, [&](std::size_t begin, std::size_t end) {
        for (int point = int(begin); point < int(end); ++point) {
            problem.points[point] = scene.positions[strands.tracks[point]];
            for (int i = strands.starts[point]; i < strands.starts[point + 1]; ++i) {
                const Sighting& sighting = scene.tracks->sightings[strands.sightings[i]];
                problem.observations[i] = {sighting.photo, point, sighting.pixel.as<double>(),
                                           float(1 / scene.noise.sigmaPx(sighting.scale))};
            }
        }
    });
}

}  // namespace

Adjustment adjustmentOf(const Scene& scene, const AdjustmentPlan& plan) {
    const AdjusterOptions usual;
    Adjustment adjustment{.options = {.maxIterations = plan.iterations,
                                      .costTolerance = plan.costTolerance,
                                      .loss = usual.loss,
                                      .lossScalePx = usual.lossSigmas,
                                      .precision = Precision::F32,
                                      .dropBehind = true}};
    BundleProblem& problem = adjustment.problem;
    const bool isLocal = !plan.moving.empty(), lensesAreHeld = isLocal || scene.placedCount() < 3;
    problem.cameras.reserve(scene.photos.size());
    for (const PhotoPose& photo : scene.photos) {
        adjustment.photos.push_back(int(problem.cameras.size()));
        problem.cameras.push_back({photo.cameraFromWorld, photo.lens, isLocal});
    }
    for (const int photo : plan.moving) problem.cameras[photo].held = false;
    const std::shared_ptr<const Strands> strands =
        plan.strands ? plan.strands
                     : std::make_shared<Strands>(drawStrands(scene, plan.pointsPerPhoto, plan.moving));
    addStrands(scene, *strands, problem);
    adjustment.tracks = strands->tracks;
    std::vector<int> counts(scene.lenses.size());
    const auto counterOf = [&](int lens) {
        const LensGuess& guess = scene.guesses[lens];
        return guess.family < 0 || guess.zooms ? lens : guess.family;
    };
    for (const BundleObservation& seen : problem.observations)
        ++counts[counterOf(scene.photos[seen.camera].lens)];
    const std::vector<bool> isInUse = scene.lensesInUse();
    for (int lens = 0; lens < int(scene.lenses.size()); ++lens) {
        problem.lenses.push_back(bundleLensOf(scene, lens, lensesAreHeld, counts[counterOf(lens)]));
        tieToNeighbours(scene, isInUse, scene.guesses[lens], problem.lenses.back());
    }
    return adjustment;
}

void configure(Adjustment& adjustment, const AdjusterOptions& options) {
    adjustment.options.loss = options.loss;
    adjustment.options.lossScalePx = options.lossSigmas;
    adjustment.options.initialDamping = options.damping;
    if (options.free == FreeNumbers::Lenses) return;
    for (BundleLens& lens : adjustment.problem.lenses)
        lens.free = {.focal = lens.free.focal && options.free == FreeNumbers::Focal};
}

void dropIdleCameras(Adjustment& adjustment) {
    BundleProblem& problem = adjustment.problem;
    std::vector<int> numbers(problem.cameras.size(), -1);
    for (const BundleObservation& seen : problem.observations) numbers[seen.camera] = 0;
    std::size_t kept = 0;
    for (std::size_t camera = 0; camera < numbers.size(); ++camera) {
        if (numbers[camera] < 0) continue;
        problem.cameras[kept] = problem.cameras[camera];
        adjustment.photos[kept] = adjustment.photos[camera];
        numbers[camera] = int(kept++);
    }
    problem.cameras.resize(kept);
    adjustment.photos.resize(kept);
    for (BundleObservation& seen : problem.observations) seen.camera = numbers[seen.camera];
}

void apply(const Adjustment& adjustment, Scene& scene) {
    const BundleProblem& problem = adjustment.problem;
    for (std::size_t i = 0; i < scene.lenses.size(); ++i) scene.lenses[i] = problem.lenses[i].lens;
    // A lens that has seen nothing yet has missed its family's steps.
    for (const std::vector<int>& family : scene.families()) {
        const Lensd first = scene.lenses[family.front()];
        for (const int member : family) {
            Lensd& lens = scene.lenses[member];
            const Lensd own = std::exchange(lens, first);
            if (scene.guesses[member].zooms && own.fx != first.fx)
                lens.fx = own.fx, lens.fy = own.fx * (first.fy / first.fx);
            lens.spin = own.spin;
            lens.travel.velocity = own.travel.velocity;
        }
    }
    for (std::size_t i = 0; i < problem.cameras.size(); ++i)
        scene.photos[adjustment.photos[i]].cameraFromWorld = problem.cameras[i].cameraFromWorld;
    for (std::size_t i = 0; i < problem.points.size(); ++i)
        scene.positions[adjustment.tracks[i]] = problem.points[i];
}

}  // namespace maquette::sfm
