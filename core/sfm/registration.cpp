#include "core/sfm/registration.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/base/parallel.h"
#include "core/sfm/absolute_pose.h"

namespace maquette::sfm {
namespace {

/// Fewer agreeing matches than this share suggest a look-alike of the place, not the place.
constexpr double kMinInlierShare = 0.25;

/// Three fit any pose, so a fourth must bear it out.
constexpr int kMinTies = 4;
/// A photo that has failed is tried again once it sees this many times as many points.
constexpr double kGrowthForRetry = 1.2;
/// A batch adds at most a third to the scene, and leaves for later those that see under this share of what
/// its best photo does: both keep new photos near to points that have been adjusted.
constexpr int kPlacedPerNewPhoto = 3;
constexpr double kLeastShareOfBest = 0.4;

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

/// Finds the poses of photos in a scene as it stands.
class Locator {
public:
    Locator(const Scene& scene, const SfmOptions& options)
        : scene_(scene), options_(options), lensIsInUse_(scene.lensesInUse()) {
        // Photos that match nothing do not count, so that they leave the others' result as it is.
        std::uint32_t matched = 0;
        for (const std::vector<int>& sightings : scene.tracks->ofPhoto)
            seeds_.push_back(sightings.empty() ? matched : matched++);
    }

    [[nodiscard]] AbsolutePose locate(int photo, const std::vector<Landmark>& landmarks) const {
        const int lens = scene_.photos[photo].lens;
        return estimateAbsolutePose(
            landmarks, scene_.lenses[lens],
            {.maxErrorPx = kNewPhotoSlack * options_.maxErrorPx * pixelScale(scene_.lenses[lens]),
             .findFocal = !scene_.guesses[lens].isGiven() && !lensIsInUse_[lens],
             .seed = seeds_[photo]});
    }

private:
    const Scene& scene_;
    const SfmOptions& options_;
    std::vector<bool> lensIsInUse_;
    std::vector<std::uint32_t> seeds_;
};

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
        if (int(ties.size()) < kMinTies) continue;
        const AbsolutePose pose = Locator(scene, options).locate(photo, ties);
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

std::vector<int> Registrar::frontier(const Scene& scene) {
    // So many are quicker to look at than to rule out.
    constexpr std::size_t kFewPhotos = 256;
    std::vector<int> unplaced, unfollowed;
    for (int photo = 0; photo < int(scene.photos.size()); ++photo)
        if (!scene.photos[photo].placed) unplaced.push_back(photo);
    if (unplaced.size() <= kFewPhotos) return unplaced;

    const Tracks& tracks = *scene.tracks;
    if (tracks_.lock() != scene.tracks) {
        tracks_ = scene.tracks;
        trackIsFollowed_.assign(tracks.count(), 0);
        isFollowed_ = isReached_ = std::vector<std::uint8_t>(scene.photos.size());
    }
    for (int photo = 0; photo < int(scene.photos.size()); ++photo)
        if (scene.photos[photo].placed && std::exchange(isFollowed_[photo], 1) == 0)
            unfollowed.push_back(photo);
    const std::vector<int> seen = tracks.seenBy(unfollowed);
    parallelRanges(seen.size(), kTracksInATask, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            if (std::exchange(trackIsFollowed_[seen[i]], 1) != 0) continue;
            for (int sighting = tracks.starts[seen[i]]; sighting < tracks.starts[seen[i] + 1]; ++sighting) {
                const std::atomic_ref isReached(isReached_[tracks.sightings[sighting].photo]);
                if (isReached.load(std::memory_order_relaxed) == 0)
                    isReached.store(1, std::memory_order_relaxed);
            }
        }
    });
    std::erase_if(unplaced, [&](int photo) { return isReached_[photo] == 0; });
    return unplaced;
}

std::vector<int> Registrar::nextCandidates(const Scene& scene, const SfmOptions& options) {
    const std::vector<int> near = frontier(scene);
    std::vector<int> counts(scene.photos.size()), ranked;
    parallelFor(near.size(), [&](std::size_t i) { counts[near[i]] = landmarkCount(scene, near[i]); });
    for (const int photo : near)
        if (counts[photo] >= options.minInliers &&
            counts[photo] > kGrowthForRetry * landmarksWhenTried_[photo])
            ranked.push_back(photo);
    std::stable_sort(ranked.begin(), ranked.end(), [&](int a, int b) { return counts[a] > counts[b]; });

    const auto batchSize = std::size_t(maxOf(1, scene.placedCount() / kPlacedPerNewPhoto));
    std::vector<int> batch;
    const std::vector<bool> lensIsInUse = scene.lensesInUse();
    std::vector<bool> lensIsTaken(scene.lenses.size());
    for (const int photo : ranked) {
        if (batch.size() == batchSize || counts[photo] < kLeastShareOfBest * counts[ranked.front()]) break;
        // One photo settles a new lens's focal length before others rely on it.
        const int lens = scene.photos[photo].lens;
        if (lensIsTaken[lens]) continue;
        lensIsTaken[lens] = !lensIsInUse[lens];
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
        const Locator locator(scene, options);
        parallelFor(poses.size(), [&](std::size_t i) {
            const std::vector<Landmark> landmarks = landmarksOf(scene, candidates[i], false);
            landmarksWhenTried_[candidates[i]] = int(landmarks.size());
            poses[i] = locator.locate(candidates[i], landmarks);
        });
        for (std::size_t i = 0; i < poses.size(); ++i) {
            const int photo = candidates[i];
            if (poses[i].inlierCount <
                maxOf<double>(options.minInliers, kMinInlierShare * landmarksWhenTried_[photo]))
                continue;
            place(scene, photo, poses[i]);
            placed.push_back(photo);
        }
    }
    return placed;
}

bool dropUnsupported(Scene& scene, const SfmOptions& options) {
    std::vector<std::uint8_t> isWeak(scene.photos.size());
    parallelFor(isWeak.size(), [&](std::size_t photo) {
        int agreeing = 0;
        for (const int sighting : scene.tracks->ofPhoto[photo]) agreeing += scene.agrees[sighting];
        isWeak[photo] = scene.photos[photo].placed && 2 * agreeing < options.minInliers &&
                        int(landmarksOf(scene, int(photo), true).size()) < kMinTies;
    });
    const int before = scene.placedCount();
    int left = before;
    for (std::size_t photo = 0; photo < isWeak.size() && left > 2; ++photo) {
        if (isWeak[photo] == 0) continue;
        scene.photos[photo].placed = false;
        --left;
    }
    return left < before;
}

}  // namespace maquette::sfm
