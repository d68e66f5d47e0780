#pragma once

#include "core/texture/levelling_kernels.h"

namespace maquette::texture {

/// Finds the offsets that hide the seams, and the colours of the faces that no view shows.
class Levelling {
public:
    static constexpr int kIterations = 128;

    /// The labels must outlive it, and stay as they are from the first `relax` on. The offsets start at zero.
    Levelling(Backend& backend, const Scene& scene, Span<const int> labels);

    void relax(int iterations);
    /// Comes after the last `relax`.
    void fillUnseen();

    /// The mean step in colour across the seams, in levels of 255. Waits for the device.
    [[nodiscard]] double seamStep() const;
    [[nodiscard]] Coloring coloring() const { return {scene_, labels_, offsets_}; }

private:
    Backend& backend_;
    Scene scene_;
    Span<const int> labels_;
    Buffer<Links> links_;
    Buffer<Vec3f> offsets_, older_;
    int iteration_ = 0;
    double momentum_ = 1;
};

}  // namespace maquette::texture
