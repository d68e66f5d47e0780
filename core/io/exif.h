#pragma once

#include "core/io/image_file.h"

namespace maquette {

/// What precedes the TIFF structure in a JPEG's EXIF segment.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// Adds what an EXIF block, with or without the prefix, says to `info`, whose size must be set already.
/// Entries that are damaged or implausible are left out.
void parseExif(std::string_view block, PhotoInfo& info);

/// A block with the prefix; empty if the options have nothing to record.
[[nodiscard]] std::string encodeExif(const JpegOptions& options, int width, int height);

}  // namespace maquette
