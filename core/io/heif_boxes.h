#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/vec.h"

// What Debian's libheif does not tell of a HEIF file's boxes, or cannot take. Whatever is damaged, or comes
// after `kMostHeifBoxes` in one box, counts as absent.
namespace maquette {

inline constexpr std::size_t kMostHeifBoxes = 32'767;

/// How the primary image is to be shown.
struct HeifView {
    std::optional<int> orientation;  ///< As EXIF's code; nothing if no box turns or mirrors it.
    Vec2i corner, size;              ///< Of the part that is the picture.
};
[[nodiscard]] HeifView heifViewOf(std::string_view bytes, Vec2i storedSize);

/// Current phones tie tags and auxiliary images both to the picture and to its HDR version, which libheif
/// refuses before release 1.18. This is the file with those ties to the picture alone, and all else in place.
[[nodiscard]] std::string withPlainReferences(std::string_view bytes);

}  // namespace maquette
