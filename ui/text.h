#pragma once

#include <QStringList>
#include <filesystem>
#include <string>
#include <vector>

namespace maquette {

[[nodiscard]] inline QString toQt(const std::string& text) {
    return QString::fromStdString(text);
}

[[nodiscard]] inline std::filesystem::path toPath(const QString& text) {
    return text.toStdString();
}

[[nodiscard]] std::vector<std::filesystem::path> toPaths(const QStringList& texts);

[[nodiscard]] QString capitalized(const QString& text);
/// "max_error" becomes "Max error".
[[nodiscard]] QString titleOf(const std::string& name);
/// "40 ms", "2.5 s", "3 min 20 s".
[[nodiscard]] QString durationText(double seconds);
/// "950", "12,400", "3.1 M".
[[nodiscard]] QString countText(double count);
/// A tool tip that wraps, and that shows any text as it is.
[[nodiscard]] QString plainTip(const QString& text);

}  // namespace maquette
