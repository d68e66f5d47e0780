#pragma once

#include "core/io/exif_tags.h"
#include "core/io/image_file.h"

namespace maquette {

/// In pixels, from the focal length that would give the same view on 35 mm film.
[[nodiscard]] double focalFromEquivalent(double equivalentMm, const PhotoInfo& info);

/// Adds what the tags say to `info`, whose size must be set already. Implausible entries are left out.
void applyExif(const ExifTags& tags, PhotoInfo& info);

/// A block with the prefix; empty if the options have nothing to record.
[[nodiscard]] std::string encodeExif(const JpegOptions& options, int width, int height);

}  // namespace maquette
