#include "core/io/position_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/io/exif.h"
#include "core/io/photo_lists.h"

namespace maquette {
namespace {

constexpr std::size_t kMostCells = 32, kAbsent = kMostCells;

/// Those after the photo's name, in lower case. The first separator is the line's.
std::vector<std::string> cellsOf(std::string_view line) {
    const std::size_t mark = line.find_first_not_of(' ');
    const bool isMarked = mark < line.size() && line.find_first_of(",;\t") == mark;
    const std::string_view separator = isMarked ? line.substr(mark, 1) : " \t";
    if (isMarked) line.remove_prefix(mark + 1);
    std::vector<std::string> cells;
    while (!trimmed(line).empty() && cells.size() < kMostCells) {
        if (!isMarked) line = trimmed(line);
        const std::size_t end = line.find_first_of(separator, line.starts_with('"') ? line.find('"', 1) : 0);
        std::string& cell = cells.emplace_back(lowerCase(trimmed(line.substr(0, end))));
        line.remove_prefix(end < line.size() ? end + 1 : line.size());
        std::erase(cell, '"');
    }
    cells.resize(kAbsent + 1);
    return cells;
}

struct Columns {
    std::size_t east = 0, north = 1, height = 2, across = 6, vertical = 7;
};

/// Nothing unless the line is a heading that names both coordinates.
std::optional<Columns> columnsIn(std::string_view heading) {
    heading.remove_prefix(std::min(heading.find_first_not_of("# \t"), heading.size()));
    const std::vector<std::string> labels =
        cellsOf(heading.substr(std::min(heading.find_first_of(" \t;,"), heading.size())));
    const auto columnOf = [&](const char* letter, std::initializer_list<const char*> words) {
        const auto fits = [&](const std::string& label) {
            return label == letter || std::ranges::any_of(words, [&](const char* word) {
                       return label.find(word) != std::string::npos;
                   });
        };
        return std::size_t(std::find_if(labels.begin(), labels.end() - 1, fits) - labels.begin());
    };
    const Columns columns{columnOf("x", {"lon", "lng", "east"}), columnOf("y", {"lat", "north"}),
                          columnOf("z", {"alt", "height", "elev"})};
    if (columns.east == kAbsent || columns.north == kAbsent || columns.east == columns.north) return {};
    // Labels with blanks in them do not line up with their columns, and so tell only the order.
    if (heading.find_first_of(",;\t") == std::string_view::npos && maxOf(columns.east, columns.north) > 1 &&
        columns.height > maxOf(columns.east, columns.north))
        return columns.east < columns.north ? Columns{} : Columns{1, 0};
    const bool isUsual =
        maxOf(columns.east, columns.north) == 1 && (columns.height == 2 || columns.height == kAbsent);
    return isUsual ? Columns{columns.east, columns.north}
                   : Columns{columns.east, columns.north, columns.height, kAbsent, kAbsent};
}

std::optional<PositionList::Entry> entryIn(std::string_view line, const Columns& columns, int photo) {
    const std::vector<std::string> cells = cellsOf(line);
    const auto east = listedNumber(cells[columns.east]), north = listedNumber(cells[columns.north]),
               height = listedNumber(cells[columns.height]);
    if (!east || !north || (!height && !cells[columns.height].empty() && cells[columns.height] != "nan"))
        return {};
    return PositionList::Entry{photo,
                               {*east, *north, height.value_or(0)},
                               height.value_or(0) != 0,
                               statedDeviationM(listedNumber(cells[columns.across])),
                               statedDeviationM(listedNumber(cells[columns.vertical]))};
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
    Columns columns;
    int number = 0;
    std::istringstream stream = linesOfList(bytes, subject);
    for (std::string whole; std::getline(stream, whole);) {
        std::string_view line = trimmed(whole);
        const auto passOver = [&, at = ++number](const char* why) {
            passedOver[why].push_back(std::to_string(at));
        };
        if (line.size() > kLongestListLine)
            refuse(fmt::format("line {} is too long", number), "Check that this is the list of positions.");
        if (line.find_first_not_of(" \t;,") == std::string_view::npos) continue;
        const bool hasDigits = line.find_first_of("0123456789") != std::string_view::npos;
        if (byPhoto.empty() && !hasDigits) columns = columnsIn(line).value_or(columns);
        if (line.starts_with('#') || (!hasDigits && byPhoto.empty())) continue;
        const std::optional<int> photo = photos.take(line);
        if (list.system.empty() && photo)
            refuse("its first line does not name a coordinate system",
                   "Start it with a line such as \"EPSG:4326\" or \"WGS84 UTM 32N\".");
        if (list.system.empty()) {
            list.system = systemIn(line);
        } else if (!photo || photo == PhotoIndex::kAmbiguous) {
            passOver(photo ? "several photos have that name; give the folder too"
                           : "no photo in use has that name");
        } else if (const auto entry = entryIn(line, columns, *photo); !entry) {
            passOver("it is not \"photo x y z\" in plain numbers");
        } else if (entry->position.x == 0 && entry->position.y == 0) {
            passOver("the position is 0, 0");
        } else if (byPhoto.try_emplace(*photo, *entry).first->second.position != entry->position) {
            passOver("an earlier line gives that photo another position");
        }
    }
    if (byPhoto.empty())
        refuse("it gives no position to a photo of this project" +
                   (passedOver.empty() ? ""
                                       : fmt::format(" (line {}: {})", passedOver.begin()->second.front(),
                                                     passedOver.begin()->first)),
               "Write a line \"photo x y z\" for each, with the photo's file name first, or set gps.file to "
               "nothing.");
    for (const auto& [photo, entry] : byPhoto) list.entries.push_back(entry);
    for (const auto& [why, lines] : passedOver)
        list.warnings.push_back(
            {"bad_positions", fmt::format("{} {} of {} {} left out: {}.", lines.size() > 1 ? "Lines" : "Line",
                                          someOf(lines), subject, lines.size() > 1 ? "are" : "is", why)});
    return list;
}

}  // namespace maquette
