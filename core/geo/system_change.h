#pragma once

#include <optional>

#include "core/geo/reference_system.h"

namespace maquette::geo {

/// One way from a system to another: the most accurate that PROJ has the grids for at a site. It is chosen
/// once, so that no border between two ways can run through the site.
class SystemChange {
public:
    /// With `ofHeights` both must name their heights. Nothing if there is no way.
    [[nodiscard]] static std::optional<SystemChange> between(const ReferenceSystem& from,
                                                             const ReferenceSystem& to, Vec3d site,
                                                             bool ofHeights = false);

    /// Not finite beyond its reach.
    [[nodiscard]] Vec3d forward(Vec3d position) const;
    [[nodiscard]] Vec3d backward(Vec3d position) const;

    /// As its authors state it. Nothing if they do not, or if the datums are simply taken for one.
    std::optional<double> accuracyM;
    bool isGuess = false;  ///< Nothing ties the two datums together.
    std::string name;      ///< Of the steps that change the datum; empty if there are none.

private:
    ProjContext context_;
    std::shared_ptr<PJ> operation_;
    explicit SystemChange(ProjContext context) : context_(std::move(context)) {}
};

/// How far sea level lies above the ellipsoid of WGS 84, by EGM96. Nothing if PROJ lacks that grid.
[[nodiscard]] std::optional<double> geoidHeightM(Vec2d degrees);

}  // namespace maquette::geo
