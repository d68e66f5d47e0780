#pragma once

#include "core/base/geometry.h"
#include "core/object/object.h"

namespace maquette {

/// The points of a cloud that hang together with the object, down to where it meets its supports. What the
/// maps see through is left out. Throws the Error `no_object` if there are none.
[[nodiscard]] DeviceCloud objectPartOf(const DeviceCloud& cloud, const FoundObject& object,
                                       const object::DepthMaps& maps = {});

/// Ends a mesh at z = 0. With `keepsMeasured`, only surface that was filled in is cut off.
[[nodiscard]] DeviceMesh cutAtGround(DeviceMesh mesh, bool keepsMeasured);

/// Without what lies flat within the support's `roughness` of z = 0, such as the seam around a cushion.
[[nodiscard]] DeviceMesh withoutApron(const DeviceMesh& mesh, float roughness);

/// Without the small pieces that lie further from the object than their own radius. A nearer one is a limb or
/// a crown whose joint was hidden.
[[nodiscard]] DeviceMesh withoutScraps(DeviceMesh mesh);

}  // namespace maquette
