#pragma once

#include <array>

#include "core/object/gaze.h"
#include "core/object/object.h"

namespace maquette::object {

/// Indices of a sketch's points.
using Members = std::vector<int>;

/// The part of a scene that may hold the object, as one point for each cell of a grid.
struct Sketch {
    std::vector<Vec3f> positions, normals;
    std::vector<Gaze::Regard> regards;
    float cell = 0;

    [[nodiscard]] std::vector<Vec3f> positionsOf(const Members& members) const;
    [[nodiscard]] double attentionOn(const Members& members) const;
};

/// Flags the points, each good to `slack`, that most of the depth maps see through: pieces of a backdrop that
/// did not turn with the object, or the object where it once was. Null maps are passed over.
[[nodiscard]] std::vector<std::uint8_t> seenThrough(const std::vector<Vec3f>& points, float slack,
                                                    const DepthMaps& maps);

/// Groups of points that are linked by steps of under two cells, in the order of their first points.
[[nodiscard]] std::vector<Members> piecesOf(const std::vector<Vec3f>& positions, const Members& members,
                                            float cell);

/// The convex outline of some points, as seen along a direction.
class Footprint {
public:
    static constexpr int kSides = 16;

    Footprint(const std::vector<Vec3f>& points, Vec3f up);

    /// The side that the point lies farthest beyond, and by how much; negative inside.
    [[nodiscard]] std::pair<int, float> beyond(Vec3f point) const;
    [[nodiscard]] float area() const;

private:
    std::array<Vec3f, kSides> outwards_;
    std::array<float, kSides> reaches_{};
};

}  // namespace maquette::object
