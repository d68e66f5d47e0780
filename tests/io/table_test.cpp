#include <fmt/core.h>

#include "core/io/file.h"
#include "core/io/frame_list.h"
#include "core/io/geometry_file.h"
#include "core/io/intrinsics.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {

class TableTest : public QObject {
    Q_OBJECT
    test::Scratch scratch_;

    /// The points and the warnings' codes, or the error's cause.
    QString outcomeOf(const std::string& table) try {
        writeFile(scratch_ / "a.csv", table);
        GeometryExtras extras;
        const Geometry cloud = readGeometry(scratch_ / "a.csv", &extras);
        std::string text;
        for (const Vec3f local : cloud.positions) {
            const Vec3d p = cloud.origin + local.as<double>();
            text += fmt::format("{:.6g} {:.6g} {:.6g}; ", p.x, p.y, p.z);
        }
        for (const Warning& warning : extras.warnings) text += warning.code;
        return text.c_str();
    } catch (const Error& error) {
        return error.info().cause.c_str();
    }

    static constexpr const char* kPoints = "1001.5 2002.5 3.5; 1004.5 2005.5 6.5; 1007.5 2008.5 9.5; ";

private slots:
    void readsColumnsByTheirLabels() {
        for (const std::string heading :
             {"P,N,E,Z", "id,y,x,z", "Nr.,Hochwert,Rechtswert,Höhe", "Nr,Hochwert,Rechtswert,H\xF6he [m]",
              "Point,Nord,Est,Altitude", "Punto,Norte,Este,Cota", "n,N,E,H", "#,X (Northing),Y (Easting),Z",
              ",Y-Koordinate,X-Koordinate,Z-Koordinate", "name,lat,lon,unheard of"})
            QCOMPARE(
                heading.c_str() +
                    outcomeOf(heading + "\n1,2002.5,1001.5,3.5\n2,2005.5,1004.5,6.5\n3,2008.5,1007.5,9.5\n"),
                heading.c_str() + QString(kPoints));
    }

    void findsThePointsBehindAnyLabel() {
        for (const char* table : {
                 "name;x;y;z\nA;1001.5;2002.5;3.5\n;1004.5;2005.5;6.5\n#3;1007.5;2008.5;9.5\n",
                 "name, x, y, z\nA, 1001.5, 2002.5, 3.5\nB, 1004.5, 2005.5, 6.5\nPost 7, 1007.5, 2008.5, "
                 "9.5\n",
                 "name,x,y,z\nA,1001.5,2002.5,3.5\n17,1004.5,2005.5,6.5\nC,1007.5,2008.5,9.5\n",
                 "17,1001.5,2002.5,3.5\nB,1004.5,2005.5,6.5\n19,1007.5,2008.5,9.5\n",
                 "101,1001.5,2002.5,3.5\n102,1004.5,2005.5,6.5\n105,1007.5,2008.5,9.5\n",
                 "9 1001.5 2002.5 3.5 wall\n4 1004.5 2005.5 6.5 old wall\n7 1007.5 2008.5 9.5 post\n",
                 "name,x,y,z\n\"two\nlines\",1001.5,2002.5,3.5\n5\" "
                 "pipe,1004.5,2005.5,6.5\nc,1007.5,2008.5,9.5\n",
                 "\"1001.5 2002.5 3.5 200 10 30\"\n\"1004.5 2005.5 6.5 1 2 3\"\n\"1007.5 2008.5 9.5 4 5 "
                 "6\"\n",
                 "x;y;z\nm;m;m\n1.001,5;2 002,5;3,5\n1'004.5;2,005.5;6,5\n１００７．５;２００８.５;９.５\n",
                 "Survey of 12 03 2021\n1001.5 2002.5 3.5\n1004.5 2005.5 6.5\n1007.5 2008.5 9.5\n",
             })
            QCOMPARE(table + outcomeOf(table), table + QString(kPoints));
    }

    void saysWhichRowsItLeavesOut() {
        const std::string bare = "1001.5,2002.5,3.5\n1004.5,2005.5,6.5\n1007.5,2008.5,9.5\n",
                          named = "id,x,y,z\na,1001.5,2002.5,3.5\nb,1004.5,2005.5,6.5\nc,1007.5,2008.5,9.5\n";
        for (const std::string& table :
             {named + "Total,3013.5,6016.5,19.5\n", named + "Mittelwert:,1004.5,2005.5,6.5\n",
              named + "d,,,\n", named + "# e,1,2,3\n", bare + "Total,6016.5,19.5\n",
              bare + "3013.5,6016.5,19.5\n", "0,1,2\n" + bare})
            QCOMPARE(table.c_str() + outcomeOf(table), table.c_str() + QString(kPoints) + "skipped_lines");
        QCOMPARE(outcomeOf("1 0 0\n0 1 0\n0 0 1\n1 1 1\n"), "1 0 0; 0 1 0; 0 0 1; 1 1 1; ");
    }

