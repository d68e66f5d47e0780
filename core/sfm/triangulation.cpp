#include "core/sfm/triangulation.h"

#include <algorithm>

#include "core/base/atomic.h"
#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/bundle/camera.h"
#include "core/sfm/epipolar.h"

namespace maquette::sfm {
namespace {

/// Fits one track after another; it keeps its lists so as not to allocate.
class PointFitter {
public:
    PointFitter(Scene& scene, const PointLimits& limits)
        : scene_(scene), limits_(limits), maxCosine_(std::cos(limits.minAngle)) {
        constexpr std::size_t kUsualViews = 32;
        views_.reserve(kUsualViews);
        directions_.reserve(kUsualViews);
    }

    /// Returns 1 if the track has gained a point, and -1 if it has lost it.
    int fit(int track) {
        const bool hadPoint = scene_.supports[track] > 0;
        gather(track);
        Candidate best;
        if (views_.size() >= 2) {
            if (scene_.supports[track] > 0) best = polish(scene_.positions[track]);
            if (best.support < int(views_.size())) best = search(track, best);
        }
        const bool valid = best.support >= 2 && isWideEnough(best.position);
        scene_.positions[track] = valid ? best.position : Vec3d{};
        scene_.supports[track] = valid ? best.support : 0;
        for (const View& view : views_) scene_.agrees[view.index] = valid && view.agrees ? 1 : 0;
        return int(valid) - int(hadPoint);
    }

private:
    struct View {
        int index;
        const Sighting* sighting;
        double weight, squaredLimit;
        bool agrees;
    };
    struct Candidate {
        Vec3d position;
        int support = 0;
        double cost = 1e30;
    };

    const Rigid3d& poseOf(const View& view) const {
        return scene_.photos[view.sighting->photo].cameraFromWorld;
    }

    void gather(int track) {
        views_.clear();
        for (int i = scene_.tracks->starts[track]; i < scene_.tracks->starts[track + 1]; ++i) {
            const Sighting& sighting = scene_.tracks->sightings[i];
            if (!scene_.photos[sighting.photo].placed) {
                scene_.agrees[i] = 0;
                continue;
            }
            const double sigma = scene_.noise.sigmaPx(sighting.scale);
            const double limit = minOf(limits_.maxErrorPx * pixelScale(scene_.lensOf(sighting.photo)),
                                       limits_.maxSigmas * sigma);
            views_.push_back({i, &sighting, 1 / square(sigma), square(limit), scene_.agrees[i] != 0});
        }
    }

    /// Also marks the views that agree.
    Candidate judge(Vec3d position) {
        Candidate candidate{position, 0, 0};
        for (View& view : views_) {
            const double error = squaredNorm(scene_.residualPx(*view.sighting, position)) / view.squaredLimit;
            view.agrees = error < 1;
            candidate.support += view.agrees ? 1 : 0;
            candidate.cost += view.agrees ? error : 1;
        }
        return candidate;
    }

    /// A Gauss-Newton step on the marked views. The Jacobian leaves distortion out, which only slows it.
    Vec3d improve(Vec3d position) const {
        Mat3d normal;
        Vec3d gradient;
        for (const View& view : views_) {
            const Vec3d p = poseOf(view) * position;
            const Lensd& lens = scene_.lensOf(view.sighting->photo);
            if (!view.agrees || !lens.faces(p)) continue;
            const Vec2d residual = lens.residual(p, view.sighting->pixel.as<double>());
            const auto slopes = bundle::flatteningAt(lens.model, p, lens.flatten(p));
            const Vec3d du = transposedTimes(poseOf(view).rotation, slopes.x) * lens.fx;
            const Vec3d dv = transposedTimes(poseOf(view).rotation, slopes.y) * lens.fy;
            normal = normal + outer(du * view.weight, du) + outer(dv * view.weight, dv);
            gradient += (du * residual.x + dv * residual.y) * view.weight;
        }
        const bool solvable = determinant(normal) > 1e-12 * trace(normal) * square(trace(normal));
        return solvable ? position - inverse(normal) * gradient : position;
    }

