#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/base/image.h"
#include "core/base/setting.h"
#include "core/base/vec.h"

// AprilTags of the family 36h11.
namespace maquette {

/// A tag's black square is this many cells wide: six of code within a border.
inline constexpr int kTagCells = 8;

enum class TagSearch { Auto, Thorough, Off };

struct TagSearchOptions {
    TagSearch search = TagSearch::Auto;
    [[nodiscard]] std::vector<Setting> settings();
};

struct TagSighting {
    int id = 0;
    /// Of the black square, anticlockwise as it is seen, from its own lower left.
    std::array<Vec2f, 4> corners;

    /// Where the diagonals cross, which neither perspective nor the spread of ink or light shifts.
    [[nodiscard]] Vec2f centre() const;
};

/// In the order of their ids, and in pixels of the photo of `photoWidth` that `image` is a copy of. A tag
/// that is there twice, or that touches a masked pixel, is left out.
[[nodiscard]] std::vector<TagSighting> findTags(const Image<Rgba8>& image, int photoWidth, TagSearch search);

/// 0 for black and 255 for white, row by row from the top. Requires an id of the family.
[[nodiscard]] Image<std::uint8_t> cellsOfTag(int id);

/// The id in a name such as "tag7", "Tag 7" or "tag-007".
[[nodiscard]] std::optional<int> tagNamed(const std::string& name);

}  // namespace maquette