    void namesTheLineThatCannotBeTold() {
        for (const std::string gap : {"", "n/a", "#N/A"})
            QCOMPARE(outcomeOf("x,y,z\n1.5,2.5," + gap + "\n4.5,5.5,6.5\n7.5,8.5,9.5\n"),
                     "line 2 does not hold three coordinates");
        QCOMPARE(outcomeOf("1.5,,3.5\n4.5,5.5,6.5\n"), "line 1 does not hold three coordinates");
        QCOMPARE(outcomeOf("x,y,z\n1.5,2.5,NaN\n4.5,5.5,6.5\n"), "4.5 5.5 6.5; points_not_finite");
        for (const auto& [table, line] :
             {std::pair{"A 1.5 2.5 3.5\nPost 7 4.5 5.5 6.5\nC 7.5 8.5 9.5\n", "line 2 "},
              {"x,y,z\n1,5,2,5,3,5\n4,5,5,5,6,5\n", "line 2 "},
              {"1 1.5 2.5 3.5\n1 4.5 5.5 6.5\n2 7.5 8.5 9.5\n", "line 1 "},
              {"1.0 1.5 2.5 3.5\n2.0 4.5 5.5 6.5\n5.0 7.5 8.5 9.5\n", "line 1 "},
              {"east,north,u,v\n1,2,3,4\n", "line 1 "},
              {"x,y,z\n1,2,3\n4,5,6\n7,8,9\ny,x,z\n1,2,3\n", "line 5 "}})
            QVERIFY2(outcomeOf(table).contains(line), qPrintable(table + outcomeOf(table)));
    }

    void aStrayColourDoesNotDarkenTheRest() {
        QCOMPARE(outcomeOf("1 2 3 200 10 30\n4 5 6 20 110 30\n7 8 9 256 0 0\n"),
                 "1 2 3; 4 5 6; 7 8 9; colors_clamped");
        QCOMPARE(readGeometry(scratch_ / "a.csv").colors.at(0).r, 200);
    }

    void readsIntrinsicsByTheirLabels() {
        for (const char* text :
             {"fx=105\ncx=63.5\nfy=106\ncy=47.5\n", "cy: 47,5 px\rcx: 63,5 px\rfy: 106 px\rfx: 105 px",
              "fx,cx,fy,cy\n105,63.5,106,47.5\n", "# fx cx fy cy\n105 63.5 106 47.5\n",
              "fx, cx, fy, cy = 105, 63.5, 106, 47.5",
              "Camera.fx: 105\nCamera.k1: 0.1\nCamera.cx: 63.5\nCamera.cy: 47.5\nCamera.fy: 106",
              "fx_color 1\nfx_depth 105\nfy_depth 106\nmx_depth 63.5\nmy_depth 47.5", "105,106,63.5,47.5",
              "１０５ 106 63.5 47.5"}) {
            writeFile(scratch_ / "k.txt", text);
            const Pinhole k = readIntrinsics(scratch_ / "k.txt").camera;
            QVERIFY2((QList{k.fx, k.fy, k.cx, k.cy} == QList<float>{105, 106, 64, 48}), text);
        }
        for (const char* text : {"fx=105 fy=105 cx=63.5 k1=0.2", "105 63.5 105 47.5",
                                 "fx 1 fy 105 cx 63.5 cy 47.5\nfx 105", "9 8 7 6 5 4 3 2 9"}) {
            writeFile(scratch_ / "k.txt", text);
            QCOMPARE(test::errorCodeOf([&] { return readIntrinsics(scratch_ / "k.txt"); }), "bad_intrinsics");
        }
    }

    void readsListsOfFramesAsPeopleSaveThem() {
        for (const char* text :
             {"# depth\r1.5 d/a b.png\r2.5 d/2.png\r", "time,file\n1.5,\"d/a b.png\",\n2.5,d/2.png,\n",
              "1,5;d\\a b.png;ok\r\n2,5;d\\2.png;7\r\n", "\"１.５ d/a b.png\"\n\"2.5 d/2.png\""}) {
            writeFile(scratch_ / "depth.txt", text);
            const auto rows = readFrameList(scratch_ / "depth.txt");
            QVERIFY2(rows.size() == 2 && rows[0].size() == 1 && rows[0][0].stamp == "1.5" &&
                         rows[1][0].time == 2.5 && rows[0][0].path == scratch_ / "d/a b.png" &&
                         rows[1][0].path == scratch_ / "d/2.png",
                     text);
        }
        writeFile(scratch_ / "depth.txt", "1 a.png\n2 b.pn\n3 c.png\n");
        QCOMPARE(test::errorCodeOf([&] { return readFrameList(scratch_ / "depth.txt"); }), "bad_list");
    }
};

MAQUETTE_TEST(TableTest)

}  // namespace maquette

#include "table_test.moc"
