#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/geometry/table.h"

namespace maquette::geometry_io::table {
namespace {

constexpr std::size_t kSampleRows = 200, kMostLinesSearched = 10'000;
constexpr int kMostColumns = 1024;

bool looksLikePoint(const Row& row, std::string_view separator) {
    if (row.width() < 3 || (hasCommentMark(row.text) && !(separator == ";" && row.fields[0].empty())))
        return false;
    if (std::ranges::any_of(row.fields, namesSummary) && !row.number(0)) return false;
    // After more than a label and a code, numbers between blanks are part of a sentence.
    for (int first = 0; first + 3 <= row.width() && (separator != " " || first <= 2); ++first)
        if (row.numbersIn(first, 3) == 3) return true;
    return false;
}

/// The first rows that have three numbers side by side.
std::vector<Row> sampleOf(std::string_view text, std::string_view separator) {
    std::vector<Row> rows;
    Row row;
    for (std::size_t line = 0; !text.empty() && rows.size() < kSampleRows && line < kMostLinesSearched;
         ++line) {
        takeRow(text, separator, row);
        if (looksLikePoint(row, separator)) rows.push_back(row);
    }
    return rows;
}

/// The one that gives the most points. The plain comma comes late, since it may be decimal.
std::string_view separatorOf(const Source& source) {
    std::string_view best;
    std::size_t most = 0;
    for (const std::string_view separator : {";", "|", "\t", ", ", " ", ",", ":"}) {
        const std::size_t count = most < kSampleRows ? sampleOf(source.bytes, separator).size() : 0;
        if (count > most) best = separator;
        most = maxOf(most, count);
    }
    if (most == 0) source.refuse("it has no line with three coordinates");
    return best;
}

struct Heading {
    Row names;
    Columns columns;
    bool isSplitAtBlanks = false;
};

/// The line as the names of columns, if it names two axes or starts with the points' names.
std::optional<Heading> headingOf(std::string_view line, std::string_view separator, int width) {
    if (!trimmed(line).starts_with('#' + std::string(separator.substr(0, 1))) || separator == " " ||
        separator == "\t")
        line.remove_prefix(minOf(line.find_first_not_of("/#%! "), line.size()));
    std::optional<Heading> ofPoints;
    for (const std::string_view own : {separator, std::string_view(","), std::string_view(" ")}) {
        Heading heading{.isSplitAtBlanks = own == " "};
        std::string_view rest = line;
        takeRow(rest, own, heading.names);
        Fields& names = heading.names.fields;
        // Between blanks, the unit in "X (m)" is no column.
        if (heading.isSplitAtBlanks)
            std::erase_if(names, [](std::string_view n) { return n.find_first_of("([") == 0; });
        if (names.size() < 3 || heading.names.numbersIn(0, heading.names.width()) > 0) continue;
        heading.columns = columnsNamed(names);
        const auto axes =
            std::count_if(&heading.columns[kX], &heading.columns[kZ] + 1, [](int at) { return at >= 0; });
        if (axes == 3 || (axes == 2 && heading.names.width() == width)) return heading;
        if (namesPoints(names[0]) && heading.names.width() == width && width > 3)
            ofPoints = Heading{heading.names};
    }
    return ofPoints;
}

/// An axis whose name is unknown is the one column of numbers that is left.
void findLastAxis(const Source& source, const std::vector<Row>& rows, Heading& heading) {
    Columns& columns = heading.columns;
    int* const missing = std::find(&columns[kX], &columns[kZ] + 1, -1);
    if (missing > &columns[kZ]) return;
    std::vector<int> left;
    for (int column = 0; column < heading.names.width(); ++column)
        if (std::ranges::count(columns, column) == 0 && !namesPoints(heading.names.fields[column]) &&
            std::ranges::all_of(rows, [&](const Row& row) { return row.number(column).has_value(); }))
            left.push_back(column);
    if (left.size() != 1)
        source.refuse(fmt::format("the heading in line {} does not say which column is {}",
                                  source.lineOf(heading.names.text), "xyz"[missing - &columns[kX]]));
    *missing = left[0];
}

/// Rows that are wider than their heading may have a label in front, or decimal commas. Between blanks, a
/// heading that is wider than the rows has names of several words.
bool fitsRows(const Source& source, const Heading& heading, const std::vector<Row>& rows) {
    const int names = heading.names.width(), width = widthOf(rows);
    const Row& row = *std::ranges::find(rows, width, &Row::width);
    if (names == width || (names < width && row.numbersIn(names, width - names) == 0) ||
        (names > width && !heading.isSplitAtBlanks))
        return true;
    const Columns& columns = heading.columns;
    if (heading.isSplitAtBlanks && columns[kY] == columns[kX] + 1 && columns[kZ] > columns[kY]) return false;
    source.refuse(fmt::format("line {} has {} fields, and the heading in line {} has {}",
                              source.lineOf(row.text), width, source.lineOf(heading.names.text), names));
}

}  // namespace

Layout layoutOf(const Source& source, bool isPts) {
    Layout layout{.separator = separatorOf(source), .body = source.bytes};
    std::vector<Row> rows = sampleOf(source.bytes, layout.separator);
    // A title may hold numbers too, so the heading may lie after the first row or two.
    const char* const end = rows[minOf<std::size_t>(2, rows.size() - 1)].text.data();
    std::optional<Heading> heading;
    for (std::string_view rest = source.bytes; rest.data() < end;) {
        auto found = headingOf(takeLine(rest), layout.separator, rows.back().width());
        if (!found || (heading && heading->columns.lastAxis() >= 0 && rest.data() > rows[0].text.data()))
            continue;
        heading = std::move(found);
        layout.body = rest;
    }
    std::erase_if(rows, [&](const Row& row) { return row.text.data() < layout.body.data(); });
    const auto shapeOf = [](const Row& row) { return std::tuple(row.width(), row.numbersIn(0, 3)); };
    if (!heading && layout.separator == " " && rows.size() > 1 && !rows[0].number(0) &&
        shapeOf(rows[0]) != shapeOf(rows[1]) && rows[0].numbersIn(0, 2) < rows[1].numbersIn(0, 2))
        rows.erase(rows.begin());
    if (rows.empty()) source.refuse("it has no line with three coordinates");
    layout.width = widthOf(rows);
    if (layout.width > kMostColumns) source.refuse(fmt::format("it has more than {} columns", kMostColumns));
    if (heading && heading->columns.lastAxis() >= 0 && fitsRows(source, *heading, rows)) {
        findLastAxis(source, rows, *heading);
        layout.columns = heading->columns;
    } else {
        const bool isNumbered = heading && heading->columns.lastAxis() < 0 && rows[0].numbersIn(1, 3) == 3;
        layout.columns = columnsByValues(source, rows, isNumbered ? 1 : -1, isPts);
    }
    const int first = layout.columns.firstAxis();
    layout.numbers =
        std::ranges::find(rows, layout.width, &Row::width)->numbersIn(first, layout.width - first);
    layout.hasFractions = std::ranges::any_of(rows, [&](const Row& row) {
        return row.number(first) && row.fields[first].find_first_of(".,") != std::string_view::npos;
    });
    return layout;
}

}  // namespace maquette::geometry_io::table
