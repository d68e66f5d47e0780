#pragma once

#include "core/base/color.h"

namespace maquette::texture {

/// Masks a pixel as an alpha of 0 does, and also says that there is no surface behind it.
inline constexpr std::uint8_t kSkyAlpha = 1;

/// The four pixels around a position whose pixel centres lie at halves; the border repeats.
struct PixelQuad {
    Rgba8 topLeft, topRight, bottomLeft, bottomRight;
    float right = 0, down = 0;

    MAQUETTE_HD PixelQuad(const ImageView<const Rgba8>& image, Vec2f at) {
        const float u = minOf(maxOf(0.0f, at.x - 0.5f), float(image.width - 1));
        const float v = minOf(maxOf(0.0f, at.y - 0.5f), float(image.height - 1));
        const int x = int(u), y = int(v), nextX = minOf(x + 1, image.width - 1),
                  nextY = minOf(y + 1, image.height - 1);
        topLeft = image(x, y);
        topRight = image(nextX, y);
        bottomLeft = image(x, nextY);
        bottomRight = image(nextX, nextY);
        right = u - float(x);
        down = v - float(y);
    }

    MAQUETTE_HD bool masked() const { return (topLeft.a & topRight.a & bottomLeft.a & bottomRight.a) != 255; }
    MAQUETTE_HD bool touchesSky() const {
        return (topLeft.a & topRight.a & bottomLeft.a & bottomRight.a) == kSkyAlpha;
    }
    MAQUETTE_HD Vec3f color() const {
        return (toFloats(topLeft) * (1 - right) + toFloats(topRight) * right) * (1 - down) +
               (toFloats(bottomLeft) * (1 - right) + toFloats(bottomRight) * right) * down;
    }
    /// The mean step between neighbours.
    MAQUETTE_HD float detail() const {
        const auto gap = [](Rgba8 a, Rgba8 b) { return std::abs(float(a.g) - float(b.g)); };
        return 0.25f * (gap(topLeft, topRight) + gap(bottomLeft, bottomRight) + gap(topLeft, bottomLeft) +
                        gap(topRight, bottomRight));
    }
};

/// A colour that stands for a photo, far in hue from those of the photos beside it. Dark grey for -1.
MAQUETTE_HD Rgba8 colorOfPhoto(int photo) {
    if (photo < 0) return {70, 72, 80};
    const float angle = 2.39996f * float(photo), light = 165 + 20 * float(photo % 3 - 1);
    return toBytes(Vec3f{light, light, light} +
                   Vec3f{std::cos(angle), std::cos(angle - 2.094f), std::cos(angle + 2.094f)} * 70);
}

}  // namespace maquette::texture
