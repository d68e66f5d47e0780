#include <QProcess>
#include <QStandardPaths>

#include "core/io/color_profile.h"
#include "core/io/file.h"
#include "core/io/heif_boxes.h"
#include "core/io/image_file.h"
#include "core/io/video.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using namespace std::string_literals;

std::string bigEndian(std::size_t value, int count) {
    std::string bytes;
    while (count-- > 0) bytes += char(value >> (8 * count));
    return bytes;
}

std::string jpegWith(Rgba8 color, char marker, const std::string& segment) {
    const std::string plain = encodeJpeg(Image<Rgba8>(16, 16, color).view(), {.quality = 100});
    return plain.substr(0, 2) + '\xff' + marker + bigEndian(segment.size() + 2, 2) + segment +
           plain.substr(2);
}

int gapOf(Rgba8 a, Rgba8 b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

std::string box(const char* type, const std::string& body) {
    return bigEndian(8 + body.size(), 4) + type + body;
}

/// Its primary item has the one property, or two.
std::string heifWith(const std::string& first, const std::string& second = "") {
    return box("meta",
               "\0\0\0\0"s + box("pitm", "\0\0\0\0\0\7"s) +
                   box("iprp", box("ipco", first + second) + box("ipma", "\0\0\0\0\0\0\0\1\0\7\2\x81\x82"s)));
}

/// Ties the tags to a further item too, as phones do that save an HDR version. The name of the handler, which
/// comes before, gives up the room.
std::string withSecondReference(std::string file) {
    const auto grow = [&](std::size_t type, int change) {
        std::size_t size = 0;
        for (std::size_t at = type - 4; at < type; ++at) size = size << 8 | std::uint8_t(file[at]);
        file.replace(type - 4, 4, bigEndian(size + change, 4));
    };
    const std::size_t tie = file.find("cdsc");
    grow(file.find("iref"), 2);
    grow(tie, 2);
    file.replace(tie + 6, 2, "\0\2\x7f\x7f"s);
    const std::size_t spare = file.find("dinf") - 4;
    grow(spare + 4, -2);
    file.replace(spare + 4, 6, "free");
    return file;
}

}  // namespace

class ColorTest : public QObject {
    Q_OBJECT
private slots:
    void aWidePhotoIsBroughtToSrgb() {
        // By the published matrices and curves of the two spaces.
        constexpr Rgba8 kInAdobeRgb{173, 62, 46, 255}, kInSrgb{200, 60, 40, 255};
        const std::string withProfile =
            jpegWith(kInAdobeRgb, '\xe2', "ICC_PROFILE\0\1\1"s + iccProfileOf(NamedSpace::AdobeRgb));
        QCOMPARE_LE(gapOf(decodePhoto(withProfile, "photo")(8, 8), kInSrgb), 3);
        const std::string exif =
            "Exif\0\0MM\0*\0\0\0\x08\0\1\x87\x69\0\4\0\0\0\1\0\0\0\x1a\0\0\0\0"
            "\0\1\xa0\x05\0\4\0\0\0\1\0\0\0\x2c\0\0\0\0\0\1\0\1\0\2\0\0\0\4R03\0\0\0\0\0"s;
        QCOMPARE_LE(gapOf(decodePhoto(jpegWith(kInAdobeRgb, '\xe1', exif), "photo")(8, 8), kInSrgb), 3);
        const std::string damaged = jpegWith(kInAdobeRgb, '\xe2', "ICC_PROFILE\0\1\1 not a profile"s);
        QCOMPARE_LE(gapOf(decodePhoto(damaged, "photo")(8, 8), kInAdobeRgb), 1);
    }

    void hdrVideoKeepsItsColors() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg makes this test's input");
        const test::Scratch scratch;
        constexpr Rgba8 kColor{170, 90, 50, 255};
        writePng(scratch / "a.png", Image<Rgba8>(64, 48, kColor));
        for (const QString transfer : {"arib-std-b67", "smpte2084"}) {
            const QString filter =
                "format=gbrp,zscale=tin=iec61966-2-1:pin=bt709:p=bt2020:m=bt2020nc:r=limited:npl=203:t=" +
                transfer + ",format=yuv420p10le";
            QCOMPARE(
                QProcess::execute("ffmpeg", {"-v", "error", "-y", "-i", (scratch / "a.png").c_str(), "-vf",
                                             filter, "-c:v", "ffv1", (scratch / "a.mkv").c_str()}),
                0);
            Rgba8 read;
            QCOMPARE(readFrames(scratch / "a.mkv", probeVideo(scratch / "a.mkv"), {0},
                                [&](int, const Image<Rgba8>& frame) { read = frame(9, 9); }),
                     "");
            QCOMPARE_LE(gapOf(read, kColor), 4);
        }
    }

    void aHeifsBoxesTurnAndCropIt() {
        QVERIFY(!heifViewOf(heifWith(box("free", "")), {8, 6}).orientation);
        QCOMPARE(heifViewOf(heifWith(box("irot", "\3")), {8, 6}).orientation.value(), 6);
        QCOMPARE(heifViewOf(heifWith(box("irot", "\3"), box("imir", "\1")), {8, 6}).orientation.value(), 5);
        QCOMPARE(heifViewOf(heifWith(box("imir", "\0"s)), {8, 6}).orientation.value(), 4);
        std::string fractions;
        for (const int value : {5, 1, 6, 1, 1, 2, 0, 1}) fractions += bigEndian(value, 4);
        const HeifView view = heifViewOf(heifWith(box("clap", fractions)), {8, 6});
        QVERIFY(view.size == (Vec2i{5, 6}) && view.corner == (Vec2i{2, 0}));
    }

    void aHeicWithTiesToAnHdrVersionIsRead() {
        const std::string path = test::dataPath("formats/images/IMG_5195.HEIC");
        if (path.empty()) QSKIP("MAQUETTE_TEST_DATA is not set");
        const std::string plain = readFile(path), current = withSecondReference(plain);
        QCOMPARE(current.size(), plain.size());
        QCOMPARE(parsePhotoInfo(current, "photo").make, "Apple");
        QCOMPARE(gapOf(decodePhoto(current, "photo")(900, 900), decodePhoto(plain, "photo")(900, 900)), 0);
    }
};
MAQUETTE_TEST(ColorTest)

}  // namespace maquette

#include "color_test.moc"
