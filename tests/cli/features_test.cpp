#include "core/io/file.h"
#include "core/io/image_file.h"
#include "tests/cli/program.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {

class FeatureCommandsTest : public QObject {
    Q_OBJECT

    static constexpr int kLeft = 33, kTop = 21;
    test::Scratch scratch_;

    test::Outcome run(const QString& line) { return test::runJson(scratch_ / "", line.split(' ')); }
    QStringList linesOf(const std::string& name) {
        return QString::fromStdString(readFile(scratch_ / name)).split('\n', Qt::SkipEmptyParts);
    }

private slots:
    void initTestCase() {
        QCOMPARE(run("demo demo --count 2 --width 400").status, 0);
        const Image<Rgba8> whole = readPhoto(scratch_ / "demo/images/000.jpg");
        writePng(scratch_ / "whole.png", whole);
        writeFile(scratch_ / "part.png", encodePng(whole.view().region(kLeft, kTop, 301, 207)));
    }

    void aRegionGivesTheTableOfItsCopy() {
        for (const auto& [choice, digits] : {std::pair{"--detector dog --descriptor sift", 128},
                                             {"--detector harris --descriptor latch", 128},
                                             {"--detector fast --descriptor orb", 64},
                                             {"--detector orb --descriptor sift1024", 256}}) {
            const test::Outcome copy = run(QString("features part.png -o copy.csv ") + choice);
            QCOMPARE(run(QString("features whole.png --roi 33,21,301,207 -o roi.csv ") + choice).status, 0);
            const QStringList lines = linesOf("roi.csv");
            QCOMPARE(lines, linesOf("copy.csv"));
            QCOMPARE(lines.size() - 1, copy.json["keypoints"].toInt());
            QVERIFY(lines.size() > 30);
            QCOMPARE(lines[0], "x,y,scale,angle,response,descriptor");
            QCOMPARE(lines[1].section(',', 5).size(), digits);
        }
    }

    void matchesFindAShift() {
        QCOMPARE(run("match whole.png part.png -o matches.csv").status, 0);
        QStringList lines = linesOf("matches.csv");
        QCOMPARE(lines.takeFirst(), "x1,y1,x2,y2,distance");
        const auto right = std::count_if(lines.begin(), lines.end(), [](const QString& line) {
            const auto field = [&](int index) { return line.section(',', index, index).toDouble(); };
            return std::hypot(field(0) - field(2) - kLeft, field(1) - field(3) - kTop) < 1;
        });
        QVERIFY(right > 100);
        QVERIFY(right > lines.size() * 95 / 100);
    }

    void anImageMatchesItselfButNotABlank() {
        QVERIFY(run("match part.png part.png -o self.csv").json["matches"].toInt() > 100);
        writePng(scratch_ / "blank.png", Image<std::uint8_t>(5, 3, 128));
        QCOMPARE(run("match part.png blank.png -o none.csv").status, 0);
        QCOMPARE(linesOf("none.csv").size(), 1);
    }

    void mistakesAreRefused() {
        QCOMPARE(run("features part.png --roi 300,0,2,2 -o x.csv").errorCode(), "usage");
        QCOMPARE(run("features part.png -o ./part.png").errorCode(), "usage");
        QCOMPARE(run("features part.png --set matches.ratio=1 -o x.csv").errorCode(), "unknown_setting");
        QCOMPARE(run("match part.png missing.png -o x.csv").errorCode(), "unreadable");
        QVERIFY(!std::filesystem::exists(scratch_ / "x.csv"));
    }
};
MAQUETTE_TEST(FeatureCommandsTest)

}  // namespace maquette

#include "features_test.moc"
