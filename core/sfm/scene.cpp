#include "core/sfm/scene.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/statistics.h"

namespace maquette::sfm {
namespace {

TiePoint tiePointOf(const Scene& scene, const SfmInput& input, int track) {
    TiePoint point{.position = scene.positions[track], .color = colorOf(scene, input, track)};
    point.track.reserve(scene.supports[track]);
    double errorSum = 0;
    scene.forAgreeing(track, [&](const Sighting& sighting) {
        point.track.push_back({sighting.photo, sighting.keypoint, sighting.pixel});
        errorSum += norm(scene.residualPx(sighting, point.position));
    });
    point.errorPx = float(errorSum / scene.supports[track]);
    return point;
}

}  // namespace

void Scene::setTracks(std::shared_ptr<const Tracks> newTracks) {
    tracks = std::move(newTracks);
    positions.assign(tracks->count(), {});
    supports.assign(tracks->count(), 0);
    agrees.assign(tracks->sightings.size(), 0);
    points = 0;
}

int Scene::placedCount() const {
    return int(std::count_if(photos.begin(), photos.end(), [](const PhotoPose& p) { return p.placed; }));
}

int Scene::placedOutside(const Scene& other) const {
    int count = 0;
    for (std::size_t i = 0; i < photos.size(); ++i)
        count += photos[i].placed && !other.photos[i].placed ? 1 : 0;
    return count;
}

std::vector<int> Scene::tracksWithPoints() const {
    std::vector<int> found(points);
    int count = 0;
    for (int track = 0, end = tracks->count(); track < end && count < points; ++track) {
        found[count] = track;
        count += supports[track] > 0 ? 1 : 0;
    }
    found.resize(count);
    return found;
}

std::vector<bool> Scene::lensesInUse() const {
    std::vector<bool> isInUse(lenses.size());
    for (const PhotoPose& photo : photos)
        if (photo.placed) isInUse[photo.lens] = true;
    return isInUse;
}

std::vector<std::vector<int>> Scene::families() const {
    const int count = int(lenses.size());
    const std::vector<bool> isInUse = lensesInUse();
    std::vector<std::vector<int>> groups(2 * lenses.size());
    for (const bool wanted : {true, false})
        for (int lens = 0; lens < count; ++lens)
            if (isInUse[lens] == wanted)
                groups[guesses[lens].family < 0 ? lens : count + guesses[lens].family].push_back(lens);
    std::erase_if(groups, [](const std::vector<int>& group) { return group.empty(); });
    return groups;
}

Scene emptyScene(const SfmInput& input) {
    constexpr KeypointNoise kUntilMeasured{.floorPx = 0.7, .perScale = 0.15};
    Scene scene{.guesses = input.lenses, .noise = kUntilMeasured};
    for (const LensGuess& guess : input.lenses) {
        const bool isFree = guess.trust != LensTrust::Calibrated;
        scene.lenses.push_back(guess.lens);
        if (isFree && !guess.lens.isWide())
            scene.lenses.back().model =
                guess.lens.fx == guess.lens.fy ? LensModel::SimpleRadial : LensModel::OpenCv;
        scene.freedoms.push_back({.focal = !guess.isGiven(),
                                  .principal = guess.isCropped,
                                  .k1 = isFree,
                                  .spin = guess.lens.rolls});
    }
    for (const SfmPhoto& photo : input.photos) scene.photos.push_back({.lens = photo.lens});
    scene.setTracks(std::make_shared<Tracks>(buildTracks(input)));
    return scene;
}

void normalizeFrame(Scene& scene) {
    constexpr std::size_t kEnoughPoints = 4000;
    std::vector<Vec3d> sample;
    for (const int track : thinned(scene.tracksWithPoints(), kEnoughPoints))
        sample.push_back(scene.positions[track]);
    const Vec3d centre = medianPoint(sample);
    const double radius = radiusHolding(sample, centre, 0.5);
    if (!(radius > 0)) return;

    parallelRanges(scene.positions.size(), kTracksInATask, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) scene.positions[i] = (scene.positions[i] - centre) / radius;
    });
    for (PhotoPose& photo : scene.photos)
        if (photo.placed) photo.cameraFromWorld.translation = photo.cameraFromWorld * centre / radius;
    for (Lensd& lens : scene.lenses) lens.travel.velocity *= 1 / radius;
}

Scene withOnlyPoints(const Scene& scene) {
    Scene kept{scene.guesses, scene.lenses, scene.freedoms, scene.photos};
    Tracks tracks;
    for (const int track : scene.tracksWithPoints()) {
        scene.forAgreeing(track, [&](const Sighting& sighting) { tracks.sightings.push_back(sighting); });
        tracks.starts.push_back(int(tracks.sightings.size()));
        kept.positions.push_back(scene.positions[track]);
        kept.supports.push_back(scene.supports[track]);
    }
    tracks.index(int(scene.photos.size()));
    kept.agrees.assign(tracks.sightings.size(), 1);
    kept.tracks = std::make_shared<Tracks>(std::move(tracks));
    kept.noise = scene.noise;
    kept.points = scene.points;
    return kept;
}

Rgba8 colorOf(const Scene& scene, const SfmInput& input, int track) {
    Vec3i sum;
    scene.forAgreeing(track, [&](const Sighting& sighting) {
        const Rgba8 color = sighting.isMarkedByHand()
                                ? Rgba8{128, 128, 128, 255}
                                : input.photos[sighting.photo].colors[sighting.keypoint];
        sum += {color.r, color.g, color.b};
    });
    const Vec3<std::uint8_t> mean = (sum / scene.supports[track]).as<std::uint8_t>();
    return {mean.x, mean.y, mean.z, 255};
}

SparseModel sparseModelOf(const Scene& scene, const SfmInput& input) {
    const std::vector<int> tracks = scene.tracksWithPoints();
    SparseModel model{scene.lenses, scene.photos, std::vector<TiePoint>(tracks.size())};
    parallelRanges(tracks.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) model.points[i] = tiePointOf(scene, input, tracks[i]);
    });
    return model;
}

}  // namespace maquette::sfm
