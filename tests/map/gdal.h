#pragma once

#include <QJsonObject>
#include <QStringList>
#include <filesystem>

#include "core/base/image.h"
#include "core/base/vec.h"

// Our files as GDAL's programs read them.
namespace maquette::test {

[[nodiscard]] bool hasGdal();
/// What the program prints, its complaints included.
[[nodiscard]] QString runGdal(const QString& program, const QStringList& arguments);

template <class T>
struct GdalRaster {
    QJsonObject info;
    Image<T> pixels;
    Vec2d corner;
    double pixelSize = 1;

    [[nodiscard]] Vec2d placeOf(int x, int y) const { return corner + Vec2d{x + 0.5, -y - 0.5} * pixelSize; }
    [[nodiscard]] T at(Vec2d place) const {
        return pixels.view().clamped(int((place.x - corner.x) / pixelSize),
                                     int((corner.y - place.y) / pixelSize));
    }
    [[nodiscard]] QString wkt() const { return info["coordinateSystem"]["wkt"].toString(); }
    [[nodiscard]] QString layout() const { return info["metadata"]["IMAGE_STRUCTURE"]["LAYOUT"].toString(); }
};

/// `T` is float or Rgba8. `overview` counts from 0; -1 is the raster itself. It is empty if GDAL complains.
template <class T>
[[nodiscard]] GdalRaster<T> readWithGdal(const std::filesystem::path& path, int overview = -1);

}  // namespace maquette::test
