#include "core/io/flight_log.h"
#include "core/io/position_list.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

PositionList listOf(const std::string& text) {
    return parsePositionList(text, {"a b.jpg", "x/c.jpg", "x/d.jpg", "y/d.jpg"}, "geo.txt");
}

}  // namespace

class PositionsTest : public QObject {
    Q_OBJECT
private slots:
    void aListIsReadAsPeopleSaveIt() {
        for (const char* text :
             {"EPSG:4326\na b.jpg -91.5 46.25 198.5\nc.jpg 1 2\n",
              "\xef\xbb\xbf\"EPSG:4326\";;;\r\nA B.JPG;-91,5;46,25;198,5\r\n\r\nc;1;2;\r\n",
              "EPSG:4326\nname,alt,lat,lon\na b.jpg,198.5,46.25,-91.5\nc.jpg,,2,1\n",
              "EPSG:4326\na b.jpg −91.5 46.25 198.5\nc.jpg 1 2\n",
              "EPSG:4326\n# image name lat (deg) lon (deg) alt\na b.jpg 46.25 -91.5 198.5\nc.jpg 2 1\n",
              "EPSG:4326\r\"a b.jpg\",\"-91,5\",46.25,+198.5\rc.jpg,1,2,NaN\r",
              "EPSG:4326\nname\tlatitude\tlongitude\theight\na b.jpg\t46.25\t-91.5\t198.5\nc.jpg\t2\t1\n"}) {
            const PositionList list = listOf(text);
            QCOMPARE(list.system, "EPSG:4326");
            QVERIFY2(list.entries.size() == 2 && list.warnings.empty(), text);
            QVERIFY2(list.entries[0].position == (Vec3d{-91.5, 46.25, 198.5}) && !list.entries[1].hasHeight,
                     text);
        }
        for (const char* line : {"c.jpg 1 2 3 0 0 0 0.02 0.05 more", "c.jpg,1,2,3,,,,0.02,0.05"}) {
            const PositionList::Entry entry = listOf(std::string("EPSG:4326\n") + line).entries.at(0);
            QVERIFY(entry.acrossM == 0.02 && entry.heightM == 0.05);
        }
    }

    void noLineIsDroppedWithoutAWord() {
        const PositionList list = listOf(
            "EPSG:4326\nc.jpg 1 2 3\ne.jpg 1 2 3\nd.jpg 1 2 3\nx/d.jpg 1 two 3\ny/d.jpg 0 0 0\nc.jpg 1 2 "
            "4\n");
        QCOMPARE(list.entries.size(), 1U);
        QCOMPARE(list.warnings.size(), 5U);
        for (const char* text : {"c.jpg 1 2 3\n", "EPSG:4326\ne.jpg 1 2 3\n", ""})
            QCOMPARE(test::errorCodeOf([&] { return listOf(text); }), "bad_positions");
    }

    void everyDronesSubtitlesGiveThePosition() {
        for (const char* words :
             {"[latitude: 46.5] [longitude: -61.25] [altitude: 98.0]",
              "<font>1\n[latitude : 46.5] [longtitude : -61.25] [rel_alt: 1.3 abs_alt: 98] </font>",
              "HOME(-61.0,46.0) 2017.08.05 14:11:51\nGPS(-61.25,46.5,16) BAROMETER:98.0",
              "F/2.8, SS 320, ISO 100, GPS (-61.25, 46.5, 19), D 24.26m, H 98.00m, H.S 2.1m/s",
              "GPS(46.5,-61.25,98.0M)"}) {
            const auto at =
                FlightLog(std::string("1\r\n00:00:00,000 --> 00:00:01,000\r\n") + words).positionAt(0.5);
            QVERIFY2(at && at->latitudeDeg == 46.5 && at->longitudeDeg == -61.25 && at->altitudeM == 98,
                     words);
        }
        QVERIFY(FlightLog("1\n00:00:00,000 --> 00:00:01,000\nWhat a latitude!\n").empty());
    }

    void positionsAreInterpolatedButNotAcrossAGap() {
        const FlightLog log(
            "1\n00:01:00,000 --> 00:01:01,000\nlatitude: 1 longitude: 179.9\n\n"
            "2\n00:01:01,000 --> 00:01:02,000\nlatitude: 2 longitude: -179.9\n\n"
            "3\n00:01:02,000 --> 00:01:03,000\nlatitude: 0 longitude: 0\n\n"
            "4\n00:01:03,000 --> 00:01:04,000\nlatitude: 3 longitude: 3\n");
        QCOMPARE(log.positionAt(60.75).value().latitudeDeg, 1.75);
        QCOMPARE(log.positionAt(60.75)->longitudeDeg, -179.95);
        QVERIFY(!log.positionAt(30) && !log.positionAt(62.5) && !log.positionAt(65));
        QCOMPARE(log.positionAt(63).value().latitudeDeg, 3);
    }
};
MAQUETTE_TEST(PositionsTest)

}  // namespace maquette

#include "positions_test.moc"
