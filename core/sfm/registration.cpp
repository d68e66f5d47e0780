#include "core/sfm/registration.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/sfm/absolute_pose.h"

namespace maquette::sfm {
namespace {

/// Fewer agreeing matches than this share suggest a look-alike of the place, not the place.
constexpr double kMinInlierShare = 0.25;

AbsolutePose locate(const Scene& scene, int photo, const SfmOptions& options) {
    std::vector<Landmark> landmarks;
    for (const int sighting : scene.tracks->ofPhoto[photo]) {
        const int track = scene.tracks->trackOf[sighting];
        if (scene.supports[track] > 0)
            landmarks.push_back(
                {scene.positions[track], scene.tracks->sightings[sighting].pixel.as<double>()});
    }
    const int lens = scene.photos[photo].lens;
    return estimateAbsolutePose(
        landmarks, scene.lenses[lens],
        {.maxErrorPx = kNewPhotoSlack * options.maxErrorPx * pixelScale(scene.lenses[lens]),
         .findFocal = scene.guesses[lens].trust != LensTrust::Fixed && !scene.lensIsInUse(lens),
         .seed = std::uint32_t(photo)});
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
        if (counts[photo] >= options.minInliers && counts[photo] > 1.2 * attempts_[photo].landmarkCount)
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
        if (candidates.empty()) break;
        std::vector<AbsolutePose> poses(candidates.size());
        parallelFor(poses.size(), [&](std::size_t i) { poses[i] = locate(scene, candidates[i], options); });
        for (std::size_t i = 0; i < poses.size(); ++i) {
            const int photo = candidates[i];
            const Attempt attempt = attempts_[photo] = {landmarkCount(scene, photo), poses[i].inlierCount};
            if (attempt.inlierCount <
                maxOf<double>(options.minInliers, kMinInlierShare * attempt.landmarkCount))
                continue;
            scene.photos[photo].placed = true;
            scene.photos[photo].cameraFromWorld = poses[i].cameraFromWorld;
            scene.lenses[scene.photos[photo].lens] = poses[i].lens;
            placed.push_back(photo);
        }
    }
    return placed;
}

}  // namespace maquette::sfm
