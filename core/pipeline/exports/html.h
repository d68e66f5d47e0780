#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace maquette::html {

/// Text for an element or a quoted attribute. Bytes that are not UTF-8 become replacement characters.
[[nodiscard]] std::string escaped(std::string_view text);

/// A JPEG file as the source of an image.
[[nodiscard]] std::string dataUrl(std::string_view jpeg);

/// Whole numbers in full, others to four digits.
[[nodiscard]] std::string number(double value);

/// "seam_step" as "seam step".
[[nodiscard]] std::string words(std::string name);

/// Headings and cells are plain text. A heading that starts with '#' has numbers under it.
class Table {
public:
    explicit Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}

    /// `style` is a class of the report's style sheet.
    void add(const std::vector<std::string>& cells, const char* style = "");
    /// Empty without rows.
    [[nodiscard]] std::string markup() const;

private:
    std::vector<std::string> headings_;
    std::string rows_;
};

/// Empty without a body.
[[nodiscard]] std::string section(std::string_view title, const std::string& body);

}  // namespace maquette::html
