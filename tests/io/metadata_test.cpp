#include <QProcess>
#include <QStandardPaths>

#include "core/io/exif.h"
#include "core/io/gravity.h"
#include "core/io/video_probe.h"
#include "core/io/xmp.h"
#include "core/project/transfers.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using namespace std::string_literals;

std::string bigEndian(std::int64_t value, int count) {
    std::string bytes;
    while (count-- > 0) bytes += char(value >> (8 * count));
    return bytes;
}

PhotoInfo jpegWithXmp(const std::string& attributes, const std::string& elements = "", int width = 48) {
    const std::string plain = encodeJpeg(Image<Rgba8>(width, 32).view());
    const std::string packet = "http://ns.adobe.com/xap/1.0/\0<x:xmpmeta><rdf:RDF><rdf:Description "s +
                               attributes + '>' + elements + "</rdf:Description></rdf:RDF></x:xmpmeta>";
    return parsePhotoInfo(plain.substr(0, 2) + "\xff\xe1" + bigEndian(std::int64_t(packet.size()) + 2, 2) +
                              packet + plain.substr(2),
                          "photo");
}

/// The acceleration is in hundredths of g.
std::string appleNote(Vec3i acceleration) {
    std::string note = "Apple iOS\0\0\1MM\0\1\0\x08\0\x0a\0\0\0\3\0\0\0\x1c"s;
    for (int axis = 0; axis < 3; ++axis) note += bigEndian(acceleration[axis], 4) + bigEndian(100, 4);
    return note;
}

bool isNear(std::optional<Vec3d> found, Vec3d wanted) {
    return found && norm(*found - wanted) < 1e-2;
}

}  // namespace

class MetadataTest : public QObject {
    Q_OBJECT
private slots:
    void exifTellsLensesApart() {
        ExifTags tags;
        tags.addText(ExifTags::Exif, 0xa431, "B12");
        tags.addText(ExifTags::Exif, 0xa434, "50mm");
        tags.addText(ExifTags::Exif, 0x9003, "1970:01:02 01:00:03");
        tags.addText(ExifTags::Exif, 0x9291, "050");
        tags.addNumbers(ExifTags::Exif, 0xa404, {1.5});
        tags.addNumbers(ExifTags::Exif, 0xa405, {39});
        PhotoInfo info{.width = 400, .height = 300};
        applyExif(tags, info);
        QCOMPARE(info.serials, "B12 / 50mm");
        QCOMPARE(info.timeS.value(), 90003.05);
        QCOMPARE(info.digitalZoom, 1.5);
        QCOMPARE(info.equivalentMm, 39);
        QVERIFY(!secondsOf("0000:00:00 00:00:00") && !secondsOf("2019-04-11"));
        const std::string jpeg = encodeJpeg(Image<Rgba8>(8, 8).view(), {.timeS = 1.6e9 + 0.0625});
        QCOMPARE(parsePhotoInfo(jpeg, "photo").timeS.value() - 1.6e9, 0.0625);
    }

    void aResizedPhotoWithItsOldResolutionHasNoFocalLength() {
        for (const auto& [width, focalPx] : {std::pair{6000, 4000.0}, {2500, 0.0}}) {
            ExifTags tags;
            for (const auto& [tag, value] :
                 {std::pair{0x920a, 24.0}, {0xa002, width}, {0xa20e, 60000 / 36.0}, {0xa210, 3}})
                tags.setNumber(ExifTags::Exif, tag, value);
            PhotoInfo info{.width = width, .height = width * 2 / 3};
            applyExif(tags, info);
            QCOMPARE(info.focalPx, focalPx);
        }
    }

    void bothKindsOfDepthAreNegative() {
        for (const int reference : {0, 1, 2, 3}) {
            ExifTags tags;
            for (const auto& [tag, value] : {std::pair{2, 31}, {4, 35}, {5, reference}, {6, 400}})
                tags.setNumber(ExifTags::Gps, tag, value);
            PhotoInfo info;
            applyExif(tags, info);
            QCOMPARE(info.gps.value().altitudeM.value(), reference % 2 == 0 ? 400 : -400);
        }
    }

    void aDroneStatesItsGimbalAndItsAccuracy() {
        const std::string place =
            R"(d:GpsLatitude="24.5" d:GpsLongtitude="-120.25" d:RelativeAltitude="+99.5" )";
        const PhotoInfo info = jpegWithXmp(
            place + R"(d:GimbalPitchDegree="-60.00" d:RtkFlag="50" d:RtkStdLon="0.01" d:RtkStdLat="0.01")",
            "<d:RtkStdHgt>3/100</d:RtkStdHgt>");
        QVERIFY(isNear(info.down, {0, 0.5, 0.866}));
        QCOMPARE(info.gps.value().longitudeDeg, -120.25);
        QCOMPARE(info.gps->altitudeM.value(), 99.5);
        QCOMPARE(info.gps->acrossM, 0.01);
        QCOMPARE(info.gps->heightM, 0.03);

        const PhotoInfo unsure =
            jpegWithXmp(place + R"(d:GimbalPitchDegree="0" d:RtkFlag="0" d:RtkStdHgt="1")");
        QVERIFY(!unsure.down);
        QCOMPARE(unsure.gps.value().heightM, 0);
    }

