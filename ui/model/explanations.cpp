#include "ui/model/explanations.h"

#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {

QString explanationOf(const std::string& stageName, const std::string& phase,
                      const std::string& projectKind) {
    // A capture's own cloud is made just as that of a project with nothing else.
    const std::string stage =
        stageName.starts_with("fuse:") ? "cloud" : stageName.substr(0, stageName.find(':'));
    static const QStringList lines = QString(theme::resource("explanations.txt")).split('\n');
    for (const QString& key :
         {toQt(projectKind + '/' + stage + '.' + phase + ": "), toQt(stage + '.' + phase + ": "),
          toQt(projectKind + '/' + stage + ": "), toQt(stage + ": ")})
        for (const QString& line : lines)
            if (line.startsWith(key)) return line.mid(key.size());
    return {};
}

}  // namespace maquette
