#pragma once

#include "core/base/wide.h"

namespace maquette::stereo {

/// Brightness is kept in 128ths of a grey level: coarse scales average the noise down to well below one
/// level, and faint shading is all that a bare surface offers.
inline constexpr float kLumaScale = 128;

/// Brightness in the low 16 bits, then two colour differences of 8 bits that are never 0. All bits are clear
/// where the photo is masked.
using Texel = std::uint32_t;

/// The brightness of a pixel in the low half, and that of the pixel below it in the high half. Two
/// neighbours in a row are all that a bilinear sample needs.
using LumaPair = std::uint32_t;

template <class Texels>
MAQUETTE_HD IntOf<Texels> lumaOf(Texels texel) {
    return IntOf<Texels>(texel & 0xffff);
}
template <class Texels>
MAQUETTE_HD IntOf<Texels> blueOf(Texels texel) {
    return IntOf<Texels>(texel >> 16 & 0xff);
}
template <class Texels>
MAQUETTE_HD IntOf<Texels> redOf(Texels texel) {
    return IntOf<Texels>(texel >> 24);
}
MAQUETTE_HD Texel makeTexel(int luma, int blue, int red) {
    return Texel(luma) | Texel(blue) << 16 | Texel(red) << 24;
}

/// In grey levels.
template <class Texels>
MAQUETTE_HD RealOf<Texels> colorDistance(Texels a, Texels b) {
    using Int = IntOf<Texels>;
    constexpr float kChromaWeight = 1.5f;  // The colour differences are stored halved.
    const auto gap = [](Int first, Int second) { return maxOf(first - second, second - first); };
    const Int chroma = gap(blueOf(a), blueOf(b)) + gap(redOf(a), redOf(b));
    return RealOf<Texels>(gap(lumaOf(a), lumaOf(b)) + chroma * int(kChromaWeight * kLumaScale)) *
           (1 / kLumaScale);
}

}  // namespace maquette::stereo
