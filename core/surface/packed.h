#pragma once

#include "core/base/launch.h"
#include "core/surface/packing.h"

// These take settled slots, whose counts were 0 or 1.
namespace maquette::surface {

/// The elements that were counted. An empty array stays so.
template <class T>
[[nodiscard]] Buffer<T> packed(const Buffer<T>& values, const Slots& slots) {
    if (values.empty()) return {slots.backend(), 0};
    Buffer<T> kept(slots.backend(), slots.total());
    forEach(slots.backend(), slots.elements(), Pack<T>{values, slots, kept});
    return kept;
}

[[nodiscard]] inline Buffer<Vec3i> packedFaces(Span<const Vec3i> faces, const Slots& faceSlots,
                                               const Slots& vertexSlots) {
    Buffer<Vec3i> kept(faceSlots.backend(), faceSlots.total());
    forEach(faceSlots.backend(), faces.count(), PackFaces{faces, faceSlots, vertexSlots, kept});
    return kept;
}

}  // namespace maquette::surface