    Candidate polish(Vec3d position) {
        const auto marked =
            std::count_if(views_.begin(), views_.end(), [](const View& v) { return v.agrees; });
        const Candidate first = judge(improve(position));
        return first.support == marked ? first : judge(improve(first.position));
    }

    Vec3d directionOf(const View& view) const {
        return transposedTimes(
            poseOf(view).rotation,
            scene_.lensOf(view.sighting->photo).bearing(view.sighting->pixel.as<double>()));
    }

    /// Tries the points of pairs of views, and leaves the views of the best one marked.
    Candidate search(int track, Candidate best) {
        const int count = int(views_.size()), pairCount = count * (count - 1) / 2;
        constexpr int kMaxTrials = 10;
        // A point that most views agree with cannot be beaten by much.
        const auto isSettled = [&] { return best.support >= 3 && 3 * best.support > 2 * count; };
        Random random(track);
        for (int trial = 0, gap = count - 1, first = 0; trial < minOf(pairCount, kMaxTrials); ++trial) {
            if (isSettled()) break;
            if (pairCount > kMaxTrials && trial > 0) {
                gap = 1 + random.below(count - 1);
                first = random.below(count);
            }
            const View &a = views_[first], &b = views_[(first + gap) % count];
            if (++first + gap >= count) first = 0, --gap;
            const std::optional<Vec3d> position =
                midpoint(poseOf(a).centre(), directionOf(a), poseOf(b).centre(), directionOf(b));
            if (!position || judge(*position).support < 2) continue;
            const Candidate candidate = polish(*position);
            if (candidate.cost < best.cost) best = candidate;
        }
        return best.support > 0 ? judge(best.position) : best;
    }

    bool isWideEnough(Vec3d position) {
        directions_.clear();
        for (const View& view : views_) {
            if (!view.agrees) continue;
            const Vec3d direction = normalized(position - poseOf(view).centre());
            for (const Vec3d& other : directions_)
                if (dot(direction, other) < maxCosine_) return true;
            directions_.push_back(direction);
        }
        return false;
    }

