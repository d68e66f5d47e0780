#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/geometry/table.h"
#include "core/io/text_file.h"

namespace maquette::geometry_io {
namespace {

using table::Row;

class TableReader {
public:
    explicit TableReader(const Source& source)
        : source_(source),
          isPts_(extensionOf(source.path) == ".pts"),
          layout_(table::layoutOf(source, isPts_)) {
        for (int role = 0; role < kNoRole; ++role) roles_[role] = columns_[role] >= 0;
    }

    Content read() {
        std::string_view rest = layout_.body;
        for (std::string_view above(source_.bytes.data(), rest.data()); isPts_ && !above.empty();)
            promised_ = parseCount(trimmed(takeLine(above))).value_or(promised_);
        std::size_t surplus = 0;
        for (Row row; !rest.empty();) {
            table::takeRow(rest, layout_.separator, row);
            if (row.fields.empty() || isComment(row)) continue;
            // A PTS file may hold several scans, each after its count.
            if (isPts_ && promised_ == count() && row.width() == 1 && parseCount(row.fields[0]))
                promised_ += *parseCount(row.fields[0]);
            else if (promised_ > 0 && promised_ <= count())
                ++surplus;
            else
                readRow(row);
        }
        if (count() < promised_) source_.refuseCutOff(count(), promised_, "points");
        dropSumAtFoot();
        if (surplus > 0)
            warn("surplus_lines", fmt::format("left out {} beyond the {} that the file announces.",
                                              counted(surplus, "line"), counted(promised_, "point")));
        if (skipped_ > 0)
            warn("skipped_lines", fmt::format("left out {} with a total or without a point{} line {}.",
                                              counted(skipped_, "line"), skipped_ > 1 ? ", from" : ":",
                                              source_.lineOf(firstSkipped_)));
        return std::move(content_);
    }

private:
    [[nodiscard]] std::size_t count() const { return content_.positions.size(); }
    void warn(const char* code, const std::string& message) {
        content_.extras.warnings.push_back(source_.warning(code, message));
    }
    void skip(std::string_view line) {
        if (skipped_++ == 0) firstSkipped_ = line;
    }

    /// A label may be empty, or a number after "#", and a spreadsheet's error starts with that too.
    bool isComment(const Row& row) {
        if (!table::hasCommentMark(row.text)) return false;
        const std::string_view first = row.fields[0];
        if (first.empty()) return columns_.axesIn(row) == 0;
        const bool isLabelled = columns_.firstAxis() > 0 && columns_.axesIn(row) == 3;
        if (isLabelled && first.starts_with('#') && parseCount(first.substr(1))) return false;
        if (isLabelled) skip(row.text);
        return isLabelled || !(first == "#N/A" ||
                               (first.starts_with('#') && first.ends_with('!') && columns_.axesIn(row) == 2));
    }

    /// Above the first point stand titles, dates, units and counts. A row with a gap is none of those.
    [[nodiscard]] bool isTitle(const Row& row) const {
        const int axes = columns_.axesIn(row);
        if (axes == 3) return false;
        const bool isPartedByBlanks = layout_.separator == " ";
        if (isPartedByBlanks && row.width() > layout_.width) return true;
        const bool hasFraction = std::ranges::any_of(row.fields, [](std::string_view field) {
            return field.find_first_of(".,") < field.size() && parseReal(field);
        });
        const bool hasHeading = layout_.body.size() < source_.bytes.size();
        if (axes == 1) return !(hasFraction && (hasHeading || row.width() == layout_.width));
        return axes == 0 || (isPartedByBlanks && layout_.hasFractions && !hasFraction);
    }

    /// Programs that have no names for the columns number them.
    [[nodiscard]] bool numbersTheColumns(const Row& row) const {
        for (int column = columns_.firstAxis(); column < row.width(); ++column)
            if (row.fields[column] != std::to_string(column - columns_.firstAxis())) return false;
        return layout_.hasFractions && layout_.body.size() == source_.bytes.size();
    }

