// Folders as other programs and cameras leave them.
#include <QStandardPaths>

#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "tests/cli/shots.h"
#include "tests/support/test.h"

namespace maquette {

namespace fs = std::filesystem;
using test::Outcome, test::warningsOf;

class FoldersTest : public QObject {
    Q_OBJECT

    test::Desk desk_;

    /// Of the first photo's tie points.
    double leftmostColumn() {
        desk_.must("export masked.maquette --run --cameras cameras");
        double least = HUGE_VAL;
        for (const TiePoint& point : sparseModelOf(readColmap(desk_ / "cameras")).points)
            for (const Observation& seen : point.track)
                if (seen.photo == 0) least = minOf(least, double(seen.pixel.x));
        return least;
    }

    /// Eight views, each held for half a second. Its index comes first, so that it can be cut.
    bool makeVideo(const char* name) {
        test::writeShots(desk_ / ".frames", 8);
        fs::create_directories((desk_ / name).parent_path());
        return QProcess::execute("ffmpeg",
                                 {"-v", "error", "-framerate", "2", "-i", (desk_ / ".frames/%d.jpg").c_str(),
                                  "-c:v", "copy", "-movflags", "faststart", (desk_ / name).c_str()}) == 0;
    }

private slots:
    void masksFromAFolderAreObeyedUntilTheyAreOverruled() {
        test::writeShots(desk_ / "masked/images", 4);
        Image<std::uint8_t> mask(test::kShotWidth, test::kShotHeight, 1);
        for (int y = 0; y < mask.height; ++y) std::fill_n(&mask(0, y), 140, 0);
        writePng(desk_ / "masked/masks/0.jpg.png", mask);
        const Outcome checked = desk_.must("check masked");
        QCOMPARE(checked.column("files", "role"), QString("photo photo photo photo mask").split(' '));
        const Outcome outcome = desk_.must("reconstruct masked --until cameras");
        QCOMPARE(outcome.column("inputs", "used"), QStringList(4, "true"));
        QCOMPARE(outcome.column("warnings", "code"), QStringList());
        QCOMPARE_GE(leftmostColumn(), 140);
        desk_.must("edit masked.maquette unmask 0.jpg");
        QCOMPARE_LT(leftmostColumn(), 120);
        desk_.must("edit masked.maquette undo");
        QCOMPARE_GE(leftmostColumn(), 140);
        desk_.must("add masked.maquette masked --role masks=other --role 3.jpg=other");
        QCOMPARE_LT(leftmostColumn(), 120);
        QCOMPARE(desk_.must("check masked.maquette").column("files", "used"),
                 QString("true true true false false").split(' '));
    }

    void aVideoAmongPhotosIsNamed() {
        test::writeShots(desk_ / "both", 3);
        writeFile(desk_ / "both/walk.mp4", "?");
        for (const char* command :
             {"check both", "new both.maquette both", "reconstruct both --until features"})
            QVERIFY(warningsOf(desk_.must(command), "ambiguous_role").contains("walk.mp4"));
    }

    void aDronesFramesHaveTheirTimesAndPositions() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg is not installed");
        QVERIFY(makeVideo("drone/a.mp4"));
        writeFile(desk_ / "drone/a.SRT",
                  "1\n00:00:00,000 --> 00:00:04,000\n[latitude: 40] [longitude: 9] [abs_alt: 100]\n\n"
                  "2\n00:00:04,000 --> 00:00:05,000\n[latitude: 40.004] [longitude: 9] [abs_alt: 100]\n");
        QCOMPARE(desk_.must("new drone.maquette drone/a.mp4").column("warnings", "code"), QStringList());
        int count = 0;
        for (const auto& entry : fs::recursive_directory_iterator(desk_ / "drone.maquette/video-frames")) {
            if (entry.path().extension() != ".jpg") continue;
            const PhotoInfo info = readPhotoInfo(entry.path());
            QCOMPARE(info.timeS.value() + 1, std::stoi(entry.path().stem()) / 2.0 + 1);
            QCOMPARE_LT(std::abs(info.gps.value().latitudeDeg - 40 - *info.timeS / 1000), 1e-7);
            ++count;
        }
        QCOMPARE_GE(count, 5);
    }

    void aVideoThatEndsEarlySaysSoAndIsReadAgain() {
        if (QStandardPaths::findExecutable("ffmpeg").isEmpty()) QSKIP("ffmpeg is not installed");
        QVERIFY(makeVideo("whole.mp4"));
        writeFile(desk_ / "cut.mp4",
                  readFile(desk_ / "whole.mp4", fs::file_size(desk_ / "whole.mp4") * 3 / 10));
        for (const char* command : {"check cut.mp4", "new cut.maquette cut.mp4", "status cut.maquette"})
            QVERIFY(warningsOf(desk_.must(command), "short_video").contains("of its 4.0 seconds"));

        const QByteArray path = qgetenv("PATH");
        const auto withFfmpeg = [&](const std::string& script, const char* command) {
            writeFile(desk_ / "bin/ffmpeg", "#!/bin/sh\nPATH=${PATH#*:}\n" + script);
            fs::permissions(desk_ / "bin/ffmpeg", fs::perms::owner_all);
            qputenv("PATH", QByteArray((desk_ / "bin:").c_str()) + path);
            Outcome outcome = desk_.run(command);
            qputenv("PATH", path);
            return outcome;
        };
        const Outcome killed = withFfmpeg("ffmpeg \"$@\" 2>/dev/null | head -c 1000000; exit 137",
                                          "new whole.maquette whole.mp4");
        QVERIFY(!warningsOf(killed, "short_video").isEmpty());
        const Outcome again = desk_.must("add whole.maquette whole.mp4");
        QCOMPARE(warningsOf(again, "short_video"), "");
        QCOMPARE_GT(again.column("inputs", "name").size(), killed.column("inputs", "name").size());
        QCOMPARE(
            withFfmpeg("echo \"Unrecognized option 'fps_mode'.\" >&2; exit 1", "new old.maquette whole.mp4")
                .errorCode(),
            "no_ffmpeg");
    }
};
MAQUETTE_TEST(FoldersTest)

}  // namespace maquette

#include "folders_test.moc"
