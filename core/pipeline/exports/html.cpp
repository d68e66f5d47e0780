#include "core/pipeline/exports/html.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cmath>

#include "core/io/base64.h"

namespace maquette::html {
namespace {

const char* alignmentOf(const std::string& heading) {
    return heading.starts_with('#') ? R"( class="number")" : "";
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string result;
    for (const char byte : utf8::replace_invalid(text))
        if (std::string_view("<>&\"'").find(byte) == std::string_view::npos)
            result += byte;
        else
            result += fmt::format("&#{};", int(byte));
    return result;
}

std::string dataUrl(std::string_view jpeg) {
    return "data:image/jpeg;base64," + base64(jpeg);
}

std::string number(double value) {
    const bool inFull = (value == std::floor(value) || std::abs(value) >= 1000) && std::abs(value) < 1e12;
    return inFull ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string words(std::string name) {
    std::replace(name.begin(), name.end(), '_', ' ');
    return name;
}

void Table::add(const std::vector<std::string>& cells, const char* style) {
    rows_ += *style == 0 ? "<tr>" : fmt::format(R"(<tr class="{}">)", style);
    for (std::size_t i = 0; i < headings_.size(); ++i)
        rows_ += fmt::format("<td{}>{}</td>", alignmentOf(headings_[i]), escaped(cells.at(i)));
    rows_ += "</tr>\n";
}

std::string Table::markup() const {
    if (rows_.empty()) return {};
    std::string head;
    for (const std::string& heading : headings_)
        head += fmt::format("<th{}>{}</th>", alignmentOf(heading),
                            escaped(heading.substr(heading.starts_with('#') ? 1 : 0)));
    return "<table>\n<tr>" + head + "</tr>\n" + rows_ + "</table>\n";
}

std::string section(std::string_view title, const std::string& body) {
    return body.empty() ? "" : fmt::format("<section>\n<h2>{}</h2>\n{}</section>\n", escaped(title), body);
}

}  // namespace maquette::html
