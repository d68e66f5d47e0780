#include "ui/model/explanations.h"

#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {

QString explanationOf(const std::string& stage, const std::string& phase) {
    static const QStringList lines = QString(theme::resource("explanations.txt")).split('\n');
    for (const QString& key : {toQt(stage + '.' + phase + ": "), toQt(stage + ": ")})
        for (const QString& line : lines)
            if (line.startsWith(key)) return line.mid(key.size());
    return {};
}

}  // namespace maquette
