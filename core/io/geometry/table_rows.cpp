
#include "core/base/text.h"
#include "core/io/geometry/table.h"

namespace maquette::geometry_io::table {
namespace {

/// "5,205,000.12", "5.205.000,12", "5 205 000,12" or "5'205'000".
std::optional<double> parseGrouped(std::string_view word) {
    const std::size_t first = word.find_first_of(",. '");
    if (first == 0 || first > 4) return {};
    std::string plain(word.substr(0, first));
    std::size_t at = first;
    for (; at + 4 <= word.size() && word[at] == word[first]; at += 4) plain += word.substr(at + 1, 3);
    const bool endsWell =
        at == word.size() || (word[at] != word[first] && (word[at] == '.' || word[at] == ','));
    if (at == first || !endsWell || plain.find_first_not_of("0123456789", 1) != std::string::npos) return {};
    return parseReal(plain.append(word.substr(at)));
}

/// Past the quote that closes the one at the start of `text`, or 0.
std::size_t endOfQuote(std::string_view text) {
    constexpr std::size_t kLongestField = 4096;
    text = text.substr(0, text.starts_with('"') ? kLongestField : 0);
    std::size_t at = text.find('"', 1);
    while (at < text.size() && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
    return at < text.size() ? at + 1 : 0;
}

void splitAtBlanks(std::string_view line, Fields& fields) {
    while (!(line = trimmed(line)).empty()) {
        if (const std::size_t end = endOfQuote(line); end > 0) {
            fields.push_back(trimmed(line.substr(1, end - 2)));
            line.remove_prefix(end);
        } else if (const std::string_view word = takeWord(line); !word.empty() && word != ",") {
            fields.push_back(word.ends_with(',') ? word.substr(0, word.size() - 1) : word);
        }
    }
}

}  // namespace

std::optional<double> Row::number(int column) const {
    if (column < 0 || column >= width()) return {};
    const std::optional<double> plain = parseReal(fields[column]);
    return plain ? plain : parseGrouped(fields[column]);
}

int Row::numbersIn(int first, int count) const {
    int found = 0;
    for (int column = first; column < first + count; ++column) found += number(column) ? 1 : 0;
    return found;
}

void takeRow(std::string_view& text, std::string_view separator, Row& row) {
    row.fields.clear();
    const std::string_view whole = text;
    std::string_view line = row.text = takeLine(text);
    // A spreadsheet that holds each line in one cell puts all of it in quotes.
    if (const std::string_view cell = trimmed(line); cell.size() > 2 && endOfQuote(cell) == cell.size())
        line = cell.substr(1, cell.size() - 2);
    if (separator == " ") return splitAtBlanks(line, row.fields);
    for (bool isLast = false; !isLast;) {
        while (line.starts_with(' ')) line.remove_prefix(1);
        const std::size_t quoted = endOfQuote(whole.substr(line.data() - whole.data()));
        const char* const rowEnd = whole.data() + whole.size();
        if (const char* const after = line.data() + quoted;
            quoted > line.size() && !line.empty() && std::string_view(after, rowEnd).starts_with(separator)) {
            text = {after, rowEnd};
            line = {line.data(), takeLine(text).end()};
            row.text = {whole.data(), line.end()};
        }
        const bool isQuoted = quoted > 0 && quoted <= line.size();
        const std::size_t end = line.find(separator, isQuoted ? quoted : 0);
        row.fields.push_back(trimmed(isQuoted ? line.substr(1, quoted - 2) : line.substr(0, end)));
        isLast = end == std::string_view::npos;
        if (!isLast) line.remove_prefix(end + separator.size());
    }
    if (separator == ", " && row.fields.back().ends_with(',')) row.fields.back().remove_suffix(1);
    while (!row.fields.empty() && row.fields.back().empty()) row.fields.pop_back();
}

bool hasCommentMark(std::string_view line) {
    line = trimmed(line);
    return line.starts_with("//") || line.substr(0, 1).find_first_of("#%!;") == 0;
}

}  // namespace maquette::geometry_io::table
