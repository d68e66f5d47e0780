#include "core/io/geotiff.h"

#include <QJsonArray>

#include "core/map/grid.h"
#include "tests/map/gdal.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr Vec2i kSize{2100, 1030};  // Three blocks by two, the last of each cut short.

float heightAt(int x, int y) {
    return x < 100 && y < 50 ? kNoHeight : 100 + float(x) / 4 - float(y) / 8;
}

Rgba8 colorAt(int x, int y) {
    return x < 100 && y < 50 ? Rgba8{0, 0, 0, 0}
                             : Rgba8{std::uint8_t(x), std::uint8_t(y * 3), std::uint8_t(x ^ y)};
}

template <class T>
TiledRaster rasterOf(T (*valueAt)(int, int), Vec2i size = kSize) {
    const auto blocks = std::make_shared<std::map<std::size_t, RasterBlock>>();
    RasterBuilder<T> builder(
        size, [&](std::size_t number, RasterBlock block) { (*blocks)[number] = std::move(block); });
    for (const Vec2i place : blocksOf(size)) {
        const RasterGrid block = RasterGrid{{}, 1, size.x, size.y}.block(place);
        Image<T> pixels(block.width, block.height);
        for (int y = 0; y < block.height; ++y)
            for (int x = 0; x < block.width; ++x)
                pixels(x, y) = valueAt(place.x * kMapBlockSide + x, place.y * kMapBlockSide + y);
        builder.add(place, std::move(pixels));
    }
    return {builder.finish(),
            [blocks](std::size_t number) { return std::make_shared<const RasterBlock>(blocks->at(number)); }};
}

template <class Test>
int countWhere(Vec2i size, const Test& holds) {
    int count = 0;
    for (int y = 0; y < size.y; ++y)
        for (int x = 0; x < size.x; ++x) count += holds(x, y) ? 1 : 0;
    return count;
}

}  // namespace

class GeoTiffTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

private slots:
    void aWindowGivesBackWhatWentIn() {
        const TiledRaster raster = rasterOf(heightAt);
        QCOMPARE(raster.index.shape.levelCount(), 4);
        const Image<float> window = raster.window<float>(0, {1000, 500}, {1200, 600});
        QCOMPARE(countWhere({1100, 530},
                            [&](int x, int y) { return window(x, y) != heightAt(x + 1000, y + 500); }),
                 0);
        QVERIFY(std::isnan(window(1100, 0)) && std::isnan(window(0, 530)));
        const Image<float> quarter = raster.window<float>(2, {}, raster.index.shape.sizeAt(2));
        QVERIFY(std::isnan(quarter(3, 3)));
        QCOMPARE(quarter(520, 200), (heightAt(2080, 800) + heightAt(2083, 803)) / 2);
    }

    void gdalReadsHeightsInBothSizesOfTiff() {
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        const TiledRaster raster = rasterOf(heightAt);
        for (const bool isBig : {false, true}) {
            writeGeoTiff(scratch_ / "h.tif", raster,
                         {true, {984250.5, 210000}, 0.25, 2263, 6360, "given", "", isBig});
            const auto read = test::readWithGdal<float>(scratch_ / "h.tif");
            QCOMPARE(read.layout(), "COG");
            QVERIFY(read.corner == (Vec2d{984250.5, 210000}) && read.pixelSize == 0.25);
            QVERIFY2(read.wkt().contains("Long Island") && read.wkt().contains("NAVD88"),
                     qPrintable(read.wkt()));
            QCOMPARE(read.info["bands"][0]["noDataValue"].toDouble(), kRasterNoData);
            QCOMPARE(read.info["bands"][0]["overviews"].toArray().size(), 3);
            const auto differs = [&](int x, int y) {
                return read.pixels(x, y) != (std::isnan(heightAt(x, y)) ? kRasterNoData : heightAt(x, y));
            };
            QCOMPARE(countWhere(kSize, differs), 0);
        }
        QCOMPARE(test::readWithGdal<float>(scratch_ / "h.tif", 1).pixels(520, 200),
                 (heightAt(2080, 800) + heightAt(2083, 803)) / 2);
    }

    void gdalReadsColorsInASystemWithoutACode() {
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        const std::string wkt =
            R"(PROJCS["Quarry grid",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
            R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],)"
            R"(PARAMETER["latitude_of_origin",47],PARAMETER["central_meridian",8.25],PARAMETER["scale_factor",1],)"
            R"(PARAMETER["false_easting",0],PARAMETER["false_northing",0],UNIT["foot",0.3048]])";
        writeGeoTiff(scratch_ / "c.tif", rasterOf(colorAt), {.wkt = wkt});
        const auto read = test::readWithGdal<Rgba8>(scratch_ / "c.tif");
        QCOMPARE(read.layout(), "COG");
        QVERIFY2(read.wkt().contains("8.25") && read.wkt().contains("0.3048"), qPrintable(read.wkt()));
        QCOMPARE(read.info["bands"][3]["colorInterpretation"].toString(), "Alpha");
        QCOMPARE(countWhere(kSize, [&](int x, int y) { return read.pixels(x, y) != colorAt(x, y); }), 0);
    }

    void aSingleTileNeedsNoOverviewAndNoSystem() {
        if (!test::hasGdal()) QSKIP("GDAL's programs are not installed");
        writeGeoTiff(scratch_ / "s.tif", rasterOf(colorAt, {120, 3}), {.corner = {-3, 4}, .pixelSize = 0.5});
        const auto read = test::readWithGdal<Rgba8>(scratch_ / "s.tif");
        QCOMPARE(read.layout(), "COG");
        QVERIFY(read.wkt().isEmpty() && read.corner == (Vec2d{-3, 4}));
        QVERIFY(read.pixels(119, 2) == colorAt(119, 2));
    }
};
MAQUETTE_TEST(GeoTiffTest)

}  // namespace maquette

#include "geotiff_test.moc"
