#pragma once

#include "core/io/exif_tags.h"
#include "core/io/image_file.h"

namespace maquette {

/// In pixels, from the focal length that would give the same view on 35 mm film.
[[nodiscard]] double focalFromEquivalent(double equivalentMm, const PhotoInfo& info);

[[nodiscard]] bool isPlausibleFocal(double focalPx, const PhotoInfo& info);

[[nodiscard]] inline bool isOnGlobe(double latitudeDeg, double longitudeDeg) {
    return std::abs(latitudeDeg) <= 90 && std::abs(longitudeDeg) <= 180;
}
/// No camera is further above or below the sea.
inline constexpr double kHighestM = 100'000;
/// 0 unless it is a length that a receiver might state.
[[nodiscard]] double statedDeviationM(std::optional<double> stated);

/// For `PhotoInfo::serials`; empty if all are.
[[nodiscard]] std::string serialsOf(std::vector<std::string> parts);

/// Since the start of 1970, from a date and a time as EXIF or ISO 8601 spells them. The zone is ignored.
[[nodiscard]] std::optional<double> secondsOf(const std::string& dateAndTime);

/// Adds what the tags say to `info`, whose size must be set already. Implausible entries are left out.
void applyExif(const ExifTags& tags, PhotoInfo& info);

/// Whether the camera was set to Adobe RGB, which it says in place of a profile.
[[nodiscard]] bool namesAdobeRgb(const ExifTags& tags);

/// A block with the prefix; empty if the options have nothing to record.
[[nodiscard]] std::string encodeExif(const JpegOptions& options, int width, int height);

}  // namespace maquette
