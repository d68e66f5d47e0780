#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTreeWidget>

#include "core/io/file.h"
#include "core/pipeline/edits/measurement.h"
#include "core/pipeline/frames.h"
#include "tests/ui/workbench.h"
#include "ui/measure/mark_tile.h"
#include "ui/text.h"

namespace maquette {

using test::findShown;
using test::shown;

class MeasuringTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::Workbench> bench_;

    Viewport& viewport() { return bench_->viewport(); }
    QString value() {
        const auto* label = findShown<QLabel>("Measured value");
        return label != nullptr ? label->text() : "";
    }
    void take(const QString& key) {
        viewport().setFocus();
        bench_->press(key);
    }
    std::vector<Vec3f> clickSpots(const QList<QPointF>& offsets) {
        std::vector<Vec3f> points;
        for (const QPointF offset : offsets) {
            const auto spot = bench_->spotOnModel(offset);
            bench_->click(viewport(), spot.position);
            points.push_back(spot.point);
        }
        return points;
    }
    void enterLength(const QString& text) {
        bench_->type(shown<QLineEdit>("True distance"), text);
        bench_->press("Return");
    }
    void clickRow(QTreeWidget& table, int row) {
        bench_->click(*table.viewport(), table.visualRect(table.model()->index(row, 0)).center());
    }
    static QList<MarkTile*> tiles(ControlSpot::State state) {
        QList<MarkTile*> found;
        for (QWidget* widget : shown<QDialog>().findChildren<QWidget*>())
            if (auto* tile = dynamic_cast<MarkTile*>(widget);
                tile != nullptr && tile->isVisible() && tile->spot().state == state)
                found << tile;
        return found;
    }

    /// Tie points that all photos see, each as far as can be from those before.
    std::vector<TiePoint> targets(std::size_t count) {
        std::vector<TiePoint> all = bench_->session.results().cameras()->model->points, chosen;
        std::erase_if(
            all, [](const TiePoint& point) { return point.track.size() < test::Workbench::kPhotoCount; });
        while (chosen.size() < count)
            chosen.push_back(std::ranges::max(all, {}, [&](const TiePoint& point) {
                double nearest = HUGE_VAL;
                for (const TiePoint& other : chosen)
                    nearest = minOf(nearest, norm(other.position - point.position));
                return nearest;
            }));
        return chosen;
    }

    void markInOnePhoto(const TiePoint& target, ControlSpot::State state) {
        QTRY_VERIFY(!tiles(state).empty());
        bench_->settle();
        MarkTile& tile = *tiles(state).front();
        const Vec2f pixel = std::ranges::find(target.track, tile.spot().photo, &Observation::photo)->pixel;
        const QPointF position = tile.widgetFromPhoto().map(QPointF(pixel.x, pixel.y));
        QVERIFY(tile.rect().contains(position.toPoint()));
        bench_->click(tile, position);
        QTRY_VERIFY(shown<QAbstractButton>("Accept the proposals").isEnabled());
    }

private slots:
    void init() {
        bench_ = std::make_unique<test::Workbench>();
        bench_->openFinished();
        bench_->showView("mesh");
    }
    void cleanup() { bench_.reset(); }

    void measuresWithoutChangingTheModel() {
        take("M");
        const auto ends = clickSpots({{-0.15, 0.1}, {0.15, 0.1}});
        QTRY_VERIFY(value().endsWith(" units"));
        QCOMPARE_LT(std::abs(value().section(' ', 0, 0).toDouble() / norm(ends[0] - ends[1]) - 1), 0.01);
        QVERIFY(test::labelsOf(bench_->window).contains("The model has no scale."));
        bench_->press("Return");
        QCOMPARE(measurementsOf(bench_->saved()).at(0).name, "Distance 1");
        QVERIFY(!viewport().displayFrame().isInMetres && bench_->workspace().stages().back().manifest);

        take("K");
        clickSpots({{-0.15, 0.1}, {0.15, 0.1}});
        enterLength("300 mm");
        take("M");
        QTRY_VERIFY(findShown("Kept measurements") != nullptr);
        bench_->click("Copy as text");
        QVERIFY2(QApplication::clipboard()->text().contains(
                     QRegularExpression("^Distance 1\t30\\.0+ ± [0-9.]+ cm")),
                 qPrintable(QApplication::clipboard()->text()));

        auto& table = shown<QTreeWidget>("Kept measurements");
        clickRow(table, 0);
        table.topLevelItem(0)->setText(0, "Width");
        QTRY_COMPARE(measurementsOf(bench_->saved()).at(0).name, "Width");
        QTRY_VERIFY(table.selectedItems().empty());
        clickRow(table, 0);
        bench_->keepPicture("measure-kept");
        bench_->click("Delete the measurement");
        QVERIFY(measurementsOf(bench_->saved()).empty());
        bench_->press("Ctrl+Z");
        QCOMPARE(measurementsOf(bench_->saved()).size(), 1U);
        QCOMPARE(bench_->errors, QStringList());
    }

