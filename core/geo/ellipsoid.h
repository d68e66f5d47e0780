#pragma once

#include "core/base/rigid.h"

namespace maquette::geo {

/// The earth's figure, on which a datum counts latitudes. By default it is that of WGS 84.
struct Ellipsoid {
    double radiusM = 6'378'137, flattening = 1 / 298.257223563;

    /// Earth-centred metres, from longitude and latitude in degrees and a height.
    [[nodiscard]] Vec3d pointAt(Vec3d place) const;
    [[nodiscard]] Vec3d placeOf(Vec3d point) const;
    /// As rows, in earth-centred axes.
    [[nodiscard]] static Mat3d eastNorthUp(Vec3d place);
};

}  // namespace maquette::geo
