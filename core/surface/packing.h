#pragma once

#include "core/base/buffer.h"
#include "core/surface/grid.h"

// Kernels whose elements give varying numbers of results write them in a fixed order: they count first.
namespace maquette::surface {

/// A count for each element, which `settle` turns into the place of its first result.
class Slots {
public:
    /// The counts start at zero.
    Slots(Backend& backend, int elements) : values_(backend, elements + 1) { values_.fillBytes(0); }

    /// Returns the total, which is also left after the last element. Waits for the device.
    int settle() {
        values_.backend()->exclusiveScan(values_);
        return total_ = int(values_.downloadOne(values_.size() - 1));
    }
    [[nodiscard]] Backend& backend() const { return *values_.backend(); }
    [[nodiscard]] int elements() const { return values_.count() - 1; }
    /// What `settle` returned.
    [[nodiscard]] int total() const { return total_; }
    operator Span<std::uint32_t>() { return values_; }
    operator Span<const std::uint32_t>() const { return values_; }

private:
    Buffer<std::uint32_t> values_;
    int total_ = 0;
};

/// The stretches of equal keys in a sorted array.
struct Runs {
    Buffer<Key> keys;
    Buffer<int> starts;  ///< One more than `keys`.
};

[[nodiscard]] Runs findRuns(Backend& backend, Span<const Key> sortedKeys);

struct MarkRuns {
    Span<const Key> keys;
    Span<std::uint32_t> counts;

    MAQUETTE_HD void operator()(int i) const { counts[i] = i == 0 || keys[i] != keys[i - 1] ? 1 : 0; }
};

/// Runs over one more element than there are keys.
struct ListRuns {
    Span<const Key> keys;
    Span<const std::uint32_t> slots;
    Span<Key> runKeys;
    Span<int> starts;

    MAQUETTE_HD void operator()(int i) const {
        if (i < keys.count() && slots[i] == slots[i + 1]) return;
        starts[slots[i]] = i;
        if (i < keys.count()) runKeys[slots[i]] = keys[i];
    }
};

/// Copies the elements whose count was 1 to their slots.
template <class T>
struct Pack {
    Span<const T> source;
    Span<const std::uint32_t> slots;
    Span<T> target;

    MAQUETTE_HD void operator()(int i) const {
        if (slots[i] != slots[i + 1]) target[slots[i]] = source[i];
    }
};

/// The same for faces, whose corners move to their own slots.
struct PackFaces {
    Span<const Vec3i> faces;
    Span<const std::uint32_t> faceSlots, vertexSlots;
    Span<Vec3i> packed;

    MAQUETTE_HD void operator()(int i) const {
        if (faceSlots[i] == faceSlots[i + 1]) return;
        const Vec3i face = faces[i];
        packed[faceSlots[i]] = {int(vertexSlots[face.x]), int(vertexSlots[face.y]), int(vertexSlots[face.z])};
    }
};

}  // namespace maquette::surface