    void onlyAWholePanoramaIsSpherical() {
        const std::string tag = R"(GPano:ProjectionType="equirectangular" GPano:PoseRollDegrees="30" )";
        const PhotoInfo whole = jpegWithXmp(tag, "", 64);
        QVERIFY(whole.isSpherical && isNear(whole.down, {0.5, 0.866, 0}));
        QVERIFY(!jpegWithXmp(tag, "", 96).isSpherical);
        QVERIFY(
            !jpegWithXmp(tag + R"(g:CroppedAreaImageWidthPixels="64" g:FullPanoWidthPixels="128")", "", 64)
                 .isSpherical);
    }

    void aPhonesGravityFollowsTheStoredPixels() {
        const std::string upright = appleNote({0, -80, -60});  // Held tall, and looking a little down.
        QVERIFY(isNear(downOfMakerNote(upright, {.width = 4, .height = 3, .orientation = 6}), {0.8, 0, 0.6}));
        QVERIFY(isNear(downOfMakerNote(upright, {.width = 3, .height = 4}), {0, 0.8, 0.6}));
        const std::string wide = appleNote({80, 0, -60});
        QVERIFY(isNear(downOfMakerNote(wide, {.width = 4, .height = 3, .orientation = 3}), {0, -0.8, 0.6}));
        QVERIFY(isNear(downOfMakerNote(wide, {.width = 4, .height = 3}), {0, 0.8, 0.6}));
        QVERIFY(!downOfMakerNote(appleNote({0, -150, 0}), {.width = 4, .height = 3}));
    }

    void bothFormatsOfTheStoredFormAreRead() {
        PhotoInfo info{
            .gps = {{1, 2, 3, 4, 5}}, .serials = "S", .timeS = 6, .down = {{0, 1, 0}}, .isSpherical = true};
        const std::string newer = Archive::bytesOf([&](Archive& archive) { archive(info); });
        PhotoInfo read;
        Archive(newer, test::cpu(), 2)(read);
        QVERIFY(read.serials == "S" && read.timeS == 6 && read.down == info.down && read.isSpherical);
        QCOMPARE(read.gps.value().heightM, 5);

        std::optional<std::pair<std::pair<double, double>, std::optional<double>>> gps{{{1, 2}, 3}};
        const std::string older = Archive::bytesOf([&](Archive& archive) {
            archive(info.format, info.width, info.height, info.channels, info.bitsPerChannel,
                    info.orientation, info.make, info.model, info.focalMm, info.focalPx, gps);
        });
        Archive(older, test::cpu(), 1)(read = {});
        QVERIFY(read.gps && read.gps->altitudeM == 3 && read.gps->heightM == 0 && !read.timeS);
    }

    void aVideosFramesHaveTheirOwnTimes() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg makes this test's input");
        const test::Scratch scratch;
        QCOMPARE(QProcess::execute("ffmpeg",
                                   {"-v", "error", "-f", "lavfi", "-i", "testsrc=s=64x48:r=10:d=1", "-vf",
                                    "select='not(between(n,2,5))'", "-fps_mode", "vfr", "-metadata",
                                    "creation_time=1970-01-01T01:00:00Z", (scratch / "a.mp4").c_str()}),
                 0);
        const VideoFacts facts = probeVideo(scratch / "a.mp4");
        QCOMPARE(facts.startS, 3600);
        QCOMPARE(facts.timeOf(2, 6), 0.6);
    }

    void readsWhatCamerasWrite() {
        if (test::dataPath("formats").empty()) QSKIP("MAQUETTE_TEST_DATA is not set");
        const PhotoInfo rtk = readPhotoInfo(test::dataPath("formats/survey/dji-rtk.tif"));
        QVERIFY(rtk.gps && rtk.gps->altitudeM == 186.57 && rtk.gps->heightM == 0.02382);
        QVERIFY(isNear(rtk.down, {0, 0.5, 0.866}));
        QCOMPARE_LT(std::abs(rtk.focalPx - 916.7), 0.1);
        const PhotoInfo phone = readPhotoInfo(test::dataPath("formats/images/IMG_5195.HEIC"));
        QVERIFY(isNear(phone.down, {0.046, 0.862, 0.505}));
        QVERIFY(phone.timeS && phone.serials.starts_with("iPhone"));
        QVERIFY(isNear(readPhotoInfo(test::dataPath("photos/beach/images/DJI_0020.JPG")).down, {0, 0, 1}));
    }
};
MAQUETTE_TEST(MetadataTest)

}  // namespace maquette

#include "metadata_test.moc"
