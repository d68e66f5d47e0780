#include "core/sfm/upright.h"

#include "core/base/transform.h"

namespace maquette {
namespace {

/// The direction, in the camera's frame, that is up once the photo is shown as its EXIF code asks.
Vec3d upInCamera(int orientation) {
    switch (orientation) {
    case 3:
    case 4: return {0, 1, 0};
    case 5:
    case 6: return {-1, 0, 0};
    case 7:
    case 8: return {1, 0, 0};
    default: return {0, -1, 0};
    }
}

/// People keep the horizon level but tilt freely, so up is the direction square to every photo's horizontal.
/// Where that leaves it open, as on a walk along a wall, the photos' own up decides, and where those cancel,
/// as in a survey from the air, the cameras look down.
Vec3d estimateUp(const SparseModel& model, const std::vector<int>& orientations) {
    Mat3d horizontals;
    Vec3d ups, forwards;
    const double share = 1.0 / model.placedCount();
    for (std::size_t photo = 0; photo < model.photos.size(); ++photo) {
        if (!model.photos[photo].placed) continue;
        const Mat3d& rotation = model.photos[photo].cameraFromWorld.rotation;
        const Vec3d up = transposedTimes(rotation, upInCamera(orientations[photo])),
                    across = cross(up, rotation.rows[2]);
        horizontals = horizontals + outer(across, across) * share;
        ups += up * share;
        forwards += rotation.rows[2] * share;
    }
    const Vec3d hint = norm(ups) > 0.75 ? ups : ups - forwards;
    constexpr double kRollVariance = 0.003;  // About 3°.
    const Vec3d up = normalized(inverse(horizontals + Mat3d::identity() * kRollVariance) * hint);
    return norm(up) > 0 ? up : Vec3d{0, 0, 1};
}

/// The rotation that takes `up` to z, and `across` as near to x as that allows.
Mat3d levelled(Vec3d up, Vec3d across) {
    Vec3d y = cross(up, across);
    if (norm(y) < 1e-6) y = cross(up, std::abs(up.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
    y = normalized(y);
    return {{cross(y, up), y, up}};
}

}  // namespace

void standUpright(SparseModel& model, const std::vector<int>& orientations) {
    for (std::size_t photo = 0; photo < model.photos.size(); ++photo) {
        if (!model.photos[photo].placed) continue;
        const Vec3d right = cross(Vec3d{0, 0, 1}, upInCamera(orientations[photo]));
        const Vec3d across = transposedTimes(model.photos[photo].cameraFromWorld.rotation, right);
        return transform(model, {.rotation = levelled(estimateUp(model, orientations), across)});
    }
}

Similarity grounding(Vec3d a, Vec3d b, Vec3d c, Vec3d viewpoint) {
    Vec3d up = normalized(cross(b - a, c - a));
    if (dot(up, viewpoint - a) < 0) up = -up;
    const Mat3d rotation = levelled(up, {1, 0, 0});
    return {1, rotation, {0, 0, -dot(up, a)}};
}

}  // namespace maquette
