#include "tests/cli/program.h"

#include <QCoreApplication>
#include <QJsonDocument>
#include <QVariant>

namespace maquette::test {

QStringList Outcome::column(const QString& list, const QString& field) const {
    QStringList values;
    for (const auto& element : json[list].toArray())
        values << element.toObject()[field].toVariant().toString();
    return values;
}

Program::Program(const std::filesystem::path& folder, const QStringList& arguments,
                 const std::function<void()>& restrict) {
    process_.setChildProcessModifier(restrict);
    process_.setWorkingDirectory(QString::fromStdString(folder.string()));
    process_.start(QCoreApplication::applicationDirPath() + "/maquette", arguments);
    process_.waitForStarted();
}

Outcome Program::finish() {
    process_.waitForFinished(-1);
    const QByteArray output = process_.readAllStandardOutput();
    return {process_.exitStatus() == QProcess::NormalExit ? process_.exitCode() : -1,
            QJsonDocument::fromJson(output).object(), output, process_.readAllStandardError()};
}

Outcome runJson(const std::filesystem::path& folder, const QStringList& arguments) {
    return Program(folder, arguments + QStringList{"--json"}).finish();
}

}  // namespace maquette::test
