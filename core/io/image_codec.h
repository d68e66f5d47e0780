#pragma once

#include <csetjmp>
#include <functional>

#include "core/io/image_file.h"

// What image_file.cpp and the codec of each format share.
namespace maquette {

/// A file's content, and its name for errors.
struct EncodedImage {
    std::string_view bytes;
    std::string name;
    Levels levels;
    bool keepsValues = false;  ///< They are no colours, so its profile does not apply.

    [[nodiscard]] const unsigned char* data() const {
        return reinterpret_cast<const unsigned char*>(bytes.data());
    }
    /// Throws the Error `unreadable`.
    [[noreturn]] void reject(const std::string& cause) const;
    /// Rejects a header that promises no pixels, more than any camera has, or more than the file can hold.
    void checkSize(std::int64_t width, std::int64_t height) const;
    void applyProfile(std::string_view iccProfile, Image<Rgba8>& image) const;
};

/// Rejects one that is too large.
[[nodiscard]] std::string readImageFile(const std::filesystem::path& path);
[[nodiscard]] Image<Rgba8> decodeImage(const EncodedImage& file, int minLongSide = 0);

/// Pixels side by side, with their values as they are stored.
struct SampleRun {
    int x = 0, y = 0, count = 0, channels = 1;
    bool hasAlpha = false;  ///< After the grey or the colours, in 16 bits.
    const float* samples = nullptr;

    [[nodiscard]] Vec3f colorAt(int i) const {
        const float* pixel = samples + std::ptrdiff_t{i} * channels;
        return channels >= 3 ? Vec3f{pixel[0], pixel[1], pixel[2]} : Vec3f{pixel[0], pixel[0], pixel[0]};
    }
    [[nodiscard]] bool isOpaqueAt(int i) const {
        return hasAlpha ? samples[i * channels + (channels >= 3 ? 3 : 1)] >= 0x8000
                        : std::isfinite(colorAt(i).x);
    }
};
using SampleVisit = std::function<void(const SampleRun&)>;

/// A PNG or a TIFF between the file's `levels`; nothing if it has 8 bits, or a rare layout.
[[nodiscard]] std::optional<Image<Rgba8>> decodeStretched(const EncodedImage& file, const PhotoInfo& info);

/// Runs calls into a C library that reports errors by a long jump; returns false if it jumped. The jump
/// skips destructors, so `calls` must own nothing.
template <class Calls>
[[nodiscard]] bool runsWithoutJump(std::jmp_buf& target, const Calls& calls) {
    if (setjmp(target) != 0) return false;
    calls();
    return true;
}

/// Makes every alpha 0 or 255.
void alphaToMask(Image<Rgba8>& image);

[[nodiscard]] PhotoInfo parseJpegInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeJpeg(const EncodedImage& file, int minLongSide);

[[nodiscard]] PhotoInfo parsePngInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodePng(const EncodedImage& file, int minLongSide);
[[nodiscard]] Image<std::uint16_t> decodeDepthPng(const EncodedImage& file);
/// It must have 16 bits.
void visitPngSamples(const EncodedImage& file, const SampleVisit& visit);

[[nodiscard]] PhotoInfo parseTiffInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeTiff(const EncodedImage& file, int minLongSide);
/// False unless it has grey or interleaved colours, in 16 bits or floats.
[[nodiscard]] bool visitTiffSamples(const EncodedImage& file, const SampleVisit& visit);

[[nodiscard]] PhotoInfo parseWebPInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeWebP(const EncodedImage& file, int minLongSide);

[[nodiscard]] bool isHeif(std::string_view bytes);
[[nodiscard]] PhotoInfo parseHeifInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeHeif(const EncodedImage& file, int minLongSide);

[[nodiscard]] bool isRaw(std::string_view bytes);
[[nodiscard]] PhotoInfo parseRawInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeRaw(const EncodedImage& file, int minLongSide);
/// Linear, in 16 bits, and at half its size.
void visitRawSamples(const EncodedImage& file, const SampleVisit& visit);

}  // namespace maquette
