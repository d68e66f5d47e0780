#pragma once

#include <array>

#include "core/base/image.h"
#include "core/base/lens.h"

namespace maquette::icp {

inline constexpr int kPyramidLevels = 3;

/// The usual deviation of a consumer depth camera's measurement, in metres.
template <class T>
MAQUETTE_HD T depthNoise(T depthM) {
    return 0.002f + 0.0015f * depthM * depthM;
}

/// One pixel of the vertex, normal and grey maps; its vertex is its ray times `depth`. `T` is float, or a
/// vector of floats with one pixel in each lane.
template <class T>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) Texel {
    Vec3<T> normal;  ///< Faces the camera; zero beside an edge.
    T depth = 0;     ///< 0 where nothing was measured, and all along the image's border.
    T grey = 0;
    Vec2<T> slope;   ///< Of the grey, per pixel.
    T hasColor = 0;  ///< 1 or 0.
};

struct LevelView {
    Pinhole camera;
    const Texel<float>* texels = nullptr;

    MAQUETTE_HD const Texel<float>& operator()(int x, int y) const { return texels[y * camera.width + x]; }
};

/// What a depth camera saw, filtered, at full, half and quarter size.
class DepthPyramid {
public:
    DepthPyramid(Backend& backend, const Pinhole& camera);

    /// Packed images of the camera's size. `depth` is in metres, and 0 where unknown. `color` may be empty,
    /// and has an alpha of 0 where unknown.
    void build(Span<const float> depth, Span<const Rgba8> color);

    [[nodiscard]] LevelView level(int index) const {
        return {levels_[index].camera, levels_[index].texels.span().data};
    }
    [[nodiscard]] Image<Texel<float>> download(int index) const;
    /// At full size.
    [[nodiscard]] Span<const float> filteredDepth() const { return levels_[0].depth; }

private:
    struct Level {
        Pinhole camera;
        Buffer<float> depth, grey;
        Buffer<Texel<float>> texels;
    };

    Backend* backend_;
    Buffer<float> scratch_;
    std::array<Level, kPyramidLevels> levels_;
};

}  // namespace maquette::icp
