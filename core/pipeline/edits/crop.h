#pragma once

#include "core/pipeline/edits/action.h"
#include "core/surface/cut.h"

namespace maquette {

struct Crop {
    static constexpr const char* kKind = "crop";
    static constexpr bool kReplacesEarlier = true;

    struct Corners : Box {
        void fields(EditFields& field) { field(low, high); }
    };
    std::optional<Corners> box;  ///< Nothing takes the crop away.
    /// Without a solve if it was made before the first; it is then in the exports' frame.
    Anchoring anchoring;

    void fields(EditFields& field) { field(anchoring, box); }
};

/// The corners may be given in a frame that is turned about z, anticlockwise seen from above.
[[nodiscard]] Edit cropEdit(const SeenFrame& frame, Vec3d corner, Vec3d oppositeCorner,
                            double turnDegrees = 0);
[[nodiscard]] inline Edit uncropEdit() {
    return savedForm(Crop{});
}

}  // namespace maquette
