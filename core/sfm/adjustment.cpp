#include "core/sfm/adjustment.h"

#include <algorithm>
#include <utility>

#include "core/sfm/absolute_pose.h"
#include "core/sfm/adjuster_options.h"

namespace maquette::sfm {
namespace {

/// The tracks with a point that a moving photo sees, the longest first.
std::vector<int> tracksByLength(const Scene& scene, const std::vector<int>& moving) {
    constexpr int kLongEnough = 8;
    std::vector<bool> wanted(scene.tracks->count(), moving.empty());
    for (const int photo : moving)
        for (const int sighting : scene.tracks->ofPhoto[photo])
            if (scene.agrees[sighting] != 0) wanted[scene.tracks->trackOf[sighting]] = true;
    std::vector<std::vector<int>> byLength(kLongEnough + 1);
    for (int track = 0; track < scene.tracks->count(); ++track)
        if (wanted[track]) byLength[minOf(scene.supports[track], kLongEnough)].push_back(track);
    std::vector<int> tracks;
    for (int length = kLongEnough; length >= 2; --length)
        tracks.insert(tracks.end(), byLength[length].begin(), byLength[length].end());
    return tracks;
}

/// Some of the sightings of a track.
struct Strand {
    int track = 0;
    std::vector<const Sighting*> sightings;
};

/// An adjustment's work grows with the square of a track's length, so a long one is dealt out into strands,
/// each from end to end and with a point of its own.
std::vector<Strand> strandsOf(const Scene& scene, int track) {
    constexpr int kLongestStrand = 32;
    std::vector<Strand> strands(ceilDiv(scene.supports[track], kLongestStrand), Strand{track});
    std::size_t dealt = track;
    scene.forAgreeing(track, [&](const Sighting& sighting) {
        strands[dealt++ % strands.size()].sightings.push_back(&sighting);
    });
    return strands;
}

/// Takes a strand if it lands in a part of some photo that is still short of points, or if few yet join its
/// first and last photos: a weak link in the capture has only short tracks.
std::vector<Strand> drawStrands(const Scene& scene, const AdjustmentPlan& plan) {
    constexpr int kGrid = 6;
    const int perCell = ceilDiv(plan.pointsPerPhoto, kGrid * kGrid), perLink = ceilDiv(perCell, 4);
    std::vector<int> inCell(scene.photos.size() * kGrid * kGrid), inLink(scene.photos.size() * 256), cells;
    std::vector<Strand> drawn;
    for (const int track : tracksByLength(scene, plan.moving)) {
        std::vector<Strand> strands = strandsOf(scene, track);
        for (Strand& strand : strands) {
            cells.clear();
            for (const Sighting* sighting : strand.sightings) {
                const Lensd& lens = scene.lensOf(sighting->photo);
                const int column = clampTo(int(sighting->pixel.x * kGrid / float(lens.width)), 0, kGrid - 1);
                const int row = clampTo(int(sighting->pixel.y * kGrid / float(lens.height)), 0, kGrid - 1);
                cells.push_back((sighting->photo * kGrid + row) * kGrid + column);
            }
            int& link = inLink[strand.sightings.front()->photo * 256 + strand.sightings.back()->photo % 256];
            const auto isShort = [&](int cell) { return inCell[cell] < perCell; };
            if ((strands.size() > 1 || link >= perLink) && std::none_of(cells.begin(), cells.end(), isShort))
                continue;
            ++link;
            for (const int cell : cells) ++inCell[cell];
            drawn.push_back(std::move(strand));
        }
    }
    std::stable_sort(drawn.begin(), drawn.end(),
                     [](const Strand& a, const Strand& b) { return a.track < b.track; });
    return drawn;
}

/// As a share of the focal length. Flat ground seen from above and a straight walk leave it open, and what
/// then moves it is the lens model's own error, whose pull grows with the number of observations. So EXIF is
/// held in proportion, unless the photos have already shown it to be wrong.
double focalDeviation(const LensGuess& guess, const Lensd& lens, int observationCount) {
    if (guess.trust == LensTrust::Unknown) return 0.5;
    const bool disproved = std::abs(std::log(lens.fx / guess.lens.fx)) > 0.1;
    return disproved ? 0.02 : minOf(0.02, 0.5 / std::sqrt(observationCount + 1.0));
}

/// A zoom changes little from frame to frame. The tie gives way where the photos show a jump.
void tieToNeighbours(const Scene& scene, const LensGuess& guess, BundleLens& entry) {
    constexpr double kUsualChange = 0.01;
    double sum = 0, count = 0;
    for (const int other : {guess.neighbours.x, guess.neighbours.y})
        if (other >= 0 && scene.lensIsInUse(other)) sum += scene.lenses[other].fx, ++count;
    if (count == 0) return;
    entry.prior = zoomed(entry.prior, sum / count / entry.prior.fx);
    entry.priorDeviation.focalPx = std::hypot(kUsualChange * entry.prior.fx, entry.prior.fx - entry.lens.fx);
}

/// The priors are weak: they matter only where the photos leave a number open.
BundleLens bundleLensOf(const Scene& scene, int index, bool held, int observationCount) {
    const LensGuess& guess = scene.guesses[index];
    BundleLens entry{.lens = scene.lenses[index],
                     .free = held ? LensFreedom{} : scene.freedoms[index],
                     .prior = guess.lens,
                     .priorDeviation = {.focalPx = guess.lens.fx * focalDeviation(guess, scene.lenses[index],
                                                                                  observationCount),
                                        .principalPx = (guess.isCropped ? 0.1 : 0.02) *
                                                       maxOf(guess.lens.width, guess.lens.height),
                                        .k1 = 0.1,
                                        .k2 = 0.2,
                                        .higher = 0.02,
                                        .spin = guess.lens.travels ? 0 : 0.01},
                     .family = guess.family,
                     .own = {.focal = guess.zooms, .spin = !guess.lens.travels}};
    tieToNeighbours(scene, guess, entry);
    return entry;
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
    for (const PhotoPose& photo : scene.photos)
        problem.cameras.push_back({photo.cameraFromWorld, photo.lens, isLocal});
    for (const int photo : plan.moving) problem.cameras[photo].held = false;
    for (const Strand& strand : drawStrands(scene, plan)) {
        for (const Sighting* sighting : strand.sightings)
            problem.observations.push_back({sighting->photo, int(problem.points.size()),
                                            sighting->pixel.as<double>(),
                                            float(1 / scene.noise.sigmaPx(sighting->scale))});
        problem.points.push_back(scene.positions[strand.track]);
        adjustment.tracks.push_back(strand.track);
    }
    std::vector<int> counts(scene.lenses.size());
    const auto counterOf = [&](int lens) {
        const LensGuess& guess = scene.guesses[lens];
        return guess.family < 0 || guess.zooms ? lens : guess.family;
    };
    for (const BundleObservation& seen : problem.observations)
        ++counts[counterOf(scene.photos[seen.camera].lens)];
    for (int lens = 0; lens < int(scene.lenses.size()); ++lens)
        problem.lenses.push_back(bundleLensOf(scene, lens, lensesAreHeld, counts[counterOf(lens)]));
    return adjustment;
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
    for (std::size_t i = 0; i < scene.photos.size(); ++i)
        scene.photos[i].cameraFromWorld = problem.cameras[i].cameraFromWorld;
    for (std::size_t i = 0; i < problem.points.size(); ++i)
        scene.positions[adjustment.tracks[i]] = problem.points[i];
}

}  // namespace maquette::sfm
