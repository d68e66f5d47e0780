#pragma once

#include <vector>

#include "core/base/image_view.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette {

/// Where one photo was taken.
struct PhotoPose {
    bool placed = false;
    int lens = 0;  ///< Index into `SparseModel::lenses`.
    Rigid3d cameraFromWorld;
};

struct Observation {
    int photo = 0;
    int keypoint = 0;
    Vec2f pixel;  ///< In the original photo, with its distortion.
};

struct TiePoint {
    Vec3d position;
    Rgba8 color;
    float errorPx = 0;  ///< Mean reprojection error.
    std::vector<Observation> track;
};

/// Cameras and the points that tie them. The origin lies within the scene, so floats hold it well.
struct SparseModel {
    std::vector<Lensd> lenses;
    std::vector<PhotoPose> photos;  ///< One for every photo given, placed or not.
    std::vector<TiePoint> points;

    [[nodiscard]] const Lensd& lensOf(int photo) const { return lenses[photos[photo].lens]; }
    [[nodiscard]] int placedCount() const {
        int count = 0;
        for (const PhotoPose& photo : photos) count += photo.placed ? 1 : 0;
        return count;
    }
};

}  // namespace maquette
