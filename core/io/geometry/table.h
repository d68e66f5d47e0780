#pragma once

#include "core/io/geometry/reading.h"

// Points as lines of text: XYZ, PTS, CSV and TXT.
namespace maquette::geometry_io::table {

using Fields = std::vector<std::string_view>;

/// One line, or several where a quoted field holds line breaks.
struct Row {
    std::string_view text;
    Fields fields;  ///< Without quotes and blanks, and without the empty ones at the end.

    /// Takes groups of digits too, where they cannot be decimals.
    [[nodiscard]] std::optional<double> number(int column) const;
    [[nodiscard]] int width() const { return int(fields.size()); }
    [[nodiscard]] int numbersIn(int first, int count) const;
};

/// Removes the first row from `text`. The separator " " stands for any run of blanks, with or without a comma
/// before it.
void takeRow(std::string_view& text, std::string_view separator, Row& row);
[[nodiscard]] bool hasCommentMark(std::string_view line);

/// The column of each role, or -1.
struct Columns : std::array<int, kNoRole> {
    Columns() { fill(-1); }
    [[nodiscard]] int firstAxis() const { return minOf(minOf(at(kX), at(kY)), at(kZ)); }
    [[nodiscard]] int lastAxis() const { return maxOf(maxOf(at(kX), at(kY)), at(kZ)); }
    [[nodiscard]] int axesIn(const Row& row) const {
        return row.numbersIn(at(kX), 1) + row.numbersIn(at(kY), 1) + row.numbersIn(at(kZ), 1);
    }
};

/// What the names of a heading say; some of the three axes may be missing.
[[nodiscard]] Columns columnsNamed(const Fields& names);
/// Whether a column of this name holds the points' names or numbers.
[[nodiscard]] bool namesPoints(std::string_view name);
/// Whether it is "Total", "Mean" or the like.
[[nodiscard]] bool namesSummary(std::string_view label);

/// That of most of the rows, of which there is at least one.
[[nodiscard]] int widthOf(const std::vector<Row>& rows);
/// The columns of a table without a heading. `first` is that of x, or -1 to find it.
[[nodiscard]] Columns columnsByValues(const Source& source, const std::vector<Row>& rows, int first,
                                      bool isPts);

struct Layout {
    std::string_view separator;
    Columns columns;
    std::string_view body;  ///< The text after the heading.
    int width = 0;          ///< That of most rows.
    int numbers = 0;        ///< How many of their fields are numbers, from the first axis on.
    bool hasFractions = false;
};
[[nodiscard]] Layout layoutOf(const Source& source, bool isPts);

}  // namespace maquette::geometry_io::table
