#include "core/io/control_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/io/photo_lists.h"

namespace maquette {
namespace {

constexpr std::size_t kMostWarnings = 20;

/// Removes the first field from the line and returns it.
std::string takeField(std::string_view& line, std::string_view separators) {
    line.remove_prefix(std::min(line.find_first_not_of(separators), line.size()));
    std::string field(line.substr(0, line.find_first_of(separators)));
    line.remove_prefix(field.size());
    std::erase(field, '"');
    return field;
}

struct Row {
    std::array<double, 5> numbers{};
    bool hasHeight = true;
    std::string_view rest;  ///< The photo, and perhaps the point's name.
};

std::optional<Row> parseRow(std::string_view line, std::string_view separators) {
    Row row;
    for (std::size_t column = 0; column < row.numbers.size(); ++column) {
        const std::string field = takeField(line, separators);
        if (column == 2 && lowerCase(field) == "nan") {
            row.hasHeight = false;
            continue;
        }
        const std::optional<double> number = listedNumber(field);
        if (!number) return {};
        row.numbers[column] = *number;
    }
    row.rest = line.substr(std::min(line.find_first_not_of(" \t;,"), line.size()));
    return row;
}

/// Commas separate fields only where they cannot be decimal commas.
std::optional<Row> parseRow(std::string_view line) {
    const std::optional<Row> row = parseRow(line, " \t;");
    return row ? row : parseRow(line, " \t;,");
}

/// The lines of one point repeat its coordinates.
void addMark(ControlList& list, const Row& row, int photo) {
    const Vec3d position{row.numbers[0], row.numbers[1], row.numbers[2]};
    auto point = std::find_if(list.points.begin(), list.points.end(),
                              [&](const ControlList::Point& known) { return known.position == position; });
    if (point == list.points.end()) {
        std::string_view rest = row.rest;
        std::string name = takeField(rest, " \t;,");
        if (name.empty() || name.starts_with('#')) name = fmt::format("point-{}", list.points.size() + 1);
        point = list.points.insert(point, {name, position, row.hasHeight});
    }
    std::erase_if(point->marks, [photo](const ControlList::Mark& mark) { return mark.photo == photo; });
    point->marks.push_back({photo, {row.numbers[3], row.numbers[4]}});
}

}  // namespace

ControlList parseControlList(std::string_view bytes, const std::vector<std::string>& photoNames,
                             const std::string& subject) {
    const auto refuse = [&](const std::string& cause, const std::string& remedy) {
        throw Error({.code = "bad_control", .subject = subject, .cause = cause, .remedy = remedy});
    };
    const PhotoIndex photos(photoNames);
    ControlList list;
    std::istringstream lines = linesOfList(bytes, subject);
    int number = 0, markCount = 0, ambiguousCount = 0;
    std::set<std::string> ambiguous;
    for (std::string whole; std::getline(lines, whole);) {
        const std::string_view line = trimmed(whole);
        const auto passOver = [&, at = ++number](const char* why) {
            if (list.warnings.size() < kMostWarnings)
                list.warnings.push_back({"bad_control", fmt::format("Line {} of {} {}.", at, subject, why)});
        };
        if (line.find_first_not_of(" \t;,") == std::string_view::npos || line.starts_with('#')) continue;
        if (line.size() > kLongestListLine || list.points.size() > ControlList::kMostPoints)
            refuse(fmt::format("line {} is too long, or comes after {} points", number,
                               ControlList::kMostPoints),
                   "Check that this is the list of control points.");
        std::optional<Row> row = parseRow(line);
        if (list.system.empty() && row)
            refuse("its first line does not name a coordinate system",
                   "Start it with a line such as \"EPSG:25832\" or \"WGS84 UTM 32N\".");
        if (list.system.empty()) {
            list.system = systemIn(line);
        } else if (!row) {
            const bool isHeading = line.find_first_of("0123456789") == std::string_view::npos;
            if (!isHeading) passOver("is not \"x y z column row photo\", and is left out");
        } else if (const std::optional<int> photo = photos.take(row->rest); photo == PhotoIndex::kAmbiguous) {
            ++ambiguousCount;
            ambiguous.emplace(row->rest);
            passOver("fits several photos, and is left out: give the photo's folder too");
        } else if (photo) {
            ++markCount;
            addMark(list, *row, *photo);
        } else {
            passOver("names no photo that is in use, and is left out");
        }
    }
    if (ambiguousCount > markCount)
        refuse("more than one photo is named " + someOf({ambiguous.begin(), ambiguous.end()}),
               "Write each photo with its folder, as `maquette check` lists it.");
    if (list.points.empty())
        refuse("it marks no point in a photo of this project",
               "Write a line \"x y z column row photo name\" for each mark, with the photo's file name.");
    return list;
}

}  // namespace maquette
