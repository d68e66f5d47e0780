#pragma once

#include "core/base/buffer.h"
#include "core/base/image_view.h"
#include "core/base/vec.h"

namespace maquette {

/// Ever more blurred copies of a grey image. An octave has `kLevels` of them, and the blur doubles every
/// `kLevelsPerDoubling`. The next octave starts from every second pixel of that level, so its pixel i lies on
/// pixel 2i of the one before.
struct ScaleSpaceView {
    static constexpr int kLevels = 6, kLevelsPerDoubling = 3, kMaxOctaves = 10;
    static constexpr float kFirstBlur = 1.6f;  ///< Of level 0, in pixels of its octave.

    struct Octave {
        int width = 0, height = 0;
        std::size_t offset = 0;
    };
    float* pixels = nullptr;
    Octave octaves[kMaxOctaves];
    int octaveCount = 0;
    Vec2f firstSpacing;  ///< The size of a pixel of octave 0, in pixels of the image.

    MAQUETTE_HD ImageView<float> level(int octave, int index) const {
        const Octave& size = octaves[octave];
        return {pixels + size.offset + std::size_t(index) * size.width * size.height, size.width, size.height,
                size.width};
    }
    MAQUETTE_HD Vec2f spacing(int octave) const { return firstSpacing * float(1 << octave); }
    /// From whole-numbered pixel indices of an octave to a position in the image, with centres at halves.
    MAQUETTE_HD Vec2f imageFromOctave(int octave, Vec2f index) const {
        const Vec2f step = spacing(octave);
        return Vec2f{index.x * step.x, index.y * step.y} + firstSpacing * 0.5f;
    }
    MAQUETTE_HD Vec2f octaveFromImage(int octave, Vec2f position) const {
        const Vec2f step = spacing(octave), shifted = position - firstSpacing * 0.5f;
        return {shifted.x / step.x, shifted.y / step.y};
    }
    /// In pixels of the level's octave.
    static MAQUETTE_HD float blurOf(float level) {
        return kFirstBlur * std::exp2(level / kLevelsPerDoubling);
    }
};

/// Owns a scale space, and builds its octaves as they are asked for.
class ScaleSpace {
public:
    /// `grey` must outlive it and not be empty. A longer side than `maxSide` is reduced to that; with
    /// `mayDouble`, the image is doubled if it then still fits.
    ScaleSpace(Backend& backend, ImageView<const float> grey, int maxSide, bool mayDouble);

    /// Valid up to the last octave that was built.
    [[nodiscard]] const ScaleSpaceView& view() const { return view_; }
    void buildThrough(int octave);
    void buildAll() { buildThrough(view_.octaveCount - 1); }

private:
    void buildFirstLevel();

    Backend& backend_;
    ImageView<const float> grey_;
    Buffer<float> pixels_;
    ScaleSpaceView view_;
    int builtOctaves_ = 0;
};

/// Bilinear, between images that cover the same area.
struct Interpolate {
    ImageView<const float> source;
    Vec2f spacing;  ///< The size of a target pixel, in source pixels.
    ImageView<float> target;

    MAQUETTE_HD void operator()(int x, int y) const {
        target(x, y) = sampleBilinear(source, (float(x) + 0.5f) * spacing.x, (float(y) + 0.5f) * spacing.y);
    }
};

}  // namespace maquette
