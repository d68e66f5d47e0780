#include "core/io/depth_file.h"

#include <tinyexr.h>

#include <algorithm>
#include <memory>

#include "core/io/file.h"
#include "core/io/image_codec.h"

namespace maquette {
namespace {

constexpr std::string_view kExrStart = "v/1\x01";
/// Sixteen times what the largest depth cameras have.
constexpr std::int64_t kMostExrPixels = 64'000'000;

/// Of several channels the one named Z, or else R, or else the last, since they are sorted by name.
int depthChannelOf(const EXRHeader& header) {
    for (const std::string_view name : {"Z", "R"})
        for (int channel = 0; channel < header.num_channels; ++channel)
            if (header.channels[channel].name == name) return channel;
    return header.num_channels - 1;
}

Image<float> decodeExr(const EncodedImage& file) {
    constexpr int kMostChannels = 4;
    constexpr const char* kDamaged = "the EXR is damaged or cut off, or its compression is a rare one";
    EXRVersion version{};
    EXRHeader header{};
    const std::unique_ptr<EXRHeader, decltype(&FreeEXRHeader)> ownHeader(&header, FreeEXRHeader);
    if (ParseEXRVersionFromMemory(&version, file.data(), file.bytes.size()) != TINYEXR_SUCCESS)
        file.reject(kDamaged);
    if (version.tiled != 0 || version.multipart != 0 || version.non_image != 0)
        file.reject("the EXR has tiles, parts or deep pixels");
    if (ParseEXRHeaderFromMemory(&header, &version, file.data(), file.bytes.size(), nullptr) !=
            TINYEXR_SUCCESS ||
        header.tiled != 0)
        file.reject(kDamaged);
    const std::int64_t width = std::int64_t{header.data_window.max_x} - header.data_window.min_x + 1,
                       height = std::int64_t{header.data_window.max_y} - header.data_window.min_y + 1;
    file.checkSize(width, height);
    if (header.num_channels < 1 || header.num_channels > kMostChannels || width * height > kMostExrPixels)
        file.reject("the EXR is too large for a depth image");
    const int channel = depthChannelOf(header);
    if (header.pixel_types[channel] == TINYEXR_PIXELTYPE_UINT)
        file.reject("the EXR has whole numbers, not floats");
    header.requested_pixel_types[channel] = TINYEXR_PIXELTYPE_FLOAT;
    EXRImage image{};
    if (LoadEXRImageFromMemory(&image, &header, file.data(), file.bytes.size(), nullptr) != TINYEXR_SUCCESS)
        file.reject(kDamaged);
    const std::unique_ptr<EXRImage, decltype(&FreeEXRImage)> ownImage(&image, FreeEXRImage);
    Image<float> depth(image.width, image.height);
    std::copy_n(reinterpret_cast<const float*>(image.images[channel]), depth.pixels.size(),
                depth.pixels.begin());
    return depth;
}

bool isTiff(std::string_view bytes) {
    return photoFormatOf(bytes) == PhotoFormat::Tiff;
}

struct Values {
    Image<float> image;
    bool areFloats = false;
};

Values decodeTiffValues(const EncodedImage& file) {
    const PhotoInfo info = parseTiffInfo(file);
    Values values{{info.width, info.height}, info.bitsPerChannel > 16};
    const auto take = [&](const SampleRun& run) {
        std::copy_n(run.samples, run.count, &values.image(run.x, run.y));
    };
    if (info.format != PhotoFormat::Tiff || info.channels != 1 || !visitTiffSamples(file, take))
        file.reject("a depth image must have one channel, of 16 bits or of floats");
    return values;
}

}  // namespace

std::optional<Image<float>> decodeFloatDepth(std::string_view bytes, const std::string& name) {
    const EncodedImage file{bytes, name};
    if (bytes.starts_with(kExrStart)) return decodeExr(file);
    if (!isTiff(bytes)) return {};
    Values tiff = decodeTiffValues(file);
    return tiff.areFloats ? std::optional(std::move(tiff.image)) : std::nullopt;
}

Image<std::uint16_t> decodeDepth(std::string_view bytes, const std::string& name, float floatScale) {
    const EncodedImage file{bytes, name};
    if (!bytes.starts_with(kExrStart) && !isTiff(bytes)) return decodeDepthPng(file);
    const auto [values, areFloats] = isTiff(bytes) ? decodeTiffValues(file) : Values{decodeExr(file), true};
    const float scale = areFloats ? floatScale : 1;
    Image<std::uint16_t> depth(values.width, values.height);
    std::ranges::transform(values.pixels, depth.pixels.begin(), [&](float value) {
        return std::uint16_t(value > 0 && value * scale < 65535 ? std::lround(value * scale) : 0);
    });
    return depth;
}

bool canHoldDepths(const std::filesystem::path& path) {
    if (readFile(path, kExrStart.size()) == kExrStart) return true;
    const PhotoInfo info = readPhotoInfo(path);
    return info.channels == 1 && info.bitsPerChannel >= 16 && info.format != PhotoFormat::Raw;
}

}  // namespace maquette
