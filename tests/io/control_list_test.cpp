#include "core/io/control_list.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

ControlList parse(const QByteArray& text) {
    return parseControlList(text.toStdString(), {"day 1/Café (2).JPG", "b.jpg", "x/same.jpg", "y/same.jpg"},
                            "list");
}

}  // namespace

class ControlListTest : public QObject {
    Q_OBJECT
private slots:
    void everyWayOfTypingItGivesTheSamePoint_data() {
        QTest::addColumn<QByteArray>("text");
        const QString plain = "EPSG:25832\n1.5 2 3 10.25 20 day 1/Café (2).JPG P1\n1.5 2 3 30 40 b.jpg P1\n";
        QTest::newRow("plain") << plain.toUtf8();
        QTest::newRow("windows") << "\xef\xbb\xbf" +
                                        QString(plain).replace('\n', "\r\n").replace('/', '\\').toUtf8();
        QTest::newRow("utf-16") << "\xff\xfe" + QByteArray(reinterpret_cast<const char*>(plain.utf16()),
                                                           2 * plain.size());
        QTest::newRow("old mac") << QString(plain).replace('\n', '\r').toUtf8();
        QTest::newRow("comments") << QByteArray(
            "# survey\n\n EPSG:25832 \ngeo_x geo_y geo_z im_x im_y image\n"
            "1.5\t2\t3\t10.25\t20\tcafé (2).jpg\tP1\tnail\n\n1.50  +2 3.0 30 40 B");
        QTest::newRow("csv") << QByteArray(
            "EPSG:25832,,,,,,\n1.5,2,3,10.25,20,\"Café (2).JPG\",P1\n1.5, 2, 3, 30, 40, b.jpg, P1\n,,,,\n");
        QTest::newRow("decimal commas")
            << QByteArray("EPSG:25832;;;\n1,5;2;3;10,25;20;Café (2).JPG;P1\n1,5 2 3 30 40 b.tif P1\n");
    }
    void everyWayOfTypingItGivesTheSamePoint() {
        QFETCH(QByteArray, text);
        const ControlList list = parse(text);
        QCOMPARE(list.system, "EPSG:25832");
        QCOMPARE(list.warnings.size(), 0U);
        QCOMPARE(list.points.size(), 1U);
        const ControlList::Point& point = list.points[0];
        QCOMPARE(point.name, "P1");
        QVERIFY(point.position == (Vec3d{1.5, 2, 3}));
        QCOMPARE(point.marks.size(), 2U);
        QVERIFY(point.marks[0].photo == 0 && point.marks[0].pixel == (Vec2d{10.25, 20}));
        QVERIFY(point.marks[1].photo == 1 && point.marks[1].pixel == (Vec2d{30, 40}));
    }

    void linesThatCannotBeUsedAreNamed() {
        const ControlList list =
            parse("WGS84 UTM 32N\n1 2 NaN 4 5 y/same.jpg\n1 2 3 4 b.jpg\n1 2 3 4 5 same.jpg\n");
        QCOMPARE(list.points.size(), 1U);
        QCOMPARE(list.points[0].name, "point-1");
        QVERIFY(!list.points[0].hasHeight);
        QCOMPARE(list.points[0].marks[0].photo, 3);
        QCOMPARE(list.warnings.size(), 2U);
        QVERIFY(list.warnings[0].message.starts_with("Line 3 ") &&
                list.warnings[1].message.starts_with("Line 4 "));
    }

    void aListWithoutASystemOrAPointIsRefused() {
        for (const QByteArray& text : {QByteArray(), QByteArray("1 2 3 4 5 b.jpg\n"),
                                       QByteArray("EPSG:4326\n1 2 3 4 5 c.jpg"), QByteArray(100'000, 'x')})
            QCOMPARE(test::errorCodeOf([&] { return parse(text); }), "bad_control");
    }
};
MAQUETTE_TEST(ControlListTest)

}  // namespace maquette

#include "control_list_test.moc"
