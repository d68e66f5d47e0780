#pragma once

#include <optional>

#include "core/base/geometry.h"
#include "core/mend/links.h"
#include "core/mend/patch.h"

namespace maquette::mend {

/// The part of a mesh beside a hole that lends its texture to the hole's patch.
class Graft {
public:
    struct Spot {
        int face = 0;
        Vec3f weights;  ///< Of its corners.
    };

    /// The part that is as flat as the patch, and whose colours suit the rim best. Nothing if there is none
    /// as large as the hole, or if the mesh has no colours. `rim` holds the patch's first vertices in the
    /// mesh.
    [[nodiscard]] static std::optional<Graft> find(const Geometry& mesh, const Links& links,
                                                   const std::vector<int>& rim, const Patch& patch);

    /// Where a position on the patch takes its texture from.
    [[nodiscard]] std::optional<Spot> sourceOf(Vec3f position) const;
    /// For each vertex of the patch: what to add to the colours of its source, so that no seam shows.
    [[nodiscard]] const std::vector<Vec3f>& tints() const { return tints_; }

private:
    struct FlatFace {
        int face = 0;
        Vec2f corners[3];
    };

    void gather(const Geometry& mesh, const Links& links, const std::vector<int>& rim, Vec3f normal);
    [[nodiscard]] Vec2f onPlane(Vec3f position) const;
    [[nodiscard]] Vec2i cellOf(Vec2f place) const;
    [[nodiscard]] std::optional<Vec3f> colorFor(const Geometry& mesh, Vec3f position) const;
    /// With the shift as it is; infinite where the source has gaps.
    [[nodiscard]] float misfit(const Geometry& mesh, const Patch& patch) const;

    Vec3f centre_, across_, down_;
    float reach_ = 0;
    Vec2f shift_;
    int cellsAcross_ = 1;
    std::vector<std::vector<FlatFace>> cells_;
    std::vector<Vec3f> tints_;
};

}  // namespace maquette::mend
