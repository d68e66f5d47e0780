#include "core/io/frame_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/geometry/reading.h"
#include "core/io/text_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestList = 64 << 20, kLongestLine = 8192;
constexpr std::string_view kGaps = " \t,;|\"'";
constexpr std::string_view kExtensions[] = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".exr"};

void skipGap(std::string_view& line) {
    line.remove_prefix(minOf(line.find_first_not_of(kGaps), line.size()));
}

/// Empty if the line does not go on with a number. A comma is decimal if the number ends at another kind of
/// gap.
std::string takeStamp(std::string_view& line) {
    for (const std::string_view ends : {" \t;|\"'", ","}) {
        std::string_view word = line.substr(0, line.find_first_of(ends));
        const std::size_t length = word.size();
        if (word.ends_with(',')) word.remove_suffix(1);
        std::string stamp = withPlainSigns(word).value_or(std::string(word));
        std::ranges::replace(stamp, ',', '.');
        if (!parseNumber(stamp)) continue;
        line.remove_prefix(length);
        skipGap(line);
        return std::string(trimmed(stamp));
    }
    return {};
}

/// Up to the end of the first image's extension, since a name may hold blanks; empty if there is none.
std::string takeName(std::string_view& line) {
    for (std::size_t dot = line.find('.'); dot < line.size(); dot = line.find('.', dot + 1)) {
        const std::string_view extension =
            line.substr(dot, 6).substr(0, line.substr(dot, 6).find_first_of(kGaps));
        if (std::ranges::count(kExtensions, lowerCase(extension)) == 0) continue;
        std::string name(line.substr(0, dot + extension.size()));
        line.remove_prefix(name.size());
        skipGap(line);
        std::ranges::replace(name, '\\', '/');
        return name;
    }
    return {};
}

}  // namespace

bool isNamedLikeFrame(const fs::path& path) {
    return std::ranges::count(kExtensions, extensionOf(path)) > 0;
}

std::vector<std::vector<TimedFile>> readFrameList(const fs::path& list) {
    const std::string text = decodeText(readAtMost(list, kLongestList), list);
    std::vector<std::vector<TimedFile>> rows;
    std::size_t number = 0, firstBad = 0;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view line = geometry_io::takeLine(rest).substr(0, kLongestLine);
        ++number;
        skipGap(line);
        if (line.starts_with('#')) continue;
        std::vector<TimedFile> row;
        for (std::string stamp = takeStamp(line), name = takeName(line);
             !name.empty() || (row.empty() && !stamp.empty());
             stamp = takeStamp(line), name = takeName(line)) {
            if (name.empty()) {
                firstBad = firstBad > 0 || rows.empty() ? firstBad : number;
                break;
            }
            if (stamp.empty()) stamp = row.empty() ? std::to_string(rows.size()) : row.back().stamp;
            row.push_back(
                {stamp, parseNumber(stamp).value_or(0), (list.parent_path() / name).lexically_normal()});
        }
        if (!row.empty()) rows.push_back(std::move(row));
    }
    if (firstBad > 0)
        throw Error({.code = "bad_list",
                     .subject = list.string(),
                     .cause = fmt::format("line {} has a time and no image's name", firstBad),
                     .remedy = "Mend the line, or start it with #."});
    return rows;
}

}  // namespace maquette
