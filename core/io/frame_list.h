#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace maquette {

struct TimedFile {
    std::string stamp;  ///< As it was written, so that no digit is lost.
    double time = 0;
    std::filesystem::path path;
};

/// The images of each line in a list such as TUM's depth.txt or associations.txt. Each name follows its time;
/// one without gets that of the name before it, or else the line's rank. Headings, comments and further
/// columns are passed over. Throws the Errors `unreadable`, also past 64 MiB, and `bad_list` for a line with
/// a time and no image among lines that have one.
[[nodiscard]] std::vector<std::vector<TimedFile>> readFrameList(const std::filesystem::path& list);

/// Whether the extension is one that a recording's images have.
[[nodiscard]] bool isNamedLikeFrame(const std::filesystem::path& path);

}  // namespace maquette
