#pragma once

#include <array>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// What the lists of control points and of positions share.
namespace maquette {

/// A longer line shows that the file is something else.
inline constexpr std::size_t kLongestListLine = 8192;

/// Finds photos by their names as people write them.
class PhotoIndex {
public:
    static constexpr int kAmbiguous = -1;

    explicit PhotoIndex(const std::vector<std::string>& names);

    /// Names may hold spaces, so the longest start of the text that names a photo counts. It is removed. If
    /// it fits several photos the result is `kAmbiguous`, and the text is cut down to it instead.
    [[nodiscard]] std::optional<int> take(std::string_view& text) const;

private:
    std::array<std::map<std::string, int>, 3> levels_;
};

/// Throws as `decodeText` does.
[[nodiscard]] std::istringstream linesOfList(std::string_view bytes, const std::string& subject);

/// The coordinate system in a list's first line.
[[nodiscard]] std::string systemIn(std::string_view line);

/// A coordinate or a pixel. It may have a decimal comma, a plus sign, or a word processor's minus.
[[nodiscard]] std::optional<double> listedNumber(std::string_view field);

}  // namespace maquette
