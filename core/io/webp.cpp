#include <webp/decode.h>

#include <cstring>

#include "core/io/exif.h"
#include "core/io/image_codec.h"
#include "core/io/xmp.h"

namespace maquette {
namespace {

constexpr const char* kDamaged = "the WebP is damaged, cut off or animated";

/// A chunk is four letters, its length, and its bytes padded to an even number.
std::string_view chunkOf(std::string_view bytes, std::string_view letters) {
    for (std::size_t at = 12; at + 8 <= bytes.size();) {
        std::uint32_t length = 0;
        std::memcpy(&length, bytes.data() + at + 4, sizeof length);
        if (bytes.substr(at, 4) == letters) return bytes.substr(at + 8, length);
        at += std::size_t{8} + length + length % 2;
    }
    return {};
}

}  // namespace

PhotoInfo parseWebPInfo(const EncodedImage& file) {
    WebPBitstreamFeatures features{};
    if (WebPGetFeatures(file.data(), file.bytes.size(), &features) != VP8_STATUS_OK) file.reject(kDamaged);
    file.checkSize(features.width, features.height);
    PhotoInfo info{.format = PhotoFormat::WebP,
                   .width = features.width,
                   .height = features.height,
                   .channels = features.has_alpha != 0 ? 4 : 3,
                   .bitsPerChannel = 8};
    applyExif(ExifTags(chunkOf(file.bytes, "EXIF")), info);
    applyXmp(chunkOf(file.bytes, "XMP "), info);
    return info;
}

Image<Rgba8> decodeWebP(const EncodedImage& file, int) {
    const PhotoInfo info = parseWebPInfo(file);
    Image<Rgba8> image(info.width, info.height);
    if (WebPDecodeRGBAInto(file.data(), file.bytes.size(),
                           reinterpret_cast<std::uint8_t*>(image.pixels.data()),
                           image.pixels.size() * sizeof(Rgba8), image.width * int(sizeof(Rgba8))) == nullptr)
        file.reject(kDamaged);
    alphaToMask(image);
    file.applyProfile(chunkOf(file.bytes, "ICCP"), image);
    return image;
}

}  // namespace maquette
