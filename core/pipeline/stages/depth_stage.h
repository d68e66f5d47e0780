#pragma once

#include "core/pipeline/graph/ports.h"
#include "core/stereo/stereo_map.h"

namespace maquette {

class Reader;
class StageContext;
struct Photo;
struct PosedPhotos;

/// Filtered, for each photo that is placed and has neighbours. A photo that is cut has one for each view,
/// which is empty if that view has no neighbours.
inline constexpr PhotoPort<StereoMap> kDepthMaps{{"depth_maps"}};

/// Null if that view of the capture has none.
[[nodiscard]] std::shared_ptr<const StereoMap> depthMapOf(const Reader& capture, const Photo& view);
/// Those of all the photo's views. `photo` is an element of a roster.
[[nodiscard]] std::vector<std::shared_ptr<const StereoMap>> depthMapsOf(const Reader& capture, int photo);

/// Depth maps for another stage's own use, at draft quality and with the default settings.
struct RoughDepths {
    int longestSide = 0;
    float progressFrom = 0, progressTo = 1;
};
/// Null for a view without neighbours.
[[nodiscard]] std::vector<std::shared_ptr<const StereoMap>> roughDepthMaps(StageContext& context,
                                                                           const PosedPhotos& posed,
                                                                           const RoughDepths& rough);

inline void transfer(Archive& archive, StereoMap& map) {
    archive(static_cast<DepthMap&>(map), map.details);
}

}  // namespace maquette
