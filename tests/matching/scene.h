#pragma once

#include <vector>

#include "core/base/photo_pair.h"
#include "core/base/random.h"
#include "core/matching/match_options.h"

namespace maquette::test {

inline constexpr int kSceneWords = 8;

/// A point of a scene and the descriptor that every photo sees it with, but for a few flipped bits.
struct Landmark {
    Vec3d position;
    std::uint32_t look = 0;  ///< The seed of its descriptor.
};

/// Landmarks spread evenly through a box, each with a look of its own.
inline std::vector<Landmark> landmarksIn(Vec3f low, Vec3f high, int count, std::uint32_t seed = 1) {
    Random random(seed);
    std::vector<Landmark> landmarks(count);
    for (Landmark& landmark : landmarks)
        landmark = {
            {random.uniform(low.x, high.x), random.uniform(low.y, high.y), random.uniform(low.z, high.z)},
            random.bits()};
    return landmarks;
}

inline Lensd sceneLens(double focal = 1400, double k1 = 0) {
    return {.fx = focal,
            .fy = focal,
            .cx = 800,
            .cy = 600,
            .k1 = k1,
            .width = 1600,
            .height = 1200,
            .model = LensModel::SimpleRadial};
}

inline Rigid3d cameraAt(Vec3d centre, Vec3d axisAngle = {}) {
    const Mat3d rotation = rotationFromAxisAngle(axisAngle);
    return {rotation, -(rotation * centre)};
}

/// The features of a photo of landmarks, and which landmark each one is.
class ScenePhoto {
public:
    explicit ScenePhoto(std::uint32_t seed) : random_(seed, 77) {
        features.width = sceneLens().width;
        features.height = sceneLens().height;
        features.descriptorBits = 32 * kSceneWords;
    }

    /// `landmark` is -1 for a feature that is not where its look belongs.
    void add(Vec2f pixel, std::uint32_t look, int landmark) {
        features.keypoints.push_back({pixel + Vec2f{random_.normal(), random_.normal()} * 0.25f});
        landmarks.push_back(landmark);
        Random pattern(look);
        for (int word = 0; word < kSceneWords; ++word)
            words_.push_back(pattern.bits() ^ (1U << random_.below(32)));
    }

    /// Adds the landmarks in view. The share `misplaced` of them lands anywhere.
    void see(const std::vector<Landmark>& scene, const Rigid3d& cameraFromWorld, const Lensd& lens,
             float misplaced = 0) {
        for (int i = 0; i < int(scene.size()); ++i) {
            const Vec3d point = cameraFromWorld * scene[i].position;
            if (point.z < norm(Vec2d{point.x, point.y})) continue;
            const Vec2f pixel = lens.project(point).as<float>();
            if (pixel.x < 0 || pixel.y < 0 || pixel.x > float(lens.width) || pixel.y > float(lens.height))
                continue;
            if (random_.uniform() < misplaced)
                add({random_.uniform(0, float(lens.width)), random_.uniform(0, float(lens.height))},
                    scene[i].look, -1);
            else
                add(pixel, scene[i].look, i);
        }
    }

    /// Valid while this photo stays where it is.
    MatchPhoto upload(Backend& backend, const Lensd& guess = sceneLens()) {
        features.descriptors = {backend, words_};
        return {&features, guess, {}};
    }

    Features features;
    std::vector<int> landmarks;

private:
    Random random_;
    std::vector<std::uint32_t> words_;
};

inline int sharedLandmarks(const ScenePhoto& first, const ScenePhoto& second) {
    int count = 0;
    for (const int a : first.landmarks)
        for (const int b : second.landmarks) count += int(a >= 0 && a == b);
    return count;
}

inline int correctMatches(const PhotoPair& pair, const ScenePhoto& first, const ScenePhoto& second) {
    int count = 0;
    for (const Match& match : pair.inliers)
        count += int(first.landmarks[match.first] >= 0 &&
                     first.landmarks[match.first] == second.landmarks[match.second]);
    return count;
}

/// The larger of the angles between the rotations and between the baselines.
inline double poseErrorDegrees(const Rigid3d& a, const Rigid3d& b) {
    const double between =
        std::atan2(norm(cross(a.translation, b.translation)), dot(a.translation, b.translation));
    return degrees(maxOf(norm(axisAngleOf(a.rotation * transposed(b.rotation))), between));
}

}  // namespace maquette::test
