#include "core/io/control_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "core/base/text.h"
#include "core/io/photo_lists.h"

namespace maquette {
namespace {

using Fields = std::vector<std::string>;

Fields split(std::string_view line, std::string_view separators) {
    Fields fields(1);
    bool isQuoted = false;
    for (const char letter : line) {
        if (letter == '"')
            isQuoted = !isQuoted;
        else if (!isQuoted && separators.find(letter) != std::string_view::npos)
            fields.emplace_back();
        else
            fields.back() += letter;
    }
    for (std::string& field : fields) field = std::string(trimmed(field));
    if (separators.starts_with(' ')) std::erase(fields, "");
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
    return fields;
}

std::optional<double> numberIn(const Fields& fields, std::size_t index) {
    return index < fields.size() ? listedNumber(fields[index]) : std::nullopt;
}

std::optional<ControlList::Point> pointAt(const Fields& fields, std::size_t first) {
    const auto x = numberIn(fields, first), y = numberIn(fields, first + 1), z = numberIn(fields, first + 2);
    if (!x || !y || fields.size() < first + 3 || (!z && lowerCase(fields[first + 2]) != "nan")) return {};
    const std::string name = first == 1 ? fields[0] : fields.size() > 3 ? fields[3] : "";
    return ControlList::Point{controlName(name), {*x, *y, z.value_or(0)}, z.has_value()};
}

/// Commas come last, as they may be decimal ones.
constexpr const char* kSeparators[] = {";", "\t", " \t", ","};

std::optional<ControlList::Point> pointIn(std::string_view line) {
    for (const char* separators : kSeparators) {
        const Fields fields = split(line, separators);
        // A name may be a number, but then it has no decimals.
        const bool startsWithName =
            !fields.empty() && (!numberIn(fields, 0) || fields[0].find_first_of(".,") == std::string::npos);
        if (const auto point = startsWithName ? pointAt(fields, 1) : std::nullopt) return point;
        if (const auto point = pointAt(fields, 0)) return point;
    }
    return {};
}

bool isMark(std::string_view line) {
    return std::ranges::any_of(kSeparators, [&](const char* separators) {
        const Fields fields = split(line, separators);
        return fields.size() > 5 && pointAt(fields, 0) && numberIn(fields, 3) && numberIn(fields, 4) &&
               !numberIn(fields, 5);
    });
}

/// Where the name, x, y and z stand. The name's may lie past the last field.
using Columns = std::array<std::size_t, 4>;

/// Nothing unless the line is a row of headings.
std::optional<Columns> columnsIn(std::string_view line) {
    if (line.find("[\"") != std::string_view::npos) return {};  // A system in WKT names its axes too.
    for (const char* separators : {";", "\t", ",", " \t"}) {
        Fields fields = split(lowerCase(line), separators);
        if (separators[0] == ' ')
            std::erase_if(fields, [](const std::string& one) { return one.find_first_of("([") == 0; });
        const auto find = [&](std::initializer_list<std::string_view> words) {
            for (const std::string_view word : words)
                for (std::size_t i = 0; i < fields.size(); ++i)
                    for (const std::string& part : split(fields[i], " /([_"))
                        if (word.size() > 2 ? part.starts_with(word) : part == word) return i;
            return fields.size();
        };
        Columns columns{find({"name", "label", "id", "point"}), find({"east", "lon", "x", "e"}),
                        find({"north", "lat", "y", "n"}), find({"height", "elev", "alt", "z", "h"})};
        if (std::set{columns[1], columns[2], columns[3], fields.size()}.size() < 4) continue;
        if (columns[0] == fields.size()) columns[0] = 0;
        while (std::ranges::count(columns, columns[0]) > 1) ++columns[0];
        return columns;
    }
    return {};
}

std::optional<ControlList::Point> pointIn(std::string_view line, const std::optional<Columns>& columns) {
    if (line.starts_with('+')) return {};
    if (!columns) return pointIn(line);
    for (const char* separators : kSeparators) {
        const Fields fields = split(line, separators);
        Fields ordered;
        for (const std::size_t column : *columns)
            ordered.push_back(column < fields.size() ? fields[column] : "");
        if (auto point = pointAt(ordered, 1)) return point;
    }
    return {};
}

}  // namespace

std::string controlName(std::string_view name) {
    std::string plain(trimmed(name));
    std::ranges::replace_if(
        plain,
        [](unsigned char letter) {
            return letter <= ' ' || std::string_view(",;\"#").find(char(letter)) != std::string_view::npos;
        },
        '_');
    return plain;
}

ControlList parseControlTable(std::string_view bytes, const std::vector<std::string>& photoNames,
                              const std::string& system, const std::string& subject) {
    const auto refuse = [&](const std::string& cause, const std::string& remedy) {
        throw Error({.code = "bad_control", .subject = subject, .cause = cause, .remedy = remedy});
    };
    constexpr const char* kLayout = "Write a line \"name x y z\" for each point.";
    std::istringstream lines = linesOfList(bytes, subject);
    ControlList list;
    std::optional<Columns> columns;
    bool isPastHeadings = false;
    int number = 0;
    for (std::string whole; std::getline(lines, whole);) {
        ++number;
        const std::string_view line = trimmed(whole);
        if (line.find_first_not_of(" \t;,") == std::string_view::npos) continue;
        if (line.starts_with('#')) {
            if (list.points.empty() && !columns) columns = columnsIn(trimmed(line.substr(1)));
        } else if (list.points.empty() && isMark(line)) {
            const std::string text = lines.str();
            return parseControlList(list.system.empty() && !system.empty() ? system + '\n' + text : text,
                                    photoNames, subject);
        } else if (std::optional<ControlList::Point> point = pointIn(line, columns)) {
            if (lowerCase(point->name) == "total") refuse(fmt::format("line {} is a total", number), kLayout);
            if (point->name.empty()) point->name = fmt::format("point-{}", list.points.size() + 1);
            if (std::ranges::count(list.points, point->name, &ControlList::Point::name) > 0)
                refuse(fmt::format("line {} names {} again", number, point->name), "Give each point once.");
            if (list.points.size() == ControlList::kMostPoints)
                refuse(fmt::format("it has over {} points", ControlList::kMostPoints), kLayout);
            list.points.push_back(*point);
        } else if (const auto found = columnsIn(line);
                   found && list.points.empty() && !line.starts_with('+')) {
            columns = found;
            isPastHeadings = true;
        } else if (list.points.empty() && line.find_first_of("0123456789") == std::string_view::npos &&
                   (isPastHeadings || !system.empty() || !list.system.empty() || line.starts_with("sep="))) {
            continue;  // A title, or a row of units.
        } else if (list.points.empty() && list.system.empty() && !isPastHeadings) {
            list.system = line.substr(0, line.find_last_not_of(" \t;,") + 1);
            if (list.system.starts_with('"')) std::erase(list.system, '"');
        } else {
            refuse(fmt::format("line {} does not have three plain numbers for a point", number),
                   fmt::format("{} Leave out units and separators of thousands.", kLayout));
        }
    }
    if (list.points.empty()) refuse("it has no points", kLayout);
    if (list.system.empty()) list.system = system;
    if (list.system.empty())
        refuse("it does not name its coordinate system",
               "Give one, such as \"EPSG:25832\" or \"WGS84 UTM 32N\", or write it in the first line.");
    return list;
}

std::string controlListText(const ControlList& list, const std::vector<std::string>& photoNames) {
    std::string text = list.system + '\n';
    for (const auto& [name, position, hasHeight, marks] : list.points)
        for (const auto& [photo, pixel] : marks)
            text += fmt::format("{}\t{}\t{}\t{:.2f}\t{:.2f}\t{}\t{}\n", position.x, position.y,
                                hasHeight ? fmt::format("{}", position.z) : "NaN", pixel.x, pixel.y,
                                photoNames[photo], name);
    return text;
}

}  // namespace maquette
