#include "core/io/position_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/io/exif.h"
#include "core/io/photo_lists.h"

namespace maquette {
namespace {

constexpr std::size_t kLongestLine = 8192;
enum Column { X, Y, Z, Across = 6, Vertical, ColumnCount };

/// An empty cell or "NaN" is a number that is not known. What follows the last column is ignored.
std::vector<std::optional<double>> cellsOf(std::string_view line) {
    // Commas separate cells only where they cannot be decimal commas.
    const std::size_t mark = line.find_first_not_of(' ');
    const bool isMarked =
        mark < line.size() && std::string_view(",;\t").find(line[mark]) != std::string_view::npos;
    const std::string_view separator = isMarked ? line.substr(mark, 1) : " \t";
    if (isMarked) line.remove_prefix(mark + 1);
    std::vector<std::optional<double>> cells;
    while (!trimmed(line).empty() && cells.size() < ColumnCount) {
        if (!isMarked) line = trimmed(line);
        const std::size_t end = line.find_first_of(separator, line.starts_with('"') ? line.find('"', 1) : 0);
        std::string cell = lowerCase(trimmed(line.substr(0, end)));
        line.remove_prefix(end < line.size() ? end + 1 : line.size());
        std::erase(cell, '"');
        std::ranges::replace(cell, ',', '.');
        const std::optional<double> number =
            parseNumber(std::string_view(cell).substr(cell.starts_with('+') ? 1 : 0));
        const bool isGood = number ? std::abs(*number) <= 1e9 : cell.empty() || cell == "nan";
        if (!isGood && cells.size() <= Z) return {};
        cells.push_back(isGood ? number : std::nullopt);
    }
    cells.resize(ColumnCount);
    return cells;
}

bool hasNorthFirst(const std::string& heading) {
    const auto placeOf = [&](const char* one, const char* other) {
        return std::min(heading.find(one), heading.find(other));
    };
    const std::size_t east = placeOf("lon", "east");
    return placeOf("lat", "north") < east && east < heading.size();
}

}  // namespace

PositionList parsePositionList(std::string_view bytes, const std::vector<std::string>& photoNames,
                               const std::string& subject) {
    const auto refuse = [&](const std::string& cause, const std::string& remedy) {
        throw Error({.code = "bad_positions", .subject = subject, .cause = cause, .remedy = remedy});
    };
    const PhotoIndex photos(photoNames);
    PositionList list;
    std::map<int, PositionList::Entry> byPhoto;
    std::map<std::string, std::vector<std::string>> passedOver;
    bool isNorthFirst = false;
    int number = 0;
    std::istringstream stream = linesOfList(bytes, subject);
    for (std::string whole; std::getline(stream, whole);) {
        std::string_view line = trimmed(whole);
        const auto passOver = [&, at = ++number](const char* why) {
            passedOver[why].push_back(std::to_string(at));
        };
        if (line.size() > kLongestLine)
            refuse(fmt::format("line {} is too long", number), "Check that this is the list of positions.");
        if (line.find_first_not_of(" \t;,") == std::string_view::npos) continue;
        const bool hasDigits = line.find_first_of("0123456789") != std::string_view::npos;
        if (byPhoto.empty() && !hasDigits) isNorthFirst |= hasNorthFirst(lowerCase(line));
        if (line.starts_with('#') || !hasDigits) continue;
        const std::optional<int> photo = photos.take(line);
        if (list.system.empty() && photo)
            refuse("its first line does not name a coordinate system",
                   "Start it with a line such as \"EPSG:4326\" or \"WGS84 UTM 32N\".");
        if (list.system.empty()) {
            list.system = systemIn(line);
        } else if (!photo || photo == PhotoIndex::kAmbiguous) {
            passOver(photo ? "several photos have that name; give the folder too"
                           : "no photo in use has that name");
        } else if (const auto cells = cellsOf(line); cells.empty() || !cells[X] || !cells[Y]) {
            passOver("it is not \"photo x y z\"");
        } else if (*cells[X] == 0 && *cells[Y] == 0) {
            passOver("the position is 0, 0");
        } else {
            const Vec3d position{*cells[isNorthFirst ? Y : X], *cells[isNorthFirst ? X : Y],
                                 cells[Z].value_or(0)};
            const PositionList::Entry entry{*photo, position, position.z != 0,
                                            statedDeviationM(cells[Across]),
                                            statedDeviationM(cells[Vertical])};
            if (byPhoto.try_emplace(*photo, entry).first->second.position != position)
                passOver("an earlier line gives that photo another position");
        }
    }
    if (byPhoto.empty())
        refuse(
            "it gives no position to a photo of this project",
            "Write a line \"photo x y z\" for each, with the photo's file name, or set gps.file to nothing.");
    for (const auto& [photo, entry] : byPhoto) list.entries.push_back(entry);
    for (const auto& [why, lines] : passedOver)
        list.warnings.push_back(
            {"bad_positions", fmt::format("{} {} of {} {} left out: {}.", lines.size() > 1 ? "Lines" : "Line",
                                          someOf(lines), subject, lines.size() > 1 ? "are" : "is", why)});
    return list;
}

}  // namespace maquette
