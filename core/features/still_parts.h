#pragma once

#include "core/base/sparse_model.h"
#include "core/features/glance.h"

// Lettering, borders, a fisheye's black corners and a rig's own body stay put in the frame while the scene
// moves.
namespace maquette {

/// Small images that each cover the frame of some photos.
struct FrameMaps {
    std::vector<int> ofPhoto;  ///< Indices into `maps`; -1 for a photo that has none.
    std::vector<Image<std::uint8_t>> maps;

    /// Null if it has none.
    [[nodiscard]] const Image<std::uint8_t>* of(int photo) const {
        return photo >= 0 && photo < int(ofPhoto.size()) && ofPhoto[photo] >= 0 ? &maps[ofPhoto[photo]]
                                                                                : nullptr;
    }
};

/// Which edges and shades are the same in nearly all photos of one camera. `cameras` numbers the camera of
/// each glance; one with under six photos gets no map.
[[nodiscard]] FrameMaps steadinessOf(const std::vector<const Glance*>& glances,
                                     const std::vector<int>& cameras);

/// Masks, 0 over what is steady and is not part of the scene, since the model has no tie points there. Photos
/// with nothing to hide get none.
[[nodiscard]] FrameMaps stillMasksOf(const FrameMaps& steadiness, const SparseModel& model);

}  // namespace maquette
