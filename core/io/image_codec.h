#pragma once

#include <csetjmp>

#include "core/io/image_file.h"

// What image_file.cpp and the codec of each format share.
namespace maquette {

/// A file's content, and its name for errors.
struct EncodedImage {
    std::string_view bytes;
    std::string name;

    [[nodiscard]] const unsigned char* data() const {
        return reinterpret_cast<const unsigned char*>(bytes.data());
    }
    /// Throws the Error `unreadable`.
    [[noreturn]] void reject(const std::string& cause) const;
    /// Rejects a header that promises no pixels, more than any camera has, or more than the file can hold.
    void checkSize(std::int64_t width, std::int64_t height) const;
};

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

[[nodiscard]] PhotoInfo parseTiffInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeTiff(const EncodedImage& file, int minLongSide);

[[nodiscard]] PhotoInfo parseWebPInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeWebP(const EncodedImage& file, int minLongSide);

[[nodiscard]] bool isHeif(std::string_view bytes);
[[nodiscard]] PhotoInfo parseHeifInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeHeif(const EncodedImage& file, int minLongSide);

[[nodiscard]] bool isRaw(std::string_view bytes);
[[nodiscard]] PhotoInfo parseRawInfo(const EncodedImage& file);
[[nodiscard]] Image<Rgba8> decodeRaw(const EncodedImage& file, int minLongSide);

}  // namespace maquette
