#include "core/io/photo_lists.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/base/text.h"
#include "core/io/text_file.h"

namespace maquette {
namespace {

/// The whole name, the file's name, or that without its extension.
std::string keyOf(std::string_view name, std::size_t level) {
    std::string plain = lowerCase(name);
    std::erase(plain, '"');
    std::replace(plain.begin(), plain.end(), '\\', '/');
    if (level == 0) return plain;
    const std::filesystem::path path(plain);
    return level == 1 ? path.filename() : path.stem();
}

}  // namespace

PhotoIndex::PhotoIndex(const std::vector<std::string>& names) {
    for (int photo = 0; photo < int(names.size()); ++photo) {
        for (std::size_t level = 0; level < levels_.size(); ++level) {
            const auto [entry, isNew] = levels_[level].try_emplace(keyOf(names[photo], level), photo);
            if (!isNew) entry->second = kAmbiguous;
        }
    }
}

std::optional<int> PhotoIndex::take(std::string_view& text) const {
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        for (std::size_t end = text.size(); end > 0 && end <= text.size();
             end = text.find_last_of(" \t;,", end - 1)) {
            const auto found = levels_[level].find(keyOf(text.substr(0, end), level));
            // Without its extension, "a.jpg P1" would pass for "a".
            const bool runsOn =
                level == 2 && text.substr(0, end).find_first_of(" \t;,", text.rfind('.', end)) < end;
            if (found == levels_[level].end() || runsOn) continue;
            text = found->second == kAmbiguous ? text.substr(0, end) : text.substr(end);
            return found->second;
        }
    }
    return {};
}

std::istringstream linesOfList(std::string_view bytes, const std::string& subject) {
    std::string text = decodeText(std::string(bytes), subject);
    // Old Macs end lines with a return alone.
    if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
    return std::istringstream(text);
}

std::optional<double> listedNumber(std::string_view field) {
    constexpr double kLargest = 1e9;  // Beyond any coordinate on Earth, in metres or in feet.
    std::string plain = withPlainSigns(field).value_or(std::string(field));
    std::ranges::replace(plain, ',', '.');
    const std::optional<double> number =
        parseNumber(std::string_view(plain).substr(plain.starts_with('+') ? 1 : 0));
    return number && std::abs(*number) <= kLargest ? number : std::nullopt;
}

std::string systemIn(std::string_view line) {
    // A spreadsheet pads it with empty cells, which may be quoted.
    while (line.ends_with(",\"\"") || line.ends_with(";\"\"")) line.remove_suffix(3);
    line = line.substr(0, line.find_last_not_of(" \t;,") + 1);
    const bool quoted =
        line.size() >= 2 && line.front() == line.back() && (line[0] == '"' || line[0] == '\'');
    return std::string(quoted ? line.substr(1, line.size() - 2) : line);
}

}  // namespace maquette
