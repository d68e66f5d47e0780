#pragma once

#include <functional>
#include <optional>

#include "core/base/error.h"
#include "core/base/setting.h"
#include "core/base/similarity.h"
#include "core/geo/crs.h"
#include "core/geo/map_system.h"

// The way from a model to the coordinates in which its maps are handed over.
namespace maquette {

struct DeliveryOptions {
    enum class Heights { Unknown, SeaLevel, Ellipsoid };
    std::string system;  ///< Empty for the survey's own.
    Heights heights = Heights::Unknown;

    [[nodiscard]] std::vector<Setting> settings();
};

/// What it cost to leave the survey's own system.
struct MapChange {
    std::string from;                 ///< That system's name.
    std::string method;               ///< Empty if the datum stays.
    std::optional<double> accuracyM;  ///< Nothing if it is unknown.
};

/// Its functions are for one thread at a time.
struct Delivery {
    using Mapping = std::function<Vec3d(Vec3d)>;
    MapSystem system;
    Mapping mapFromModel, modelFromMap;
    /// To longitude, latitude and ellipsoidal height in WGS 84. Empty if the model has no place on the earth.
    Mapping placeFromModel;
    double modelUnitM = 1;  ///< On the ground, at the model's origin.
    bool isLinear = false;
    std::optional<MapChange> change;
    std::vector<Warning> warnings;
};

namespace geo {

/// Of a model in the `TangentFrame` of these arguments. Both throw `bad_setting` or `missing_library`.
[[nodiscard]] Delivery deliveryOfSurvey(const Crs& crs, Vec3d origin, bool isCurved,
                                        const DeliveryOptions& options);
/// Of one that a similarity brings into a system, which is empty if there is none.
[[nodiscard]] Delivery deliveryOfScans(const std::string& wkt, const Similarity& ownFromModel,
                                       const DeliveryOptions& options);

}  // namespace geo
}  // namespace maquette
