#pragma once

#include <optional>
#include <vector>

#include "core/base/similarity.h"

namespace maquette::geo {

/// A place in a model, and where it was measured to be, in metres east, north and up.
struct Landmark {
    Vec3d inModel, onMap;
    bool hasHeight = true;
    double weight = 1;  ///< One over its variance, in any unit that all share.
};

struct MapFitOptions {
    Vec3d up{0, 0, 1};           ///< In the model, as judged from the photos to a few degrees.
    Vec3d view{0, 1, 0};         ///< The mean direction in which the cameras look.
    double leastDeviationM = 1;  ///< The measurements are taken to be no better than this.
    double toleratedM = 10;      ///< A landmark that is off by less is never dropped.
};

struct MapFit {
    Similarity mapFromModel;
    std::vector<bool> agrees;  ///< For each landmark.
    double acrossM = 0;        ///< The root mean square error of those that agree, on the level.
    double heightM = 0;
    double spreadM = 0;  ///< The root mean square distance of those from their middle.
};

/// The measured position less the model's; its z is 0 for a landmark without a height.
[[nodiscard]] Vec3d errorOf(const Landmark& landmark, const Similarity& mapFromModel);

/// Places a model on the map, though up to half the landmarks be wrong. What they leave open, as those along
/// a road do the roll about it, `up` decides. Where they contradict it, as after a flight at one heading, the
/// cameras are taken to look down, or else the landmarks alone decide. Nothing for fewer than three.
[[nodiscard]] std::optional<MapFit> fitToMap(const std::vector<Landmark>& landmarks,
                                             const MapFitOptions& options);

}  // namespace maquette::geo
