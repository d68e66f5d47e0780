#pragma once

#include "core/base/similarity.h"
#include "ui/render/layer.h"

namespace maquette {

/// How the model is shown: upright, with z up, and at its true scale if that is known.
struct DisplayFrame {
    QMatrix4x4 displayFromWorld;  ///< A rotation, a uniform scale and a shift.
    bool isInMetres = false;
    bool hasGround = false;  ///< The ground is at z = 0; otherwise the grid goes under the model.

    [[nodiscard]] Vec3f toDisplay(Vec3f point) const { return fromQt(displayFromWorld.map(toQt(point))); }
    [[nodiscard]] Vec3f toWorld(Vec3f point) const {
        return fromQt(displayFromWorld.inverted().map(toQt(point)));
    }
    /// The lowest and the highest corner of the world's points, as they are shown. Requires a point.
    [[nodiscard]] std::array<Vec3f, 2> boxOf(const std::vector<Vec3f>& points) const {
        std::array box{toDisplay(points[0]), toDisplay(points[0])};
        for (const Vec3f point : points) {
            const Vec3f shown = toDisplay(point);
            box = {lowest(box[0], shown), highest(box[1], shown)};
        }
        return box;
    }
    /// The direction of one of its axes, in the world.
    [[nodiscard]] Vec3f axis(int index) const {
        return normalized(fromQt(displayFromWorld.row(index).toVector3D()));
    }
    [[nodiscard]] float scale() const { return displayFromWorld.row(0).toVector3D().length(); }
    /// A distance in the world as the user reads it, such as "25 cm" or "0.5 units".
    [[nodiscard]] QString lengthText(float worldLength) const {
        const float length = worldLength * scale();
        const auto text = [](float value, const char* unit) { return QString::number(value, 'g', 4) + unit; };
        if (!isInMetres) return text(length, " units");
        if (length < 0.0099f) return text(length * 1000, " mm");
        return length < 0.999f ? text(length * 100, " cm") : text(length, " m");
    }
    bool operator==(const DisplayFrame&) const = default;
};

[[nodiscard]] inline QMatrix4x4 toQt(const Similarity& aFromB) {
    return toQt(Rigid3d{aFromB.rotation * aFromB.scale, aFromB.translation}.as<float>());
}

}  // namespace maquette
