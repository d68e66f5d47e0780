#include "core/sfm/registration.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/sfm/absolute_pose.h"

namespace maquette::sfm {
namespace {

/// Fewer agreeing matches than this share suggest a look-alike of the place, not the place.
constexpr double kMinInlierShare = 0.25;

constexpr int kMinTies = 4;

std::vector<Landmark> landmarksOf(const Scene& scene, int photo, bool onlyTies) {
    std::vector<Landmark> landmarks;
    for (const int index : scene.tracks->ofPhoto[photo]) {
        const int track = scene.tracks->trackOf[index];
        const Sighting& sighting = scene.tracks->sightings[index];
        if (scene.supports[track] > 0 && (!onlyTies || sighting.isMarkedByHand()))
            landmarks.push_back({scene.positions[track], sighting.pixel.as<double>()});
    }
    return landmarks;
}

AbsolutePose locate(const Scene& scene, int photo, const std::vector<Landmark>& landmarks,
                    const SfmOptions& options) {
    const int lens = scene.photos[photo].lens;
    // Photos that match nothing do not count, so that they leave the others' result as it is.
    const auto& sightings = scene.tracks->ofPhoto;
    const auto rank = std::count_if(sightings.begin(), sightings.begin() + photo,
                                    [](const auto& own) { return !own.empty(); });
    return estimateAbsolutePose(
        landmarks, scene.lenses[lens],
        {.maxErrorPx = kNewPhotoSlack * options.maxErrorPx * pixelScale(scene.lenses[lens]),
         .findFocal = !scene.guesses[lens].isGiven() && !scene.lensIsInUse(lens),
         .seed = std::uint32_t(rank)});
}

void place(Scene& scene, int photo, const AbsolutePose& pose) {
    scene.photos[photo].placed = true;
    scene.photos[photo].cameraFromWorld = pose.cameraFromWorld;
    scene.lenses[scene.photos[photo].lens] = pose.lens;
}

std::vector<int> placeByTies(Scene& scene, const SfmOptions& options) {
    std::vector<int> placed;
    for (int photo = 0; photo < int(scene.photos.size()); ++photo) {
        if (scene.photos[photo].placed) continue;
        const std::vector<Landmark> ties = landmarksOf(scene, photo, true);
        const AbsolutePose pose = locate(scene, photo, ties, options);
        if (pose.inlierCount < maxOf(kMinTies, int(ties.size()) / 2 + 1)) continue;
        place(scene, photo, pose);
        placed.push_back(photo);
    }
    return placed;
}

}  // namespace

int landmarkCount(const Scene& scene, int photo) {
    int count = 0;
    for (const int sighting : scene.tracks->ofPhoto[photo])
        count += scene.supports[scene.tracks->trackOf[sighting]] > 0 ? 1 : 0;
    return count;
}

std::vector<int> Registrar::nextCandidates(const Scene& scene, const SfmOptions& options) const {
    std::vector<int> counts(scene.photos.size()), ranked;
    parallelFor(counts.size(), [&](std::size_t photo) {
        if (!scene.photos[photo].placed) counts[photo] = landmarkCount(scene, int(photo));
    });
    for (int photo = 0; photo < int(counts.size()); ++photo)
        if (counts[photo] >= options.minInliers && counts[photo] > 1.2 * landmarksWhenTried_[photo])
            ranked.push_back(photo);
    std::stable_sort(ranked.begin(), ranked.end(), [&](int a, int b) { return counts[a] > counts[b]; });

    const auto batchSize = std::size_t(maxOf(1, scene.placedCount() / 3));
    std::vector<int> batch;
    std::vector<bool> lensIsTaken(scene.lenses.size());
    for (const int photo : ranked) {
        if (batch.size() == batchSize || counts[photo] < 0.4 * counts[ranked.front()]) break;
        // One photo settles a new lens's focal length before others rely on it.
        const int lens = scene.photos[photo].lens;
        if (lensIsTaken[lens]) continue;
        lensIsTaken[lens] = !scene.lensIsInUse(lens);
        batch.push_back(photo);
    }
    return batch;
}

std::vector<int> Registrar::placeBatch(Scene& scene, const SfmOptions& options) {
    std::vector<int> placed;
    while (placed.empty()) {
        const std::vector<int> candidates = nextCandidates(scene, options);
        if (candidates.empty()) return placeByTies(scene, options);
        std::vector<AbsolutePose> poses(candidates.size());
        parallelFor(poses.size(), [&](std::size_t i) {
            poses[i] = locate(scene, candidates[i], landmarksOf(scene, candidates[i], false), options);
        });
        for (std::size_t i = 0; i < poses.size(); ++i) {
            const int photo = candidates[i];
            const int landmarks = landmarksWhenTried_[photo] = landmarkCount(scene, photo);
            if (poses[i].inlierCount < maxOf<double>(options.minInliers, kMinInlierShare * landmarks))
                continue;
            place(scene, photo, poses[i]);
            placed.push_back(photo);
        }
    }
    return placed;
}

bool dropUnsupported(Scene& scene, const SfmOptions& options) {
    bool dropped = false;
    for (int photo = 0; photo < int(scene.photos.size()) && scene.placedCount() > 2; ++photo) {
        if (!scene.photos[photo].placed) continue;
        int agreeing = 0;
        for (const int sighting : scene.tracks->ofPhoto[photo]) agreeing += scene.agrees[sighting];
        if (2 * agreeing >= options.minInliers || int(landmarksOf(scene, photo, true).size()) >= kMinTies)
            continue;
        scene.photos[photo].placed = false;
        dropped = true;
    }
    return dropped;
}

}  // namespace maquette::sfm
