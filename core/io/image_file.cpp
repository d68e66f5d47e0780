#include "core/io/image_file.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/io/color_profile.h"
#include "core/io/depth_file.h"
#include "core/io/file.h"
#include "core/io/image_codec.h"

namespace maquette {
namespace {

/// More than any camera has, and the longest side that JPEG can state.
constexpr std::int64_t kMaxPixels = 300'000'000;
constexpr std::int64_t kMaxSide = 65'535;
/// Deflate packs at most 8,256 pixels of one bit into a byte. A smaller image than `kHarmlessPixels` may try.
constexpr std::int64_t kMaxPixelsPerByte = 10'000, kHarmlessPixels = 16'000'000;
constexpr std::size_t kUsualHeaderBytes = 128 << 10;
constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{2} << 30;

struct Codec {
    PhotoInfo (*parseInfo)(const EncodedImage&);
    Image<Rgba8> (*decode)(const EncodedImage&, int minLongSide);
};

Codec codecOf(const EncodedImage& file) {
    if (file.bytes.empty()) file.reject("the file is empty");
    if (const auto format = photoFormatOf(file.bytes)) {
        switch (*format) {
        case PhotoFormat::Jpeg: return {parseJpegInfo, decodeJpeg};
        case PhotoFormat::Png: return {parsePngInfo, decodePng};
        case PhotoFormat::Tiff: return {parseTiffInfo, decodeTiff};
        case PhotoFormat::WebP: return {parseWebPInfo, decodeWebP};
        case PhotoFormat::Heif: return {parseHeifInfo, decodeHeif};
        case PhotoFormat::Raw: return {parseRawInfo, decodeRaw};
        }
    }
    file.reject("it is not an image in a known format");
}

}  // namespace

std::string readImageFile(const std::filesystem::path& path) {
    std::error_code error;
    if (std::filesystem::file_size(path, error) > kMaxFileBytes && !error)
        EncodedImage{.name = path.string()}.reject("the file is larger than 2 GiB");
    return readFile(path);
}

Image<Rgba8> decodeImage(const EncodedImage& file, int minLongSide) {
    const Codec codec = codecOf(file);
    if (file.levels.areSet())
        if (const PhotoInfo info = codec.parseInfo(file); info.format != PhotoFormat::Raw)
            if (std::optional<Image<Rgba8>> stretched = decodeStretched(file, info))
                return std::move(*stretched);
    return codec.decode(file, minLongSide);
}

void EncodedImage::applyProfile(std::string_view iccProfile, Image<Rgba8>& image) const {
    if (!keepsValues) convertToSrgb(iccProfile, image);
}

void EncodedImage::reject(const std::string& cause) const {
    throw Error({.code = "unreadable",
                 .subject = name,
                 .cause = cause,
                 .remedy = "Copy the file again, or save it as JPEG or PNG."});
}

void EncodedImage::checkSize(std::int64_t width, std::int64_t height) const {
    if (width < 1 || height < 1) reject("the image has no pixels");
    const std::string claim =
        "the image claims " + std::to_string(width) + " by " + std::to_string(height) + " pixels, which is ";
    if (width > kMaxSide || height > kMaxSide || width * height > kMaxPixels) reject(claim + "too large");
    if (width * height > std::max(kHarmlessPixels, kMaxPixelsPerByte * std::int64_t(bytes.size())))
        reject(claim + "more than the file can hold");
}

void alphaToMask(Image<Rgba8>& image) {
    for (Rgba8& pixel : image.pixels) pixel.a = pixel.a < 128 ? 0 : 255;
}

std::optional<PhotoFormat> photoFormatOf(std::string_view bytes) {
    if (bytes.starts_with("\xff\xd8\xff")) return PhotoFormat::Jpeg;
    if (bytes.starts_with("\x89PNG\r\n\x1a\n")) return PhotoFormat::Png;
    if (bytes.starts_with("RIFF") && bytes.size() >= 12 && bytes.substr(8, 4) == "WEBP")
        return PhotoFormat::WebP;
    if (isRaw(bytes)) return PhotoFormat::Raw;
    if (isHeif(bytes)) return PhotoFormat::Heif;
    for (const char* start : {"II*\0", "MM\0*", "II+\0", "MM\0+"})
        if (bytes.starts_with(std::string_view(start, 4))) return PhotoFormat::Tiff;
    return std::nullopt;
}

PhotoInfo parsePhotoInfo(std::string_view bytes, const std::string& name) {
    const EncodedImage file{bytes, name};
    return codecOf(file).parseInfo(file);
}

PhotoInfo readPhotoInfo(const std::filesystem::path& path) {
    const std::string head = readFile(path, kUsualHeaderBytes);
    if (head.size() < kUsualHeaderBytes || !photoFormatOf(head)) return parsePhotoInfo(head, path.string());
    if (photoFormatOf(head) == PhotoFormat::Jpeg) {
        try {
            return parsePhotoInfo(head, path.string());
        } catch (const Error&) {
            // Previews or profiles can make a header longer than usual; the whole file decides.
        }
    }
    return parsePhotoInfo(readImageFile(path), path.string());
}

Image<Rgba8> decodePhoto(std::string_view bytes, const std::string& name, int minLongSide, Levels levels) {
    return decodeImage({bytes, name, levels}, minLongSide);
}

Image<Rgba8> readPhoto(const std::filesystem::path& path, int minLongSide, Levels levels) {
    return decodePhoto(readImageFile(path), path.string(), minLongSide, levels);
}

Image<std::uint16_t> readDepthImage(const std::filesystem::path& path) {
    return decodeDepth(readImageFile(path), path.string());
}

void writeJpeg(const std::filesystem::path& path, const Image<Rgba8>& image, const JpegOptions& options) {
    writeFile(path, encodeJpeg(image.view(), options));
}

void writePng(const std::filesystem::path& path, const Image<Rgba8>& image) {
    writeFile(path, encodePng(image.view()));
}

void writePng(const std::filesystem::path& path, const Image<std::uint8_t>& image) {
    writeFile(path, encodePng(image.view()));
}

void writePng(const std::filesystem::path& path, const Image<std::uint16_t>& image) {
    writeFile(path, encodePng(image.view()));
}

}  // namespace maquette
