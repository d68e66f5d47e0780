#include "core/io/mask_file.h"

#include <algorithm>
#include <set>

#include "core/io/image_codec.h"

namespace maquette {
namespace {

/// Soft edges and mattes have more levels of grey than this, and a palette has no more colours than that.
constexpr std::size_t kMostGreyLabels = 32, kMostLabels = 256;
/// Of a drawing's pixels, all but those on its edges.
constexpr double kNearlyAll = 0.9;

bool isBlack(Rgba8 pixel) {
    return (pixel.r | pixel.g | pixel.b) == 0;
}

/// An image's values as they are stored, and what its opaque pixels hold.
struct Drawing {
    Image<Rgba8> image;
    bool isLossy = false, hasTransparent = false, isGrey = true;
    std::set<int> colors;  ///< No more than one past `kMostLabels`.
    int darkest = 255, brightest = 0;

    explicit Drawing(const std::filesystem::path& file) {
        const std::string bytes = readImageFile(file);
        const PhotoInfo info = parsePhotoInfo(bytes, file);
        isLossy = info.format == PhotoFormat::Jpeg;
        // Floats run to 1. Labels in 16 bits would all round to black.
        if (info.bitsPerChannel <= 16)
            image = decodeImage({.bytes = bytes, .name = file, .keepsValues = true});
        if (info.bitsPerChannel >= 16 && std::ranges::all_of(image.pixels, [](Rgba8 c) { return c.g <= 1; }))
            image = decodeImage({.bytes = bytes, .name = file, .levels = {0, 1}, .keepsValues = true});
        int last = -1;
        for (const Rgba8 pixel : image.pixels) {
            hasTransparent |= pixel.a == 0;
            const int color = pixel.r << 16 | pixel.g << 8 | pixel.b;
            if (pixel.a == 0 || std::exchange(last, color) == color) continue;
            if (colors.size() <= kMostLabels) colors.insert(color);
            isGrey &= pixel.r == pixel.g && pixel.g == pixel.b;
            darkest = minOf(darkest, int(luma(pixel)));
            brightest = maxOf(brightest, int(luma(pixel)));
        }
    }

    /// Each object has a value of its own, however dark, and the background has 0.
    [[nodiscard]] bool holdsLabels() const {
        if (isLossy || colors.size() > kMostLabels) return false;
        if (isGrey && brightest < 128) return true;
        return colors.contains(0) && (!isGrey || colors.size() <= kMostGreyLabels);
    }

    [[nodiscard]] bool hasTwoLevels() const {
        const int margin = (brightest - darkest) / 16;
        double opaque = 0, atEnds = 0;
        for (const Rgba8 pixel : image.pixels) {
            if (pixel.a == 0) continue;
            ++opaque;
            if (luma(pixel) <= darkest + margin || luma(pixel) >= brightest - margin) ++atEnds;
        }
        return isGrey && atEnds >= kNearlyAll * opaque;
    }

    [[nodiscard]] bool isFlat() const {
        constexpr int kRinging = 2;
        double alike = 0;
        for (std::size_t i = 1; i < image.pixels.size(); ++i)
            if (std::abs(luma(image.pixels[i]) - luma(image.pixels[i - 1])) <= (isLossy ? kRinging : 0))
                ++alike;
        return alike >= kNearlyAll * double(image.pixels.size());
    }
};

Image<std::uint8_t> maskOf(const Drawing& drawing) {
    // The dark parts of a cut-out are its object's, and some programs draw in alpha alone.
    const bool byAlphaAlone = drawing.hasTransparent && (drawing.brightest < 128 || !drawing.hasTwoLevels());
    const bool byLabel = drawing.holdsLabels();
    Image<std::uint8_t> mask(drawing.image.width, drawing.image.height);
    std::ranges::transform(drawing.image.pixels, mask.pixels.begin(), [&](Rgba8 pixel) {
        const bool isKept = byAlphaAlone || (byLabel ? !isBlack(pixel) : luma(pixel) >= 128);
        return std::uint8_t(isKept ? pixel.a : 0);
    });
    return mask;
}

/// The pixel of the upright photo that shows the stored pixel (u, v); all are shares of the sides.
Vec2d uprightPosition(double u, double v, int orientation) {
    if (orientation >= 5) std::swap(u, v);
    const bool flipX = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool flipY = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    return {flipX ? 1 - u : u, flipY ? 1 - v : v};
}

Image<std::uint8_t> asStored(const Image<std::uint8_t>& upright, int orientation) {
    const bool turned = orientation >= 5;
    Image<std::uint8_t> mask(turned ? upright.height : upright.width,
                             turned ? upright.width : upright.height);
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            const Vec2d at = uprightPosition((x + 0.5) / mask.width, (y + 0.5) / mask.height, orientation);
            mask(x, y) = upright(int(at.x * upright.width), int(at.y * upright.height));
        }
    }
    return mask;
}

}  // namespace

Image<std::uint8_t> readMaskFile(const std::filesystem::path& file, const PhotoInfo& photo, MaskFrame frame) {
    Image<std::uint8_t> mask = maskOf(Drawing(file));
    // Instant NGP marks what is to be ignored.
    if (file.filename().string().starts_with("dynamic_mask_"))
        for (std::uint8_t& value : mask.pixels) value = 255 - value;
    const Vec2i size{mask.width, mask.height}, stored{photo.width, photo.height};
    const bool fitsUpright = haveOneShape(photo.orientation >= 5 ? Vec2i{size.y, size.x} : size, stored);
    const bool isUpright = fitsUpright && (frame == MaskFrame::Upright || !haveOneShape(size, stored));
    return isUpright && photo.orientation != 1 ? asStored(mask, photo.orientation) : mask;
}

bool haveOneShape(Vec2i a, Vec2i b) {
    constexpr double kRounding = 0.02;  // A pixel in a side of 50.
    return std::abs(double(a.x) * b.y / (double(a.y) * b.x) - 1) < kRounding;
}

bool fitsPhoto(Vec2i maskSize, const PhotoInfo& photo) {
    return haveOneShape(maskSize, {photo.width, photo.height}) ||
           (photo.orientation >= 5 && haveOneShape(maskSize, {photo.height, photo.width}));
}

MaskLook maskLookOf(const std::filesystem::path& file) {
    const Drawing drawing(file);
    const bool isPlain = (drawing.isGrey || drawing.colors.size() <= kMostLabels) && drawing.isFlat();
    if (isPlain) return drawing.hasTwoLevels() ? MaskLook::TwoLevels : MaskLook::Patches;
    return drawing.hasTransparent ? MaskLook::CutOut : MaskLook::Picture;
}

}  // namespace maquette
