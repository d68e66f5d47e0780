#include "core/io/color_profile.h"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

namespace maquette {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;

/// Null unless the profile is for pixels of that layout.
Transform toSrgb(std::string_view bytes, cmsUInt32Number layout) {
    const Profile source(
        bytes.empty() ? nullptr : cmsOpenProfileFromMem(bytes.data(), cmsUInt32Number(bytes.size())),
        cmsCloseProfile);
    if (!source) return {nullptr, cmsDeleteTransform};
    const Profile target(cmsCreate_sRGBProfile(), cmsCloseProfile);
    return {cmsCreateTransform(source.get(), layout, target.get(), TYPE_RGBA_8, INTENT_RELATIVE_COLORIMETRIC,
                               cmsFLAGS_BLACKPOINTCOMPENSATION),
            cmsDeleteTransform};
}

void apply(const Transform& transform, std::vector<Rgba8>& pixels) {
    cmsDoTransform(transform.get(), pixels.data(), pixels.data(), cmsUInt32Number(pixels.size()));
}

/// The many profiles of sRGB differ by their rounding. To convert from them would only cost time.
bool changesColors(const Transform& transform) {
    constexpr std::array<std::uint8_t, 5> kLevels{0, 24, 96, 176, 255};
    constexpr int kRounding = 2;
    std::vector<Rgba8> probes;
    for (const std::uint8_t red : kLevels)
        for (const std::uint8_t green : kLevels)
            for (const std::uint8_t blue : kLevels)
                // Next to a full channel, the least error of a matrix shows in an empty one.
                if (std::max({red, green, blue}) <= 96 || std::min({red, green, blue}) >= 96)
                    probes.push_back({red, green, blue, 255});
    std::vector<Rgba8> converted = probes;
    apply(transform, converted);
    return !std::ranges::equal(probes, converted, [](Rgba8 a, Rgba8 b) {
        return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)}) <= kRounding;
    });
}

}  // namespace

std::string iccProfileOf(NamedSpace space) {
    constexpr cmsCIExyY kDaylight{0.3127, 0.3290, 1};
    constexpr std::array<cmsCIExyYTRIPLE, 3> kPrimaries{
        {{{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}},
         {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}},
         {{0.708, 0.292, 1}, {0.17, 0.797, 1}, {0.131, 0.046, 1}}}};
    constexpr int kPowerWithLinearToe = 4;
    constexpr std::array<double, 5> kSrgbCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> curve(
        space == NamedSpace::AdobeRgb
            ? cmsBuildGamma(nullptr, 563.0 / 256)
            : cmsBuildParametricToneCurve(nullptr, kPowerWithLinearToe, kSrgbCurve.data()),
        cmsFreeToneCurve);
    const std::array<cmsToneCurve*, 3> curves{curve.get(), curve.get(), curve.get()};
    const Profile profile(cmsCreateRGBProfile(&kDaylight, &kPrimaries.at(std::size_t(space)), curves.data()),
                          cmsCloseProfile);
    cmsUInt32Number size = 0;
    if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) throw std::bad_alloc();
    std::string bytes(size, '\0');
    cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
    return bytes;
}

void convertToSrgb(std::string_view iccProfile, Image<Rgba8>& image) {
    if (const Transform color = toSrgb(iccProfile, TYPE_RGBA_8)) {
        if (changesColors(color)) apply(color, image.pixels);
    } else if (const Transform grey = toSrgb(iccProfile, TYPE_GRAY_8)) {
        std::array<std::uint8_t, 256> levels{};
        std::iota(levels.begin(), levels.end(), 0);
        std::array<Rgba8, 256> shown{};
        cmsDoTransform(grey.get(), levels.data(), shown.data(), levels.size());
        for (Rgba8& pixel : image.pixels)
            pixel = {shown[pixel.r].g, shown[pixel.g].g, shown[pixel.b].g, pixel.a};
    }
}

bool convertInksToSrgb(std::string_view iccProfile, bool areInverted, Image<Rgba8>& image) {
    const Transform transform = toSrgb(iccProfile, areInverted ? TYPE_CMYK_8_REV : TYPE_CMYK_8);
    if (!transform) return false;
    apply(transform, image.pixels);
    for (Rgba8& pixel : image.pixels) pixel.a = 255;
    return true;
}

}  // namespace maquette