    void aKeptMeasurementRemembersHowCloselyItWasClicked() {
        const auto uncertainty = [this] { return value().section(' ', 2, 2).toDouble(); };
        take("M");
        clickSpots({{-0.15, 0.1}, {0.15, 0.1}});
        QTRY_VERIFY(uncertainty() > 0);
        bench_->press("Return");
        for (int step = 0; step < 5; ++step) take("-");
        clickSpots({{-0.03, 0.02}, {0.03, 0.02}});
        QTRY_VERIFY(uncertainty() > 0);
        const QString far = value();
        bench_->press("Return");
        QTRY_COMPARE(shown<QTreeWidget>("Kept measurements").topLevelItemCount(), 2);
        QCOMPARE(shown<QTreeWidget>("Kept measurements").topLevelItem(1)->text(1), far);
        const std::vector<Measurement> kept = measurementsOf(bench_->saved());
        QCOMPARE_GT(kept[0].clicking, 0.0);
        QCOMPARE_GT(kept[1].clicking, 1.5 * kept[0].clicking);
    }

    void measuresEveryKind() {
        take("M");
        const std::tuple<const char*, int, const char*> kinds[] = {{"Point", 1, " units"},
                                                                   {"Angle", 3, "°"},
                                                                   {"Area", 3, "units²"},
                                                                   {"Volume", 0, "units³"},
                                                                   {"Section", 2, " units"}};
        for (const auto& [kind, count, unit] : kinds) {
            shown<QComboBox>("What to measure").setCurrentText(kind);
            clickSpots(QList<QPointF>{{-0.2, 0.1}, {0.2, 0.1}, {0, 0.2}}.first(count));
            if (count == 0) bench_->click("Whole model");
            QTRY_VERIFY2(value().endsWith(unit) && value().contains("±"), kind);
            bench_->keepPicture(QString("measure-") + kind);
        }
        QVERIFY(findShown("Profile") != nullptr);
        bench_->onFileDialog(bench_->scratch / "cut.dxf");
        bench_->click("Save the profile");
        QTRY_VERIFY(std::filesystem::exists(bench_->scratch / "cut.dxf"));
        QVERIFY(readFile(bench_->scratch / "cut.dxf").find("VERTEX") != std::string::npos);
        QVERIFY(bench_->saved().edits.empty());
    }

    void fitsSeveralScaleBars() {
        take("K");
        const auto first = clickSpots({{-0.15, 0.1}, {0.15, 0.1}});
        enterLength("1 ft");
        QTRY_VERIFY(findShown("Scale bars") != nullptr);
        clickSpots({{-0.15, 0.1}, {0.15, 0.1}});
        enterLength("14 in");
        auto& table = shown<QTreeWidget>("Scale bars");
        QTRY_COMPARE(table.topLevelItemCount(), 2);
        bench_->keepPicture("scale-bars");
        QCOMPARE(table.topLevelItem(0)->text(2), "2.540 cm (+8.33 %)");
        QVERIFY(std::ranges::count(bench_->workspace().warnings(), "bars_disagree", &Warning::code) == 1);
        clickRow(table, 1);
        bench_->click("Remove the bar");
        QCOMPARE(viewport().displayFrame().lengthText(norm(first[0] - first[1])), "30.48 cm");
    }

    void marksControlPointsAndThenGuardsTheMap() {
        using State = ControlSpot::State;
        const std::vector<TiePoint> points = targets(4);
        QString list = "name;east;north;height\n";
        for (int number = 0; const TiePoint& point : points)
            list += QString::asprintf("P%d;%.3f;%.3f;%.3f\n", ++number, 500000 + 20 * point.position.x,
                                      5200000 + 20 * point.position.y, 400 + 20 * point.position.z);
        writeFile(bench_->scratch / "points.csv", list.toStdString());
        take("Ctrl+K");
        bench_->type(shown<QLineEdit>("Coordinate system"), "EPSG:32632");
        bench_->onFileDialog(bench_->scratch / "points.csv");
        bench_->click("Import…");
        auto& table = shown<QTreeWidget>("Control points");
        QTRY_COMPARE(table.topLevelItemCount(), 4);
        for (int row = 0; row < 4; ++row) {
            clickRow(table, row);
            markInOnePhoto(points[row], row < 2 ? State::Unknown : State::Predicted);
            bench_->keepPicture(QString("control-%1").arg(row));
            bench_->click("Accept the proposals");
            QTRY_VERIFY(table.topLevelItem(row)->text(1).toInt() >= 3);
        }
        table.topLevelItem(3)->setCheckState(3, Qt::Checked);
        QTRY_VERIFY(test::labelsOf(shown<QDialog>()).contains("Check points are off by"));
        QCOMPARE(bench_->saved().settings.at("control.check"), "P4");
        QCOMPARE_LT(table.topLevelItem(3)->text(2).section(' ', 0, 0).toDouble(),
                    0.02 * 20 * norm(points[0].position - points[1].position));
        bench_->keepPicture("control-fitted");
        bench_->click("Close");

        bench_->showView("cameras");
        const auto spot = bench_->spotOnModel({-0.1, 0.1});
        bench_->click(viewport(), spot.position);
        QVERIFY(test::labelsOf(bench_->window).contains("in EPSG:32632"));
        bench_->keepPicture("control-flags");
        take("Escape");
        take("K");
        QTRY_VERIFY(findShown<QCheckBox>("Overrule the map") != nullptr);
        clickSpots({{-0.1, 0.1}, {0.1, 0.1}});
        enterLength("4");
        bench_->keepPicture("scale-on-map");
        QVERIFY(georeferenceOf(bench_->workspace()) != nullptr);
        QCOMPARE(bench_->errors, QStringList());
    }
};
MAQUETTE_TEST(MeasuringTest)

}  // namespace maquette

#include "measuring_test.moc"
