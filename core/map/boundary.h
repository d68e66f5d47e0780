#pragma once

#include "core/base/textured_mesh.h"
#include "core/geo/map_warp.h"

namespace maquette {

/// Where the polygon's edges cross the line through `from` and `to`, from 0 at one to 1 at the other; sorted.
[[nodiscard]] std::vector<double> crossingsOf(const std::vector<Vec2d>& polygon, Vec2d from, Vec2d to);

/// The part of the world that lies over a polygon on a sheet, or under it, by the even-odd rule.
class BoundaryPrism {
public:
    /// The polygon must enclose something.
    BoundaryPrism(const MapWarp& sheetFromWorld, std::vector<Vec2d> polygon);

    /// For each position, 1 if it lies within.
    [[nodiscard]] std::vector<std::uint8_t> flagsOf(const std::vector<Vec3f>& positions) const;
    /// The part within, with the faces that reach beyond cut along the polygon. It may have no faces.
    [[nodiscard]] TexturedMesh cut(TexturedMesh mesh) const;

private:
    class Cutter;

    [[nodiscard]] Vec2d placeOf(Vec3f position) const;
    [[nodiscard]] int bandOf(double y) const;
    [[nodiscard]] bool contains(Vec2d place) const;
    /// Those of the polygon's edges that may pass through a box, in order.
    [[nodiscard]] std::vector<int> edgesNear(Vec2d low, Vec2d high) const;

    MapWarp sheetFromWorld_;
    std::vector<Vec2d> corners_;  ///< With the first again at the end.
    double bottom_ = 0, bandHeight_ = 1;
    std::vector<std::vector<int>> edgesOfBands_;
};

/// Keeps the values whose flag is set. Empty values stay so.
template <class T>
void keepFlagged(std::vector<T>& values, const std::vector<std::uint8_t>& flags) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
        if (flags[i] != 0) values[kept++] = values[i];
    values.resize(kept);
}
/// The same for all that a vertex has. Faces are not renumbered.
void keepFlagged(Geometry& geometry, const std::vector<std::uint8_t>& flags);

}  // namespace maquette
