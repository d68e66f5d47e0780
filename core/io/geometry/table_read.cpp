#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/geometry/reading.h"

// Points as lines of text: XYZ, PTS, CSV and TXT.
namespace maquette::geometry_io {
namespace {

using Fields = std::vector<std::string_view>;
using Row = std::vector<double>;           ///< NaN for a field that is not a number.
using Columns = std::array<int, kNoRole>;  ///< The column of each role, or -1.
constexpr Columns kNoColumns{-1, -1, -1, -1, -1, -1, -1, -1, -1};

/// A blank as the separator stands for any run of blanks, with or without a comma before it.
void split(std::string_view line, char separator, Fields& fields) {
    fields.clear();
    const auto add = [&](std::string_view field) {
        if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
            field = field.substr(1, field.size() - 2);
        fields.push_back(field);
    };
    if (separator == ' ') {
        for (std::string_view word = takeWord(line); !word.empty(); word = takeWord(line))
            if (word != ",") add(word.ends_with(',') ? word.substr(0, word.size() - 1) : word);
        return;
    }
    bool quoted = false;
    for (std::size_t begin = 0, at = 0; at <= line.size(); ++at) {
        if (at < line.size() && line[at] == '"') quoted = !quoted;
        if (at < line.size() && (quoted || line[at] != separator)) continue;
        add(trimmed(line.substr(begin, at - begin)));
        begin = at + 1;
    }
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

Row rowOf(std::string_view line, char separator) {
    Fields fields;
    split(line, separator, fields);
    Row row;
    for (const std::string_view field : fields) row.push_back(parseReal(field).value_or(NAN));
    return row;
}

bool isComment(std::string_view line) {
    return line.empty() || line.starts_with("//") ||
           std::string_view("#%!;").find(line[0]) != std::string_view::npos;
}

/// The first separator that gives three numbers in a row. The comma comes last, since it may be decimal.
std::optional<char> separatorOf(std::string_view line) {
    for (const char separator : {';', '|', '\t', ' ', ',', ':'}) {
        const Row row = rowOf(line, separator);
        const auto numbers =
            std::search_n(row.begin(), row.end(), 3, true, [](double v, bool) { return !std::isnan(v); });
        // After more than a label and a code, they are part of a sentence.
        if (numbers != row.end() && (separator != ' ' || numbers - row.begin() <= 2)) return separator;
    }
    return {};
}

/// The first lines of points, and the lines above them.
struct Start {
    std::vector<std::string_view> heading;
    std::vector<Row> rows;
    char separator = ' ';
    std::size_t offset = 0;  ///< Of the first line of points.
};

/// Takes the first line of numbers that is shaped like the one after it, so a heading may hold numbers too.
Start startOf(const Source& source) {
    constexpr std::size_t kSampleRows = 200;
    Start start;
    std::string_view rest = source.bytes;
    const auto shapeOf = [](Row row) {
        for (double& value : row) value = std::isnan(value) ? 1 : 0;
        row.resize(3, 1);
        return row;
    };
    while (!rest.empty() && start.rows.size() < kSampleRows) {
        const std::string_view raw = takeLine(rest), line = trimmed(raw);
        const std::optional<char> separator = isComment(line) ? std::nullopt : separatorOf(line);
        if (!separator && start.rows.size() < 2 && !line.empty()) start.heading.push_back(line);
        if (!separator) continue;
        if (start.rows.size() == 1 && shapeOf(rowOf(raw, *separator)) != shapeOf(start.rows[0]))
            start.rows.clear();
        if (start.rows.empty()) {
            start.separator = *separator;
            start.offset = raw.data() - source.bytes.data();
        }
        start.rows.push_back(rowOf(raw, start.separator));
    }
    if (start.rows.empty()) source.refuse("it has no line with three coordinates");
    std::erase_if(start.heading,
                  [&](std::string_view line) { return line.data() > &source.bytes[start.offset]; });
    return start;
}

std::optional<Columns> columnsFromNames(std::string_view line, const Start& start) {
    line.remove_prefix(minOf(line.find_first_not_of("/#%! "), line.size()));
    for (const char separator : {start.separator, ',', ' '}) {
        Fields names;
        split(line, separator, names);
        // Between blanks, the unit in "X (m)" is no column.
        if (separator == ' ')
            std::erase_if(names, [](std::string_view n) { return n.find_first_of("([") == 0; });
        if (separator == ' ' && names.size() != start.rows[0].size()) continue;
        Columns columns = kNoColumns;
        for (int i = 0; i < std::ssize(names); ++i)
            if (const Role role = roleOf(names[i]);
                role != kNoRole && (columns[role] < 0 || names[i].size() == 1))
                columns[role] = i;
        if (minOf(minOf(columns[kX], columns[kY]), columns[kZ]) >= 0) return columns;
    }
    return {};
}

template <class Test>
bool holdsForAll(const std::vector<Row>& rows, int first, int count, const Test& test) {
    return first + count <= std::ssize(rows[0]) && std::ranges::all_of(rows, [&](const Row& row) {
               return first + count > std::ssize(row) || test(&row[first]);
           });
}

/// Skips labels, and whole numbers that count the points before three fractions.
int firstCoordinate(const std::vector<Row>& rows) {
    int first = 0;
    while (std::isnan(rows[0][first] + rows[0][first + 1] + rows[0][first + 2]) &&
           first + 3 < std::ssize(rows[0]))
        ++first;
    const auto whole = [](const double* v) { return *v == std::floor(*v); };
    if (first > 0 || rows[0].size() < 4 || rows.size() < 3 || rows[0].size() == 6) return first;
    for (std::size_t i = 1; i < rows.size(); ++i)
        if (rows[i].empty() || rows[i][0] != rows[i - 1][0] + 1) return 0;
    for (int column = 0; column < 4; ++column)
        if (holdsForAll(rows, column, 1, whole) != (column == 0)) return 0;
    return 1;
}

/// Normals have unit length. Of the other triples that could be colours, the greyest is taken.
Columns columnsFromValues(const std::vector<Row>& rows, bool intensityFirst) {
    Columns columns = kNoColumns;
    const auto assign = [&](Role role, int first) {
        for (int k = 0; k < 3; ++k) columns[role + k] = first + k;
    };
    const auto triple = [](const double* v) { return Vec3d{v[0], v[1], v[2]}; };
    const auto within = [](const double* v, double top) {
        return *std::min_element(v, v + 3) >= 0 && *std::max_element(v, v + 3) <= top;
    };
    const auto unit = [&](const double* v) {
        return !(std::abs(norm(triple(v)) - 1) > 0.01) || triple(v) == Vec3d{};
    };
    const auto blank = [&](const double* v) { return !(norm(triple(v)) > 0); };
    const auto fractions = [&](const double* v) { return within(v, 1); };
    const auto levels = [&](const double* v) {
        return within(v, 65535) && std::all_of(v, v + 3, [](double x) { return x == std::floor(x); });
    };

    assign(kX, firstCoordinate(rows));
    const int width = int(rows[0].size());
    for (int first = width - 3; first > columns[kZ] && columns[kNormalX] < 0; --first)
        if (holdsForAll(rows, first, 3, unit) && !holdsForAll(rows, first, 3, blank)) assign(kNormalX, first);
    double least = HUGE_VAL;
    for (int first = columns[kZ] + (intensityFirst && (width == 7 || width == 10) ? 2 : 1);
         first + 3 <= width; ++first) {
        if (columns[kNormalX] >= 0 && std::abs(first - columns[kNormalX]) < 3) continue;
        if (!holdsForAll(rows, first, 3, levels) && !holdsForAll(rows, first, 3, fractions)) continue;
        const bool alphaFollows = holdsForAll(rows, first + 3, 1, [](const double* v) { return *v == 255; });
        double tint = alphaFollows ? -1 : 0;
        for (const Row& row : rows)
            if (!alphaFollows && std::ssize(row) >= first + 3)
                tint += std::abs(row[first] - row[first + 1]) + std::abs(row[first + 1] - row[first + 2]);
        if (tint < least) assign(kRed, first);
        least = minOf(least, tint);
    }
    return columns;
}

class TableReader {
public:
    explicit TableReader(const Source& source)
        : source_(source), start_(startOf(source)), pts_(extensionOf(source.path) == ".pts") {
        columns_ = columnsFromValues(start_.rows, pts_);
        for (const std::string_view line : start_.heading) {
            columns_ = columnsFromNames(line, start_).value_or(columns_);
            if (pts_ && parseCount(line)) promised_ = *parseCount(line);
        }
    }

    Content read() {
        std::string_view rest = source_.bytes.substr(start_.offset);
        std::size_t surplus = 0;
        Fields fields;
        while (!rest.empty()) {
            const std::string_view line = takeLine(rest);
            if (isComment(trimmed(line))) continue;
            split(line, start_.separator, fields);
            // A PTS file may hold several scans, each after its count.
            if (promised_ > 0 && promised_ == count() && fields.size() == 1 && parseCount(fields[0]))
                promised_ += *parseCount(fields[0]);
            else if (promised_ > 0 && promised_ <= count())
                ++surplus;
            else
                readPoint(line, fields);
        }
        if (count() < promised_) source_.refuseCutOff(count(), promised_, "points");
        if (surplus > 0)
            content_.extras.warnings.push_back(
                {"surplus_lines", fmt::format("{}: left out {} beyond the {} that the file announces.",
                                              source_.path.filename().string(), counted(surplus, "line"),
                                              counted(promised_, "point"))});
        return std::move(content_);
    }

private:
    [[nodiscard]] std::size_t count() const { return content_.positions.size(); }

    void readPoint(std::string_view line, const Fields& fields) {
        const bool endsFile = line.data() + line.size() == source_.bytes.data() + source_.bytes.size();
        if (std::ranges::none_of(fields, [](std::string_view f) { return parseReal(f).has_value(); }) &&
            !(endsFile && trimmed(line) == "-"))
            return;
        if (endsFile && fields.size() < narrowest_ && count() > 0) source_.refuseLine(line, "is too short");
        narrowest_ = minOf(narrowest_, fields.size());
        VertexValues values{};
        for (int role = 0; role < kNoRole; ++role) {
            const bool present = columns_[role] >= 0 && columns_[role] < std::ssize(fields);
            const std::optional<double> number = present ? parseReal(fields[columns_[role]]) : std::nullopt;
            if (!number && role <= kZ) source_.refuseLine(line, "does not hold three coordinates");
            values[role] = number.value_or(0);
        }
        content_.add(values, columns_[kNormalZ] >= 0, columns_[kBlue] >= 0);
    }

    const Source& source_;
    Start start_;
    bool pts_;
    Columns columns_ = kNoColumns;
    std::size_t promised_ = 0, narrowest_ = SIZE_MAX;
    Content content_;
};

}  // namespace

Content readTable(const Source& source) {
    return TableReader(source).read();
}

}  // namespace maquette::geometry_io
