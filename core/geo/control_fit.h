#pragma once

#include <vector>

#include "core/geo/map_fit.h"

namespace maquette::geo {

/// How landmarks lie on the map, about the straight line that is nearest to them.
struct Layout {
    Vec3d middle, direction;
    double alongM = 0, besideM = 0;  ///< Root mean square distances from the middle, and from the line.
    std::size_t count = 0;

    /// Whether measurements that err by this much along each axis fix the roll about the line.
    [[nodiscard]] bool fixesRoll(double deviationM) const;
};

[[nodiscard]] Layout layoutOf(const std::vector<Landmark>& landmarks);

/// The root mean square distance of the landmarks from where they were measured.
[[nodiscard]] double rmsErrorM(const std::vector<Landmark>& landmarks, const Similarity& mapFromModel = {});

/// A fit that tells the wrong ones among three control points or more. Nothing if the rest do not have the
/// model's shape either.
[[nodiscard]] std::optional<MapFit> findAgreeingControl(const std::vector<Landmark>& landmarks,
                                                        MapFitOptions options);

/// Least squares over three landmarks or more, which are all taken to be right. `options.up` decides only
/// what missing heights leave open and, with `holdRoll`, the roll about the landmarks' line. If none has a
/// height, they stay as high as they are in the model.
[[nodiscard]] Similarity fitControl(const std::vector<Landmark>& landmarks, MapFitOptions options,
                                    bool holdRoll);

}  // namespace maquette::geo
