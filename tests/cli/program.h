#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QProcess>
#include <filesystem>
#include <functional>

namespace maquette::test {

struct Outcome {
    int status = -1;
    QJsonObject json;
    QString output, messages;

    [[nodiscard]] QString errorCode() const { return json["error"].toObject()["code"].toString(); }
    /// One field of each element of a list, as text.
    [[nodiscard]] QStringList column(const QString& list, const QString& field) const;
};

/// The `maquette` beside the test program, run in `folder`. `restrict` runs in the new process, before it
/// starts.
class Program {
public:
    Program(const std::filesystem::path& folder, const QStringList& arguments,
            const std::function<void()>& restrict = {});
    [[nodiscard]] QProcess& process() { return process_; }
    Outcome finish();

private:
    QProcess process_;
};

/// Runs it to its end, with --json.
Outcome runJson(const std::filesystem::path& folder, const QStringList& arguments);

}  // namespace maquette::test
