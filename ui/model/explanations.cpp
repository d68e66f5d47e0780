#include "ui/model/explanations.h"

#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {

QString explanationOf(const std::string& stage, const std::string& phase, const std::string& projectKind) {
    static const QStringList lines = QString(theme::resource("explanations.txt")).split('\n');
    for (const QString& key :
         {toQt(projectKind + '/' + stage + '.' + phase + ": "), toQt(stage + '.' + phase + ": "),
          toQt(projectKind + '/' + stage + ": "), toQt(stage + ": ")})
        for (const QString& line : lines)
            if (line.startsWith(key)) return line.mid(key.size());
    return {};
}

}  // namespace maquette
