#include <QProcess>
#include <QStandardPaths>
#include <bit>

#include "core/io/exif_tags.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using namespace std::string_literals;

/// Smooth, and different under every flip and turn.
Image<Rgba8> ramp(int width = 96, int height = 64) {
    Image<Rgba8> image(width, height);
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            image(x, y) = {std::uint8_t(40 + 2 * x), std::uint8_t(30 + 3 * y), 90, 255};
    return image;
}

double meanDifference(const Image<Rgba8>& a, const Image<Rgba8>& b) {
    if (a.width != b.width || a.height != b.height) return 255;
    double sum = 0;
    for (std::size_t i = 0; i < a.pixels.size(); ++i)
        sum += std::abs(a.pixels[i].r - b.pixels[i].r) + std::abs(a.pixels[i].g - b.pixels[i].g);
    return sum / double(2 * a.pixels.size());
}

std::string bytesOf(std::uint32_t value, int count) {
    return {reinterpret_cast<const char*>(&value), std::size_t(count)};
}

struct Tag {
    int number, type, count;
    std::uint32_t value;
};

std::string directoryOf(std::vector<Tag> tags) {
    std::sort(tags.begin(), tags.end(), [](const Tag& a, const Tag& b) { return a.number < b.number; });
    std::string bytes = bytesOf(tags.size(), 2);
    for (const Tag& tag : tags)
        bytes +=
            bytesOf(tag.number, 2) + bytesOf(tag.type, 2) + bytesOf(tag.count, 4) + bytesOf(tag.value, 4);
    return bytes + bytesOf(0, 4);
}