    /// A label with the separator in it, or none at all, would move the numbers to other columns.
    void checkWidth(const Row& row) {
        const int first = columns_.firstAxis();
        if (row.text.end() == source_.bytes.end() && row.width() < narrowest_ && count() > 0 &&
            (first == 0 && layout_.numbers == layout_.width))
            source_.refuseLine(row.text, "is too short");
        narrowest_ = minOf(narrowest_, row.width());
        if (row.width() == layout_.width) return;
        const int numbers = row.numbersIn(first, row.width() - first);
        const bool mayHaveMoved =
            row.width() > layout_.width
                ? (first > 0 && layout_.hasFractions && parseCount(row.fields[first])) ||
                      (layout_.separator == "," && !layout_.hasFractions && first == 0)
                : first > 0 && layout_.separator == " " && row.number(0);
        if (mayHaveMoved && numbers != layout_.numbers)
            source_.refuse(
                fmt::format("line {} has {} fields and most have {}, so its columns cannot be told",
                            source_.lineOf(row.text), row.width(), layout_.width));
    }

    void readRow(const Row& row) {
        const auto lastLabel = row.fields.begin() + clampTo(columns_.firstAxis(), 1, row.width());
        const auto isSummary = [](std::string_view label) {
            return label.find_first_of("0123456789") > label.size() && table::namesSummary(label);
        };
        if (std::any_of(row.fields.begin(), lastLabel, isSummary) ||
            (row.width() > layout_.width && isSummary(row.fields.back())))
            return skip(row.text);
        if (count() == 0 && isTitle(row)) return;
        if (count() == 0 && numbersTheColumns(row)) return skip(row.text);
        VertexValues values{};
        int axes = 0;
        for (int role = 0; role < kNoRole; ++role) {
            const std::optional<double> number = roles_[role] ? row.number(columns_[role]) : std::nullopt;
            values[role] = number.value_or(0);
            axes += role <= kZ && number ? 1 : 0;
        }
        if (axes == 0 && !(row.text.end() == source_.bytes.end() && trimmed(row.text) == "-")) {
            const table::Columns named = table::columnsNamed(row.fields);
            if (named.firstAxis() >= 0 && !std::equal(&named[kX], &named[kZ] + 1, &columns_[kX]))
                source_.refuseLine(row.text, "is a heading with other columns than those before it");
            if (named.firstAxis() < 0) skip(row.text);
            return;
        }
        if (axes < 3) source_.refuseLine(row.text, "does not hold three coordinates");
        checkWidth(row);
        content_.add(source_, values, roles_);
        lastLine_ = row.text;
    }

    /// A total without a label is the sum of the points above it, and lies far from all of them.
    void dropSumAtFoot() {
        if (count() < 4 || isPts_) return;
        Vec3d sum;
        double farthest = 0;
        for (std::size_t i = 0; i + 1 < count(); ++i) {
            sum += content_.positions[i];
            farthest = maxOf(farthest, norm(content_.positions[i]));
        }
        constexpr double kRounding = 1e-5;
        if (!(norm(sum - content_.positions.back()) < kRounding * norm(sum) && norm(sum) > 2 * farthest))
            return;
        content_.invalid.resize(count());
        content_.invalid.back() = content_.dropsInvalid = true;
        skip(lastLine_);
    }

    const Source& source_;
    bool isPts_;
    table::Layout layout_;
    const table::Columns& columns_ = layout_.columns;
    Roles roles_;
    std::size_t promised_ = 0, skipped_ = 0;
    int narrowest_ = INT32_MAX;
    std::string_view firstSkipped_, lastLine_;
    Content content_;
};

}  // namespace

Content readTable(const Source& source) {
    const std::optional<std::string> plain = withPlainSigns(source.bytes);
    const Source typed{source.path, plain ? std::string_view(*plain) : source.bytes, source.purpose};
    return TableReader(typed).read();
}

}  // namespace maquette::geometry_io
