#include "tests/support/readers.h"

#include <QJsonDocument>
#include <QProcess>

#include "tests/support/sources.h"

namespace maquette::test {
namespace {

bool runsWell(QProcess& node, const QStringList& arguments) {
    node.start("node", arguments);
    return node.waitForFinished(120'000) && node.exitStatus() == QProcess::NormalExit && node.exitCode() == 0;
}

QString script(const std::string& name) {
    return sourcePath("tests/support/" + name).c_str();
}

}  // namespace

bool hasNodeReaders() {
    QProcess node;
    static const bool has =
        std::filesystem::exists(sourcePath("tests/support")) &&
        runsWell(node, {"-e", "require.resolve('gltf-validator'); require.resolve('@loaders.gl/3d-tiles')"});
    return has;
}

QString gltfComplaints(const std::vector<std::filesystem::path>& files) {
    QStringList arguments{script("validate_gltf.js")};
    for (const std::filesystem::path& file : files) arguments << file.c_str();
    QProcess node;
    node.setProcessChannelMode(QProcess::MergedChannels);
    return runsWell(node, arguments) ? QString() : "The validator fails: " + QString(node.readAll());
}

QJsonObject readTileset(const std::filesystem::path& file) {
    QProcess node;
    node.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    return runsWell(node, {script("read_tiles.js"), file.c_str()})
               ? QJsonDocument::fromJson(node.readAll()).object()
               : QJsonObject();
}

}  // namespace maquette::test
