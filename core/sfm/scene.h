#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/bundle/problem.h"
#include "core/sfm/tracks.h"

namespace maquette::sfm {

/// How exact a keypoint's position is: larger blobs are found less exactly.
struct KeypointNoise {
    double floorPx = 1;
    double perScale = 0;

    /// The deviation along one axis.
    [[nodiscard]] double sigmaPx(float scale) const {
        return std::sqrt(square(floorPx) + square(perScale * scale));
    }
};

/// A reconstruction while it grows: poses for some photos, and a point for some tracks.
struct Scene {
    std::vector<LensGuess> guesses;
    std::vector<Lensd> lenses;
    std::vector<LensFreedom> freedoms;  ///< What an adjustment may change in each lens.
    std::vector<PhotoPose> photos;
    std::shared_ptr<const Tracks> tracks;
    std::vector<Vec3d> positions;  ///< For each track.
    std::vector<int> supports;     ///< For each track, how many sightings agree with its point; 0 if none.
    std::vector<std::uint8_t> agrees;  ///< For each sighting.
    KeypointNoise noise;
    int points = 0;  ///< How many tracks have one; triangulation keeps it up to date.

    /// Also removes every point.
    void setTracks(std::shared_ptr<const Tracks> newTracks);

    [[nodiscard]] const Lensd& lensOf(int photo) const { return lenses[photos[photo].lens]; }
    [[nodiscard]] int placedCount() const;
    /// How many of its placed photos `other` lacks.
    [[nodiscard]] int placedOutside(const Scene& other) const;
    [[nodiscard]] int pointCount() const { return points; }
    [[nodiscard]] std::vector<int> tracksWithPoints() const;
    /// For each lens, whether a placed photo has it.
    [[nodiscard]] std::vector<bool> lensesInUse() const;
    /// The lenses in groups that take the same steps: a family, or one alone. Those in use come first.
    [[nodiscard]] std::vector<std::vector<int>> families() const;

    /// Where `position` appears less where it was seen; huge if it lies behind the camera.
    [[nodiscard]] Vec2d residualPx(const Sighting& sighting, Vec3d position) const {
        const Vec3d inCamera = photos[sighting.photo].cameraFromWorld * position;
        const Lensd& lens = lensOf(sighting.photo);
        return lens.faces(inCamera) ? lens.residual(inCamera, sighting.pixel.as<double>()) : Vec2d{1e9, 1e9};
    }

    template <class Visit>
    void forAgreeing(int track, const Visit& visit) const {
        for (int i = tracks->starts[track]; i < tracks->starts[track + 1]; ++i)
            if (agrees[i] != 0) visit(tracks->sightings[i]);
    }
};

/// The input's tracks and first lenses, with no photo placed.
[[nodiscard]] Scene emptyScene(const SfmInput& input);

/// Tolerances are given for photos up to 2000 pixels wide; this is their factor for a larger one.
[[nodiscard]] inline double pixelScale(const Lensd& lens) {
    return maxOf(1.0, maxOf(lens.width, lens.height) / 2000.0);
}

/// The cell of a grid over the photo, with `side` cells each way, in which that pixel lies.
[[nodiscard]] inline int gridCellOf(Vec2f pixel, const Lensd& lens, int side) {
    const auto step = [side](float at, int length) {
        return clampTo(int(at * float(side) / float(length)), 0, side - 1);
    };
    return step(pixel.y, lens.height) * side + step(pixel.x, lens.width);
}

/// Moves and scales the scene so that its points are centred on the origin, half of them within 1 of it.
void normalizeFrame(Scene& scene);

/// A copy without the tracks that have no point, which is all that is kept of a small part of a large
/// capture.
[[nodiscard]] Scene withOnlyPoints(const Scene& scene);

/// The mean over the sightings that agree with the track's point.
[[nodiscard]] Rgba8 colorOf(const Scene& scene, const SfmInput& input, int track);

[[nodiscard]] SparseModel sparseModelOf(const Scene& scene, const SfmInput& input);

}  // namespace maquette::sfm