/// One strip of samples, with the directories after it, as most writers have it. The photo was taken through
/// 8.8 mm on a sensor 8 mm wide, at 33.5° south and 70.25° west, 12.5 m below the sea.
std::string tiffOf(int width, int height, const std::string& samples, std::vector<Tag> tags) {
    std::string body = samples;
    const auto add = [&](const std::string& bytes) {
        body += bytes;
        return std::uint32_t(8 + body.size() - bytes.size());
    };
    const auto tenths = [&](int number, std::initializer_list<int> values) {
        std::string bytes;
        for (const int value : values) bytes += bytesOf(value, 4) + bytesOf(10, 4);
        return Tag{number, 5, int(values.size()), add(bytes)};
    };
    const int sizeType = width > 100 ? 3 : 4;  // Cameras use both.
    const std::uint32_t exif = add(directoryOf(
        {tenths(0x920a, {88}), {0xa002, sizeType, 1, 4000}, tenths(0xa20e, {50'000}), {0xa210, 3, 1, 3}}));
    const std::uint32_t gps = add(directoryOf({{1, 2, 2, 'S'},
                                               tenths(2, {330, 300, 0}),
                                               {3, 2, 2, 'W'},
                                               tenths(4, {700, 140, 600}),
                                               {5, 1, 1, 1},
                                               tenths(6, {125})}));
    tags.insert(tags.end(), {{256, 4, 1, std::uint32_t(width)},
                             {257, 4, 1, std::uint32_t(height)},
                             {259, 3, 1, 1},
                             {273, 4, 1, 8},
                             {279, 4, 1, std::uint32_t(samples.size())},
                             {0x8769, 4, 1, exif},
                             {0x8825, 4, 1, gps}});
    const std::uint32_t first = add(directoryOf(tags));
    return "II*\0"s + bytesOf(first, 4) + body;
}

std::string colorTiff(const Image<Rgba8>& image, int orientation) {
    std::string samples;
    for (const Rgba8 pixel : image.pixels)
        for (const int value : {pixel.r, pixel.g, pixel.b}) samples += bytesOf(257 * value, 2);
    return tiffOf(image.width, image.height, samples,
                  {{258, 3, 1, 16}, {262, 3, 1, 2}, {274, 3, 1, std::uint32_t(orientation)}, {277, 3, 1, 3}});
}

/// A DNG of a sensor with red, green, green and blue cells, whose top left corner sees red and the rest grey.
std::string mosaicDng(int width, int height, int grey = 30000, int red = 30000) {
    std::string samples;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const bool isCorner = x < width / 4 && y < height / 4, isRed = x % 2 == 0 && y % 2 == 0;
            samples += bytesOf(!isCorner ? grey : isRed ? red : 1000, 2);
        }
    }
    return tiffOf(width, height, samples,
                  {{258, 3, 1, 16},
                   {262, 3, 1, 32803},
                   {271, 2, 4, 0x00636341},
                   {272, 2, 2, 'Z'},
                   {274, 3, 1, 6},
                   {277, 3, 1, 1},
                   {33421, 3, 2, 0x00020002},
                   {33422, 1, 4, 0x02010100},
                   {50706, 1, 4, 0x0401}});
}

QString errorOf(const std::string& bytes) {
    return QString::fromStdString(test::errorCodeOf([&] { return decodePhoto(bytes, "photo"); }));
}

}  // namespace

class ImageTest : public QObject {
    Q_OBJECT
private slots:
    void exifSurvivesAJpeg() {
        const JpegOptions options{
            .orientation = 8, .focalPx = 120, .make = "Acme", .gps = {{-33.5, -70.25, -12.5}}};
        const PhotoInfo info = parsePhotoInfo(encodeJpeg(ramp().view(), options), "photo");
        QCOMPARE(info.orientation, 8);
        QCOMPARE(info.make, "Acme");
        QCOMPARE_LT(std::abs(info.focalPx - 120), 0.01);
        QCOMPARE(info.gps->latitudeDeg, -33.5);
        QCOMPARE(info.gps->longitudeDeg, -70.25);
        QCOMPARE(*info.gps->altitudeM, -12.5);
    }

    void theFocalLengthFollowsAResizeAndAnAbsurdOneIsUnknown() {
        const std::string large = encodeJpeg(ramp().view(), {.focalPx = 120}),
                          small = encodeJpeg(ramp(48, 32).view());
        const std::size_t at = large.find("\xff\xe1"),
                          length = 2 + std::uint8_t(large[at + 2]) * 256 + std::uint8_t(large[at + 3]);
        const std::string resized = small.substr(0, 2) + large.substr(at, length) + small.substr(2);
        QCOMPARE_LT(std::abs(parsePhotoInfo(resized, "photo").focalPx - 60), 0.01);

        const std::size_t focal = resized.find("\x00\x06\xdd\xd0\x00\x00\x27\x10"s);  // 45 mm, as a fraction.
        QVERIFY(focal != std::string::npos);
        for (const int half : {0, 4})
            QCOMPARE(parsePhotoInfo(std::string(resized).replace(focal + half, 4, 4, '\0'), "photo").focalPx,
                     0);
    }

    void aTiffKeepsItsStoredRowsInEveryOrientation() {
        for (int orientation = 1; orientation <= 8; ++orientation) {
            const std::string file = colorTiff(ramp(), orientation);
            QCOMPARE(parsePhotoInfo(file, "photo").orientation, orientation);
            QCOMPARE(meanDifference(decodePhoto(file, "photo"), ramp()), 0);
        }
    }

    void aRawFileIsDevelopedAsStored() {
        const std::string file = mosaicDng(320, 240);
        const PhotoInfo info = parsePhotoInfo(file, "photo");
        QCOMPARE(info.format, PhotoFormat::Raw);
        QCOMPARE(info.orientation, 6);
        for (const int factor : {1, 2}) {
            const Image<Rgba8> image = decodePhoto(file, "photo", 320 / factor);
            QCOMPARE(image.width * factor, info.width);
            QCOMPARE(image.height * factor, info.height);
            const Rgba8 red = image(40 / factor, 40 / factor), grey = image(200 / factor, 40 / factor);
            QCOMPARE_GT(red.r, 2 * red.b);
            QCOMPARE_LT(std::abs(grey.r - grey.b), 16);
        }
    }

    void rawPhotosKeepOneExposure() {
        const std::string dull = mosaicDng(320, 240, 3277, 3277), lit = mosaicDng(320, 240, 3277, 60000);
        // 5 % and 20 % of white, on the curve of sRGB.
        for (const auto& [levels, grey] : {std::pair{Levels{}, 63}, {{0, 65535 / 4.0}, 124}})
            for (const std::string& file : {dull, lit})
                QCOMPARE_LE(std::abs(decodePhoto(file, "photo", 0, levels)(200, 150).g - grey), 1);
        QCOMPARE_LT(std::abs(measureLevels(dull, "photo").value().white - 3277), 10);
    }

    void aFourthBandIsNoMask() {
        for (const std::uint32_t kind : {0, 2}) {
            const std::string file =
                tiffOf(1, 1, "\x50\x60\x70\x10",
                       {{258, 3, 1, 8}, {262, 3, 1, 2}, {277, 3, 1, 4}, {338, 3, 1, kind}});
            QCOMPARE(decodePhoto(file, "photo")(0, 0).a, kind == 0 ? 255 : 0);
        }
    }

    void aThermalTiffIsShownBetweenItsLevels() {
        const std::string counts =
            tiffOf(2, 1, bytesOf(29'000, 2) + bytesOf(29'100, 2), {{258, 3, 1, 16}, {262, 3, 1, 1}});
        QCOMPARE(measureLevels(counts, "photo").value().white, 29'100);
        QCOMPARE(decodePhoto(counts, "photo", 0, {29'000, 29'500})(1, 0).g, 51);
        const std::string degrees =
            tiffOf(2, 1, bytesOf(std::bit_cast<std::uint32_t>(-5.0f), 4) + bytesOf(0x7fc00000, 4),
                   {{258, 3, 1, 32}, {262, 3, 1, 1}, {339, 3, 1, 3}});
        const Image<Rgba8> image = decodePhoto(degrees, "photo", 0, {-10, 15});
        QVERIFY(image(0, 0).g == 51 && image(1, 0).a == 0);
    }

    void tagsAreFoundAnywhereInATiffOrARawFile() {
        // The larger two have their directories beyond the 64 kB that libexif reads.
        for (const auto& [file, format] : {std::pair{colorTiff(ramp(), 1), PhotoFormat::Tiff},
                                           {colorTiff(ramp(200, 100), 1), PhotoFormat::Tiff},
                                           {mosaicDng(160, 120), PhotoFormat::Raw},
                                           {mosaicDng(320, 240), PhotoFormat::Raw}}) {
            const PhotoInfo info = parsePhotoInfo(file, "photo");
            QCOMPARE(info.format, format);
            QCOMPARE(info.focalMm, 8.8);
            QCOMPARE(info.focalPx, 1.1 * info.width);
            QVERIFY(info.gps && info.gps->altitudeM == -12.5);
            QCOMPARE(info.gps->latitudeDeg, -33.5);
            QCOMPARE(info.gps->longitudeDeg, -70.25);
        }
    }

    void aWebPKeepsItsAlphaAsAMask() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg makes this test's input");
        const test::Scratch scratch;
        Image<Rgba8> image = ramp();
        image(3, 5).a = 0;
        writePng(scratch / "a.png", image);
        QCOMPARE(QProcess::execute("ffmpeg", {"-v", "error", "-i", (scratch / "a.png").c_str(), "-lossless",
                                              "1", (scratch / "a.webp").c_str()}),
                 0);
        const Image<Rgba8> read = readPhoto(scratch / "a.webp");
        QCOMPARE_LT(meanDifference(read, image), 0.1);
        QCOMPARE(read(3, 5).a, 0);
        QCOMPARE(read(4, 5).a, 255);
        QCOMPARE(errorOf(readFile(scratch / "a.webp", 60)), "unreadable");
    }

    void cutOffFilesAreRefused() {
        for (const std::string& file :
             {encodeJpeg(ramp().view()), encodePng(ImageView<const Rgba8>(ramp().view())),
              colorTiff(ramp(), 1), mosaicDng(320, 240)})
            for (const std::size_t length : {std::size_t{0}, std::size_t{9}, file.size() * 3 / 4})
                QCOMPARE(errorOf(file.substr(0, length)), "unreadable");
    }

    void aHeaderCannotPromiseMoreThanTheFileHolds() {
        for (const int side : {15'000, 70'000, -1})
            QCOMPARE(
                test::errorCodeOf([&] { return parsePhotoInfo(tiffOf(side, side, "1234", {}), "photo"); }),
                "unreadable");
        const std::string file = tiffOf(1, 1, "1234", {{271, 2, 1 << 30, 8}, {0x8769, 4, 1, 0xfffffff0}});
        QCOMPARE(ExifTags(file).text(ExifTags::Main, 271), "");
        QVERIFY(!ExifTags(file).number(ExifTags::Exif, 256));
    }

    void readsWhatOtherProgramsWrite() {
        const std::string folder = test::dataPath("formats/images");
        if (folder.empty()) QSKIP("MAQUETTE_TEST_DATA is not set");
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            const PhotoInfo info = readPhotoInfo(entry.path());
            const Image<Rgba8> image = readPhoto(entry.path());
            QVERIFY2(image.width == info.width && image.height == info.height, entry.path().c_str());
            QVERIFY2(meanDifference(image, {image.width, image.height, image(0, 0)}) > 2,
                     entry.path().c_str());
        }
        const PhotoInfo phone = readPhotoInfo(folder + "/IMG_5195.HEIC");
        QCOMPARE(phone.make, "Apple");
        QCOMPARE_GT(phone.focalPx, 0.5 * phone.width);
    }
};
MAQUETTE_TEST(ImageTest)

}  // namespace maquette

#include "image_test.moc"
