#include "core/sfm/scene_snapshot.h"

namespace maquette::sfm {
namespace {

struct Observations {
    std::vector<Vec2i> photoAndPoint;
    std::vector<Vec2f> pixels;

    void add(int photo, int point, Vec2f pixel) {
        photoAndPoint.push_back({photo, point});
        pixels.push_back(pixel);
    }
};

std::vector<Rigid3f> posesOf(const Scene& scene) {
    std::vector<Rigid3f> poses;
    for (const PhotoPose& photo : scene.photos) poses.push_back(photo.cameraFromWorld.as<float>());
    return poses;
}

/// The arrays that an adjustment leaves as they are.
std::shared_ptr<Snapshot> framework(Backend& backend, const Scene& scene, const SfmInput& input,
                                    const std::vector<int>& tracks, const Observations& seen,
                                    const std::vector<int>& joined, const std::vector<Lensd>& current) {
    std::vector<Rgba8> colors;
    for (const int track : tracks) colors.push_back(colorOf(scene, input, track));
    std::vector<std::uint8_t> states;
    std::vector<Lensf> lenses;
    for (const PhotoPose& photo : scene.photos) {
        states.push_back(photo.placed ? 1 : 0);
        lenses.push_back(current[photo.lens].as<float>());
    }
    for (const int photo : joined) states[photo] = 2;

    auto snapshot = std::make_shared<Snapshot>();
    snapshot->kind = "cameras";
    snapshot->add(backend, "colors", colors);
    snapshot->add(backend, "observations", seen.photoAndPoint);
    snapshot->add(backend, "pixels", seen.pixels);
    snapshot->add(backend, "states", states);
    snapshot->add(backend, "lenses", lenses);
    return snapshot;
}

}  // namespace

std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const Scene& scene, const SfmInput& input,
                                           const std::vector<int>& joined) {
    const std::vector<int> tracks = scene.tracksWithPoints();
    std::vector<Vec3f> points;
    std::vector<float> errors;
    std::vector<Vec2f> residuals;
    Observations seen;
    for (const int track : tracks) {
        points.push_back(scene.positions[track].as<float>());
        errors.push_back(0);
        scene.forAgreeing(track, [&](const Sighting& sighting) {
            seen.add(sighting.photo, int(points.size()) - 1, sighting.pixel);
            residuals.push_back(scene.residualPx(sighting, scene.positions[track]).as<float>());
            errors.back() += norm(residuals.back()) / float(scene.supports[track]);
        });
    }

    const std::shared_ptr<Snapshot> snapshot =
        framework(backend, scene, input, tracks, seen, joined, scene.lenses);
    snapshot->add(backend, "points", points);
    snapshot->add(backend, "errors", errors);
    snapshot->add(backend, "residuals", residuals);
    snapshot->add(backend, "poses", posesOf(scene));
    return snapshot;
}

std::shared_ptr<const Snapshot> completed(Backend& backend, const Snapshot& ofAdjuster,
                                          const Adjustment& adjustment, const Scene& scene,
                                          const SfmInput& input) {
    Observations seen;
    for (const BundleObservation& observation : adjustment.problem.observations)
        seen.add(adjustment.photos[observation.camera], observation.point, observation.pixel.as<float>());
    std::vector<Lensd> lenses;
    for (const BundleLens& entry : adjustment.problem.lenses) lenses.push_back(entry.lens);
    const std::shared_ptr<Snapshot> snapshot =
        framework(backend, scene, input, adjustment.tracks, seen, {}, lenses);
    for (const auto& [name, array] : ofAdjuster.arrays)
        if (name != "poses")
            snapshot->arrays[name] = {array.elementBytes, array.width, array.height, array.bytes.clone()};
    std::vector<Rigid3f> poses = posesOf(scene);
    const std::vector<Rigid3f> adjusted = ofAdjuster.find("poses")->download<Rigid3f>();
    for (std::size_t camera = 0; camera < adjusted.size(); ++camera)
        poses[adjustment.photos[camera]] = adjusted[camera];
    snapshot->add(backend, "poses", poses);
    return snapshot;
}

}  // namespace maquette::sfm
