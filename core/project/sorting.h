#pragma once

#include <span>

#include "core/base/photo_info.h"
#include "core/project/folder_reading.h"

// What the steps of `sortFiles` share. Every image starts as a photo, and each step takes away its kind.
namespace maquette::sorting {

struct File : FileRole {
    std::size_t place = 0;             ///< Of the path that it was found at.
    bool isNamed = false;              ///< That path is the file itself.
    bool isClaimed = false;            ///< It lies in a folder that is read as a whole.
    std::vector<std::string> folders;  ///< In lower case, from the one that was named to its own.
    std::string stem;                  ///< In lower case.
    std::optional<PhotoInfo> info;     ///< After `readHeaders`; of size 0 if it cannot be read.
    std::map<std::string, std::filesystem::path> companions;

    [[nodiscard]] Vec2i size() const { return {info->width, info->height}; }
    /// Unless the user has given it a role.
    void become(Role newRole, std::string why = "");
};
using Files = std::vector<File*>;

struct Pool {
    std::vector<File> files;
    std::vector<Warning> warnings;

    /// Without those that are claimed.
    [[nodiscard]] Files with(Role role);
    [[nodiscard]] Files named(std::string_view lowerCaseName);
    /// Warns `ambiguous_role`, if there are any files. `message` has a place for their names.
    void doubt(const Files& some, const char* message);
};

void readHeaders(const Files& files);
/// Removes the first of these that ends the text, and returns it.
std::string_view takeSuffix(std::string& text, std::span<const std::string_view> suffixes);

/// Exports, textures, and what other programs have made of the photos.
void sortDerived(Pool& pool);
void sortReduced(Pool& pool);
void sortMasks(Pool& pool);
/// After the masks, which may have the name of a RAW file too.
void sortRawTwins(Pool& pool);
void sortBands(Pool& pool);
/// Previews, clips beside photos, and subtitles with positions.
void sortVideos(Pool& pool);

}  // namespace maquette::sorting