    Scene& scene_;
    const PointLimits& limits_;
    double maxCosine_;
    std::vector<View> views_;
    std::vector<Vec3d> directions_;
};

/// All tracks, if there is no list.
void fitTracks(Scene& scene, const PointLimits& limits, const std::vector<int>* tracks) {
    // Enough tasks for all threads even where tracks are few and hundreds of photos long.
    constexpr std::size_t kTasks = 1024, kLeastGrain = 16;
    const std::size_t count = tracks != nullptr ? tracks->size() : scene.supports.size();
    parallelRanges(count, count / kTasks + kLeastGrain, [&](std::size_t begin, std::size_t end) {
        PointFitter fitter(scene, limits);
        int gained = 0;
        vectorised([&] {
            for (std::size_t i = begin; i < end; ++i)
                gained += fitter.fit(tracks != nullptr ? (*tracks)[i] : int(i));
        });
        if (gained != 0) fetchAdd(scene.points, gained);
    });
}

/// Gives the placed sightings that disagree with a track's point a track of their own, right after it.
void partTracks(Scene& scene, Tracks tracks, const PointLimits& limits) {
    std::vector<int> dissenters(tracks.count());
    parallelRanges(tracks.count(), kTracksInATask, [&](std::size_t begin, std::size_t end) {
        std::vector<Sighting> aside;
        for (std::size_t track = begin; track < end; ++track) {
            const int first = tracks.starts[track], last = tracks.starts[track + 1];
            const auto dissents = [&](int i) {
                return scene.agrees[i] == 0 && scene.photos[tracks.sightings[i].photo].placed;
            };
            aside.clear();
            for (int i = first; i < last && scene.supports[track] > 0; ++i)
                if (dissents(i)) aside.push_back(tracks.sightings[i]);
            if (aside.size() < 2) continue;
            int kept = first;
            for (int i = first; i < last; ++i) {
                if (dissents(i)) continue;
                tracks.sightings[kept] = tracks.sightings[i];
                scene.agrees[kept++] = scene.agrees[i];
            }
            std::ranges::copy(aside, tracks.sightings.begin() + kept);
            std::fill_n(scene.agrees.begin() + kept, aside.size(), 0);
            dissenters[track] = int(aside.size());
        }
    });
    const std::size_t count =
        dissenters.size() + std::ranges::count_if(dissenters, [](int some) { return some > 0; });
    std::vector<int> starts{0}, supports, added;
    std::vector<Vec3d> positions;
    starts.reserve(count + 1), supports.reserve(count), positions.reserve(count);
    const auto append = [&](int end, Vec3d position, int support) {
        starts.push_back(end);
        positions.push_back(position);
        supports.push_back(support);
    };
    for (int track = 0; track < tracks.count(); ++track) {
        append(tracks.starts[track + 1] - dissenters[track], scene.positions[track], scene.supports[track]);
        if (dissenters[track] == 0) continue;
        added.push_back(int(supports.size()));
        append(tracks.starts[track + 1], {}, 0);
    }
    tracks.starts = std::move(starts);
    tracks.index(int(scene.photos.size()));
    scene.tracks = std::make_shared<Tracks>(std::move(tracks));
    scene.positions = std::move(positions);
    scene.supports = std::move(supports);
    fitTracks(scene, limits, &added);
}

Tracks tracksBorneOut(const Scene& scene, const SfmInput& input, const PointLimits& limits) {
    std::vector<std::vector<Ray>> rays(input.photos.size());
    parallelFor(rays.size(), [&](std::size_t photo) {
        if (!scene.photos[photo].placed) return;
        rays[photo].reserve(input.photos[photo].keypoints.size());
        for (const Keypoint& keypoint : input.photos[photo].keypoints)
            rays[photo].push_back(Ray::of(scene.lensOf(int(photo)), keypoint.position));
    });
    const auto borneOut = [&](const PhotoPair& pair) {
        const PhotoPose &first = scene.photos[pair.first], &second = scene.photos[pair.second];
        if (!first.placed || !second.placed) return pair.inliers;
        const Mat3d essential = essentialOf(second.cameraFromWorld * inverse(first.cameraFromWorld));
        const Lensd& lens = scene.lensOf(pair.first);
        const double limit = limits.maxErrorPx * pixelScale(lens) / lens.fx;
        std::vector<Match> kept;
        kept.reserve(pair.inliers.size());
        for (const Match& match : pair.inliers) {
            const RayPair points{rays[pair.first][match.first], rays[pair.second][match.second]};
            if (std::abs(sampsonError(essential, points)) < limit) kept.push_back(match);
        }
        return kept;
    };
    return buildTracks(input, borneOut);
}

}  // namespace

void triangulate(Scene& scene, const PointLimits& limits) {
    // While few photos are placed, most tracks have none of them.
    constexpr std::size_t kPhotosPerPlaced = 4;
    std::vector<int> placed;
    for (int photo = 0; photo < int(scene.photos.size()); ++photo)
        if (scene.photos[photo].placed) placed.push_back(photo);
    if (placed.size() * kPhotosPerPlaced > scene.photos.size()) return fitTracks(scene, limits, nullptr);
    std::vector<int> tracks;
    std::ranges::set_union(scene.tracks->seenBy(placed), scene.tracksWithPoints(),
                           std::back_inserter(tracks));
    fitTracks(scene, limits, &tracks);
}

void triangulateIn(Scene& scene, const std::vector<int>& photos, const PointLimits& limits) {
    const std::vector<int> seen = scene.tracks->seenBy(photos);
    fitTracks(scene, limits, &seen);
}

void rebuildTracks(Scene& scene, const SfmInput& input, const PointLimits& limits) {
    const auto tracks = std::make_shared<Tracks>(tracksBorneOut(scene, input, limits));
    scene.setTracks(tracks);
    triangulate(scene, limits);
    partTracks(scene, std::move(*tracks), limits);
}

}  // namespace maquette::sfm
