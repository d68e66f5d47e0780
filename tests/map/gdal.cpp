#include "tests/map/gdal.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>
#include <QStandardPaths>
#include <cstring>

#include "core/io/file.h"
#include "tests/support/scratch.h"

namespace maquette::test {

bool hasGdal() {
    return !QStandardPaths::findExecutable("gdalinfo").isEmpty();
}

QString runGdal(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(program, arguments);
    process.waitForFinished(-1);
    return process.readAll();
}

template <class T>
GdalRaster<T> readWithGdal(const std::filesystem::path& path, int overview) {
    const QStringList level =
        overview < 0 ? QStringList() : QStringList{"-oo", QString("OVERVIEW_LEVEL=%1").arg(overview)};
    // Of any site's grid, gdalinfo first says that it has no ellipsoid.
    const QString said = runGdal("gdalinfo", level + QStringList{"-json", path.c_str()});
    const bool isGrid = said.contains("ENGCRS");
    GdalRaster<T> raster{QJsonDocument::fromJson(said.mid(isGrid ? said.indexOf('{') : 0).toUtf8()).object()};
    const Scratch scratch;
    const QString complaints =
        runGdal("gdal_translate", level + QStringList{"-q", "-of", "ENVI", "-co", "INTERLEAVE=BIP",
                                                      path.c_str(), (scratch / "raw").c_str()});
    if (raster.info.isEmpty() || !complaints.isEmpty()) {
        qWarning() << complaints;
        return {};
    }
    const QJsonObject& info = raster.info;
    raster.pixels = Image<T>(info["size"][0].toInt(), info["size"][1].toInt());
    raster.corner = {info["geoTransform"][0].toDouble(), info["geoTransform"][3].toDouble()};
    raster.pixelSize = info["geoTransform"][1].toDouble();
    const std::string bytes = readFile(scratch / "raw");
    std::memcpy(static_cast<void*>(raster.pixels.pixels.data()), bytes.data(),
                minOf(bytes.size(), raster.pixels.pixels.size() * sizeof(T)));
    return raster;
}

template GdalRaster<float> readWithGdal(const std::filesystem::path&, int);
template GdalRaster<Rgba8> readWithGdal(const std::filesystem::path&, int);

}  // namespace maquette::test
