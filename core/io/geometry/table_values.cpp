#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/statistics.h"
#include "core/io/geometry/table.h"

// What the columns of a table without a heading hold, judging by its first rows.
namespace maquette::geometry_io::table {
namespace {

using Rows = std::vector<Row>;

/// As it is written: "2.0" is not.
bool isWhole(const Row& row, int column) {
    return row.number(column) &&
           row.fields[column].find_first_not_of("-0123456789") == std::string_view::npos;
}

std::ptrdiff_t fractionsIn(const Rows& rows, int column) {
    return std::ranges::count_if(rows,
                                 [&](const Row& row) { return row.number(column) && !isWhole(row, column); });
}

std::ptrdiff_t wordsIn(const Rows& rows, int column) {
    return std::ranges::count_if(rows, [&](const Row& row) { return !row.number(column); });
}

/// Whether the three values from `first` pass the test in each row that has them.
template <class Test>
bool holdsForAll(const Rows& rows, int first, const Test& test) {
    return std::ranges::all_of(rows, [&](const Row& row) {
        return first + 3 > row.width() ||
               test(Vec3d{row.number(first).value_or(NAN), row.number(first + 1).value_or(NAN),
                          row.number(first + 2).value_or(NAN)});
    });
}

bool areNormals(const Rows& rows, int first) {
    constexpr double kRounding = 0.01;  // Two decimals keep a length within it.
    return holdsForAll(rows, first,
                       [](Vec3d v) { return !(std::abs(norm(v) - 1) > kRounding) || v == Vec3d{}; }) &&
           !holdsForAll(rows, first, [](Vec3d v) { return !(norm(v) > 0); });
}

bool areColors(const Rows& rows, int first) {
    const auto within = [](Vec3d v, double top) {
        return v.x >= 0 && v.y >= 0 && v.z >= 0 && maxOf(maxOf(v.x, v.y), v.z) <= top;
    };
    const auto areLevels = [&](Vec3d v) { return within(v, 65535) && v == v.as<int>().as<double>(); };
    return holdsForAll(rows, first, areLevels) ||
           holdsForAll(rows, first, [&](Vec3d v) { return within(v, 1); });
}

[[noreturn]] void refuseAmbiguous(const Source& source, const Rows& rows, int column) {
    source.refuse(
        fmt::format("from line {} on, column {} may hold x or the points' numbers; a heading such as "
                    "\"id,x,y,z\" would tell",
                    source.lineOf(rows[0].text), column + 1));
}

/// Whether the whole numbers in this column, which could be x, number the points.
bool numbersThePoints(const Source& source, const Rows& rows, int column) {
    const int after = widthOf(rows) - column - 3;
    if (after < 1 || rows.size() < 2 || fractionsIn(rows, column) > 0) return false;
    if (wordsIn(rows, column) > 0) return wordsIn(rows, column + 3) == 0;
    if (2 * wordsIn(rows, column + 3) >= std::ssize(rows) || fractionsIn(rows, column + 1) == 0 ||
        fractionsIn(rows, column + 2) == 0)
        return false;
    if (after % 3 == 0 && (areNormals(rows, column + 3) || areColors(rows, column + 3))) return false;
    std::set<std::string_view> seen;
    for (const Row& row : rows) seen.insert(row.fields[column]);
    const bool hasThreeFractions = fractionsIn(rows, column + 3) > 0;
    if (seen.size() == rows.size() && (hasThreeFractions || rows.size() > 2)) return true;
    if (!hasThreeFractions && seen.size() < rows.size()) return false;
    refuseAmbiguous(source, rows, column);
}

/// A program that holds all columns as fractions writes the number 101 as "101.0".
void refuseIfNumbersMayBeFractions(const Source& source, const Rows& rows, int column) {
    const auto endsInZero = [](const Row& row, int at) {
        return at < row.width() && row.fields[at].ends_with(".0");
    };
    if (rows.size() < 3 || widthOf(rows) < column + 4 || (widthOf(rows) - column) % 3 == 0) return;
    std::set<std::string_view> seen;
    for (const Row& row : rows)
        if (endsInZero(row, column)) seen.insert(row.fields[column]);
    const auto isFine = [&](int at) {
        return std::ranges::any_of(rows, [&](const Row& row) {
            return row.number(at) && !isWhole(row, at) && !endsInZero(row, at);
        });
    };
    if (seen.size() == rows.size() && isFine(column + 1) && isFine(column + 2) && isFine(column + 3))
        refuseAmbiguous(source, rows, column);
}

/// Passes over the columns of labels, and then one of numbers.
int firstAxisOf(const Source& source, const Rows& rows) {
    const auto isOfLabels = [&](int column) {
        return wordsIn(rows, column) > fractionsIn(rows, column) &&
               2 * wordsIn(rows, column) >= std::ssize(rows);
    };
    int first = 0;
    while (first + 3 < widthOf(rows) && (isOfLabels(first) || isOfLabels(first + 1) || isOfLabels(first + 2)))
        ++first;
    refuseIfNumbersMayBeFractions(source, rows, first);
    return numbersThePoints(source, rows, first) ? first + 1 : first;
}

}  // namespace

int widthOf(const Rows& rows) {
    return quantile(rows, 0.5, [](const Row& row) { return row.width(); });
}

// Normals have unit length. Of the other triples that could be colours, the greyest is taken.
Columns columnsByValues(const Source& source, const Rows& rows, int first, bool isPts) {
    Columns columns;
    const auto assign = [&](Role role, int from) {
        for (int k = 0; k < 3; ++k) columns[role + k] = from + k;
    };
    assign(kX, first >= 0 ? first : firstAxisOf(source, rows));
    const int width = widthOf(rows), after = columns[kZ] + 1;
    const bool hasIntensity = isPts && (width == 4 || width == 7 || width == 10);
    if (hasIntensity) columns[roleOf(PointRecords::kIntensity)] = after;
    for (int from = width - 3; from >= after && columns[kNormalX] < 0; --from)
        if (areNormals(rows, from)) assign(kNormalX, from);
    double least = HUGE_VAL;
    for (int from = after + (hasIntensity ? 1 : 0); from + 3 <= width; ++from) {
        if ((columns[kNormalX] >= 0 && std::abs(from - columns[kNormalX]) < 3) || !areColors(rows, from))
            continue;
        const bool alphaFollows =
            std::ranges::all_of(rows, [&](const Row& row) { return row.number(from + 3) == 255; });
        double tint = alphaFollows ? -1 : 0;
        for (const Row& row : rows)
            for (int k = 0; k < 2 && !alphaFollows; ++k)
                tint += std::abs(row.number(from + k).value_or(0) - row.number(from + k + 1).value_or(0));
        if (tint < least) assign(kRed, from);
        least = minOf(least, tint);
    }
    return columns;
}

}  // namespace maquette::geometry_io::table
