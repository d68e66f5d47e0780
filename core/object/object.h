#pragma once

#include <memory>
#include <vector>

#include "core/base/depth_map.h"
#include "core/base/setting.h"
#include "core/base/similarity.h"

// What isolating an object takes and gives; `ObjectFinder` does the work.
namespace maquette {

namespace object {
using DepthMaps = std::vector<std::shared_ptr<const DepthMap>>;
}  // namespace object

enum class SupportChoice { Auto, Keep };

struct ObjectOptions {
    bool isolate = false;
    SupportChoice support = SupportChoice::Auto;

    [[nodiscard]] std::vector<Setting> settings() {
        return {flagSetting("object.isolate", isolate,
                            "Keeps only the thing that the capture goes round, and stands it upright at the "
                            "origin."),
                choiceSetting("object.support", support, {"auto", "keep"},
                              "Whether the flat thing that the object stands on is taken off; keep it if it "
                              "is a part, such as a plinth.")};
    }
};

/// A table, a floor or a turntable.
struct SupportPlane {
    Vec3f normal{0, 0, 1};  ///< Towards the object.
    float offset = 0;
    float tolerance = 0;  ///< How far its own points lie from it.
    /// A cushion falls away from the plane, by `sag` times the squared distance from the line through
    /// `crown`, up to `reach`. 0 for all that is flat.
    float sag = 0, reach = 0;
    Vec3f crown;

    [[nodiscard]] float heightOf(Vec3f point) const {
        const Vec3f aside = point - crown;
        return dot(normal, point) - offset +
               sag * minOf(squaredNorm(aside) - square(dot(normal, aside)), square(reach));
    }
};

/// An object as a rough model shows it.
struct FoundObject {
    std::vector<Vec3f> points;  ///< An even sample of its surface.
    float cell = 0;             ///< Their spacing.
    /// What it stood on, once for each way up. It stands upright on the first.
    std::vector<SupportPlane> supports;
    std::vector<Vec3f> neighbours;  ///< Of other things on the support, which may hide it.
    Vec3d up{0, 0, 1};
};

void transform(FoundObject& object, const Similarity& newFromOld);

/// Adds what another model of it shows, which must be in the same frame.
void addSitting(FoundObject& object, const FoundObject& other);

/// Puts its support, or without a flat one its lowest point, at z = 0, and its middle over the origin.
[[nodiscard]] Similarity uprightFrameOf(const FoundObject& object);

}  // namespace maquette
