#pragma once

#include "core/base/rigid.h"

namespace maquette {

/// A scaling and a rotation, then a translation; the identity by default. Name one `aFromB`.
struct Similarity {
    double scale = 1;
    Mat3d rotation = Mat3d::identity();
    Vec3d translation;

    friend MAQUETTE_HD Vec3d operator*(const Similarity& aFromB, Vec3d point) {
        return aFromB.rotation * point * aFromB.scale + aFromB.translation;
    }
    friend MAQUETTE_HD Similarity operator*(const Similarity& aFromB, const Similarity& bFromC) {
        return {aFromB.scale * bFromC.scale, aFromB.rotation * bFromC.rotation, aFromB * bFromC.translation};
    }
    friend MAQUETTE_HD Similarity inverse(const Similarity& aFromB) {
        return {1 / aFromB.scale, transposed(aFromB.rotation),
                -transposedTimes(aFromB.rotation, aFromB.translation) / aFromB.scale};
    }
};

/// The same camera after its world has moved; its own frame scales with the world.
MAQUETTE_HD Rigid3d movedCamera(const Rigid3d& cameraFromB, const Similarity& aFromB) {
    const Mat3d rotation = cameraFromB.rotation * transposed(aFromB.rotation);
    return {rotation, -(rotation * (aFromB * cameraFromB.centre()))};
}

}  // namespace maquette
