#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/image.h"
#include "core/base/photo_info.h"

// Photos and depth images as files. The format is found from the content, never from the name. Whatever
// cannot be read (empty, cut off, not an image, absurdly large) throws the Error `unreadable`. A format
// whose library is not installed throws `missing_library`.
namespace maquette {

/// Needs only the first 64 bytes of a file, though from so few most RAW files look like TIFF.
[[nodiscard]] std::optional<PhotoFormat> photoFormatOf(std::string_view bytes);

/// Decodes no pixels, so a file that is cut off after its header passes.
[[nodiscard]] PhotoInfo readPhotoInfo(const std::filesystem::path& path);
/// `name` is the subject of errors.
[[nodiscard]] PhotoInfo parsePhotoInfo(std::string_view bytes, const std::string& name);

/// The stored values of a RAW, 16-bit or floating-point photo that are to be black and white. By default they
/// are the ends of the format's range.
struct Levels {
    double black = 0, white = 0;

    [[nodiscard]] bool areSet() const { return white > black; }
};
/// Those between which all but a few of its pixels lie; nothing for a photo of 8 bits.
[[nodiscard]] std::optional<Levels> measureLevels(std::string_view bytes, const std::string& name);

/// The pixels as the sensor stored them, in sRGB, with an alpha of 0 (masked) or 255. With a positive
/// `minLongSide` the result may be 2, 4 or 8 times smaller, which is faster, but not smaller than that. The
/// factor always divides both sides, so the result covers the same area: positions scale by the ratio of the
/// widths.
[[nodiscard]] Image<Rgba8> readPhoto(const std::filesystem::path& path, int minLongSide = 0,
                                     Levels levels = {});
[[nodiscard]] Image<Rgba8> decodePhoto(std::string_view bytes, const std::string& name, int minLongSide = 0,
                                       Levels levels = {});

/// As `decodeDepth` gives them.
[[nodiscard]] Image<std::uint16_t> readDepthImage(const std::filesystem::path& path);

struct JpegOptions {
    int quality = 92;
    int orientation = 1;
    double focalPx = 0;  ///< If positive, EXIF states it, as for a sensor whose long side is 36 mm.
    std::string make, model;
    std::optional<GpsPosition> gps;
    std::optional<double> timeS;  ///< Since the start of 1970.
};

[[nodiscard]] std::string encodeJpeg(ImageView<const Rgba8> image, const JpegOptions& options = {});
/// Stores alpha only if some pixel is not opaque.
[[nodiscard]] std::string encodePng(ImageView<const Rgba8> image);
[[nodiscard]] std::string encodePng(ImageView<const std::uint8_t> image);
[[nodiscard]] std::string encodePng(ImageView<const std::uint16_t> image);

void writeJpeg(const std::filesystem::path& path, const Image<Rgba8>& image, const JpegOptions& options = {});
void writePng(const std::filesystem::path& path, const Image<Rgba8>& image);
void writePng(const std::filesystem::path& path, const Image<std::uint8_t>& image);
void writePng(const std::filesystem::path& path, const Image<std::uint16_t>& image);

}  // namespace maquette
