#pragma once

#include "core/io/image_file.h"

namespace maquette {

/// What precedes the TIFF structure in a JPEG's EXIF segment.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// In pixels, from the focal length that would give the same view on 35 mm film.
[[nodiscard]] double focalFromEquivalent(double equivalentMm, const PhotoInfo& info);

/// Adds what an EXIF block, with or without the prefix, or a whole TIFF file says to `info`, whose size must
/// be set already. Entries that are damaged or implausible are left out.
void parseExif(std::string_view block, PhotoInfo& info);

/// A block with the prefix; empty if the options have nothing to record.
[[nodiscard]] std::string encodeExif(const JpegOptions& options, int width, int height);

}  // namespace maquette
