#include "ui/text.h"

#include <QDir>
#include <QLocale>
#include <cmath>

namespace maquette {

std::vector<std::filesystem::path> toPaths(const QStringList& texts) {
    std::vector<std::filesystem::path> paths;
    for (const QString& text : texts) paths.push_back(toPath(QDir::cleanPath(text)));
    return paths;
}

QString capitalized(const QString& text) {
    return text.left(1).toUpper() + text.mid(1);
}

QString titleOf(const std::string& name) {
    if (name == "icp") return "ICP";
    return capitalized(toQt(name).replace('_', ' ').replace(':', ' '));
}

QString durationText(double seconds) {
    const long whole = std::lround(seconds);
    if (seconds < 0.1) return QString("%1 ms").arg(std::lround(seconds * 1000));
    if (seconds < 9.95) return QString("%1 s").arg(seconds, 0, 'f', 1);
    if (whole < 60) return QString("%1 s").arg(whole);
    if (whole < 3600) return QString("%1 min %2 s").arg(whole / 60).arg(whole % 60);
    return QString("%1 h %2 min").arg(whole / 3600).arg(whole / 60 % 60);
}

QString countText(double count) {
    if (count >= 1e6) return QString("%1 M").arg(count / 1e6, 0, 'f', 1);
    return QLocale(QLocale::English).toString(qlonglong(std::llround(count)));
}

QString plainTip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

}  // namespace maquette
