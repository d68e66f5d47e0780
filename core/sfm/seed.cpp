#include "core/sfm/seed.h"

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/sfm/absolute_pose.h"
#include "core/sfm/epipolar.h"
#include "core/sfm/pure_rotation.h"

namespace maquette::sfm {
namespace {

/// Of a pair's matches, which bounds the cost of trying it.
constexpr std::size_t kSampleSize = 150;
/// A wider angle between the rays earns a pair no more. Near it, the search for a better pair ends.
constexpr double kGoodAngle = radians(8.0), kEnoughAngle = 0.7 * kGoodAngle;
/// The factors by which a guessed focal length and a stated one may be wrong.
constexpr double kGuessDoubt = 3, kStatedDoubt = 1.3;
/// Where the photos do not tell focal lengths apart, the first stands: a zoom costs this much score for each
/// unit of its logarithm.
constexpr double kGuessZoomCost = 0.02, kStatedZoomCost = 0.15;

/// A pair of photos under trial lenses.
struct PairView {
    const SfmInput& input;
    const PhotoPair& pair;
    Lensd first, second;

    [[nodiscard]] RayPair rayPair(Vec2f inFirst, Vec2f inSecond) const {
        return {Ray::of(first, inFirst), Ray::of(second, inSecond)};
    }
    [[nodiscard]] std::vector<RayPair> sample() const {
        std::vector<RayPair> matches;
        for (const Match& match : thinned(pair.inliers, kSampleSize)) {
            const auto [inFirst, inSecond] = input.pixelsOf(pair, match);
            matches.push_back(rayPair(inFirst, inSecond));
        }
        return matches;
    }
    [[nodiscard]] double maxError(const SfmOptions& options) const {
        return options.maxErrorPx * pixelScale(first) / first.fx;
    }
};

struct PairQuality {
    double merit = 0, angle = 0;
    bool lacksBaseline = false;
};

PairQuality qualityOf(const PairView& view, const SfmOptions& options) {
    const std::vector<RayPair> matches = view.sample();
    const bool focalIsOpen =
        view.input.lenses[view.input.photos[view.pair.first].lens].trust == LensTrust::Unknown;
    if (isPureRotation(matches, view.maxError(options) / 2, focalIsOpen ? kGuessDoubt : kStatedDoubt))
        return {.lacksBaseline = true};
    const auto poses = relativePoses(matches, view.pair.secondFromFirst, view.maxError(options));
    if (poses.empty()) return {};
    const RelativePose& pose = poses.front();
    if (pose.medianAngle < radians(options.minAngleDegrees)) return {.lacksBaseline = true};
    const double fitting = pose.score * double(view.pair.inliers.size());
    if (fitting < options.minInliers) return {};
    return {fitting * square(minOf(1.0, pose.medianAngle / kGoodAngle)), pose.medianAngle};
}

/// The photo that shares the most tracks with both of a pair, and those tracks' pixels in all three.
struct Witness {
    int photo = -1;
    std::vector<std::array<Vec2f, 3>> pixels;
};

Witness witnessOf(const Tracks& tracks, const PhotoPair& pair) {
    std::vector<Witness> witnesses(tracks.ofPhoto.size());
    for (const int inFirst : tracks.ofPhoto[pair.first]) {
        const int track = tracks.trackOf[inFirst];
        const Sighting *begin = tracks.sightings.data() + tracks.starts[track],
                       *end = tracks.sightings.data() + tracks.starts[track + 1];
        const Sighting* inSecond =
            std::find_if(begin, end, [&](const Sighting& s) { return s.photo == pair.second; });
        for (const Sighting* third = begin; inSecond != end && third != end; ++third) {
            if (third->photo == pair.first || third->photo == pair.second) continue;
            witnesses[third->photo].photo = third->photo;
            witnesses[third->photo].pixels.push_back(
                {tracks.sightings[inFirst].pixel, inSecond->pixel, third->pixel});
        }
    }
    const auto best = std::max_element(witnesses.begin(), witnesses.end(), [](const auto& a, const auto& b) {
        return a.pixels.size() < b.pixels.size();
    });
    return {best->photo, thinned(best->pixels, kSampleSize)};
}

struct Hypothesis {
    Rigid3d secondFromFirst;
    std::vector<Lensd> lenses;
    double score = -1;
};

/// The best pose with the focal length of each of the pair's lenses that is not fixed multiplied by `zoom`.
Hypothesis hypothesisAt(double zoom, const Scene& scene, const SfmInput& input, const PhotoPair& pair,
                        const Witness& witness, const SfmOptions& options) {
    Hypothesis best{.lenses = scene.lenses};
    const int first = scene.photos[pair.first].lens, second = scene.photos[pair.second].lens;
    for (const int lens : {first, second})
        if (!scene.guesses[lens].isGiven()) best.lenses[lens] = zoomed(scene.lenses[lens], zoom);
    const PairView view{input, pair, best.lenses[first], best.lenses[second]};
    for (const RelativePose& pose :
         relativePoses(view.sample(), pair.secondFromFirst, view.maxError(options) / 2)) {
        double score = pose.score;
        if (int(witness.pixels.size()) >= options.minInliers) {
            std::vector<Landmark> landmarks;
            for (const auto& [inFirst, inSecond, inThird] : witness.pixels)
                if (const auto point = midpoint(pose.secondFromFirst, view.rayPair(inFirst, inSecond)))
                    landmarks.push_back({*point, inThird.as<double>()});
            const int third = scene.photos[witness.photo].lens;
            const AbsolutePoseOptions search{
                .maxErrorPx = options.maxErrorPx * pixelScale(scene.lenses[third]),
                .findFocal = third != first && third != second && !scene.guesses[third].isGiven(),
                .maxTrials = 100};
            score += estimateAbsolutePose(landmarks, best.lenses[third], search).score /
                     double(witness.pixels.size());
        }
        if (score > best.score) best.score = score, best.secondFromFirst = pose.secondFromFirst;
    }
    best.score -= (scene.guesses[first].trust == LensTrust::Unknown ? kGuessZoomCost : kStatedZoomCost) *
                  std::abs(std::log(zoom));
    return best;
}

}  // namespace

SeedChoice chooseSeed(const Scene& scene, const SfmInput& input, std::vector<int> eligible,
                      const SfmOptions& options) {
    constexpr std::size_t kRoundSize = 16, kMaxRounds = 12;
    const auto sizeOf = [&](int pair) { return int(input.pairs[pair].inliers.size()); };
    std::erase_if(eligible, [&](int pair) { return sizeOf(pair) < 2 * options.minInliers; });
    std::stable_sort(eligible.begin(), eligible.end(), [&](int a, int b) { return sizeOf(a) > sizeOf(b); });

    SeedChoice choice;
    PairQuality best;
    // In a dense sequence all the largest pairs have short baselines, so each round reaches further.
    for (std::size_t round = 0, next = 0; round < kMaxRounds && next < eligible.size(); ++round) {
        const std::size_t reach =
            std::min(eligible.size(), next + (kRoundSize << (round > 0 ? round - 1 : 0)));
        const auto batch =
            thinned(std::vector(eligible.begin() + long(next), eligible.begin() + long(reach)), kRoundSize);
        next = reach;
        std::vector<PairQuality> qualities(batch.size());
        parallelFor(batch.size(), [&](std::size_t i) {
            const PhotoPair& pair = input.pairs[batch[i]];
            qualities[i] =
                qualityOf({input, pair, scene.lensOf(pair.first), scene.lensOf(pair.second)}, options);
        });
        for (std::size_t i = 0; i < batch.size(); ++i) {
            choice.lacksBaseline |= qualities[i].lacksBaseline;
            if (qualities[i].merit > best.merit) best = qualities[i], choice.pair = batch[i];
        }
        if (best.angle > kEnoughAngle) break;
    }
    choice.lacksBaseline &= choice.pair < 0;
    return choice;
}

void plantSeed(Scene& scene, const SfmInput& input, const PhotoPair& pair, const SfmOptions& options) {
    const Witness witness = witnessOf(*scene.tracks, pair);
    constexpr std::array kZooms{1.0, 0.8, 1.25, 0.64, 1.56, 0.5, 2.0, 0.4, 2.6, 0.3, 3.4, 4.5};
    std::array<Hypothesis, kZooms.size()> hypotheses;
    parallelFor(kZooms.size(), [&](std::size_t i) {
        hypotheses[i] = hypothesisAt(kZooms[i], scene, input, pair, witness, options);
    });
    const Hypothesis& best = *std::max_element(
        hypotheses.begin(), hypotheses.end(), [](const auto& a, const auto& b) { return a.score < b.score; });
    scene.lenses = best.lenses;
    scene.photos[pair.first].placed = scene.photos[pair.second].placed = true;
    scene.photos[pair.second].cameraFromWorld = best.secondFromFirst;
}

}  // namespace maquette::sfm
