#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

#include "core/io/geometry_file.h"
#include "core/surface/mesh_health.h"
#include "core/synthetic/range_scans.h"
#include "tests/ui/stepping.h"
#include "ui/text.h"

namespace maquette {

using test::shown;

class SolidViewTest : public QObject {
    Q_OBJECT
    std::unique_ptr<test::Workbench> bench_;

    static double shareOf(const QImage& picture, const std::function<bool(QColor)>& counts) {
        double count = 0;
        for (int y = 0; y < picture.height(); ++y)
            for (int x = 0; x < picture.width(); ++x) count += counts(picture.pixelColor(x, y)) ? 1 : 0;
        return count / (picture.width() * picture.height());
    }

private slots:
    void initTestCase() {
        bench_ = std::make_unique<test::Workbench>();
        synthetic::Scene scene;
        scene.add(synthetic::box({0, 0, 0}, {0.11, 0.09, 0.04}));
        scene.add(synthetic::cone({0.02, 0.01, 0.04}, 0.03, 0.01, 0.04));
        for (int view = 0; view < 4; ++view) {
            const Vec3d eye{0.3 * std::cos(0.7 + view * 1.57), 0.3 * std::sin(0.7 + view * 1.57), 0.25};
            const synthetic::Camera camera{synthetic::centredLens(100, 80, 220),
                                           synthetic::lookAt(eye, {0, 0, 0.025})};
            Geometry scan = synthetic::rangeScan(scene, camera, 5e-5f, view);
            for (Vec3f& p : scan.positions) p = inverse(camera.cameraFromWorld).as<float>() * p;
            writeGeometry(bench_->scratch / "part" / (std::to_string(view) + ".ply"), scan,
                          {.isReconstruction = false});
        }
        bench_->drop({bench_->scratch / "part"});
        bench_->session.edit([](Project& project, const Workspace&) {
            project.setLasting({{"align.guesses", "0"}, {"solid.resolution", "64"}});
        });
        bench_->settle();
        bench_->click("Run");
    }
    void cleanupTestCase() { bench_.reset(); }

    void theExportComputesTheSolidFirst() {
        bench_->press("Ctrl+E");
        QVERIFY(shown<QCheckBox>("Mesh").isChecked() &&
                !shown<QPlainTextEdit>().toPlainText().contains("--run"));
        bench_->type(shown<QLineEdit>("Solid, to print path"),
                     toQt((bench_->scratch / "print.stl").string()));
        shown<QComboBox>("Unit").setCurrentText("Millimetres");
        QVERIFY(shown<QPlainTextEdit>().toPlainText().endsWith("print.stl --unit mm --run"));
        QCOMPARE_LT(shown<QDialog>().minimumSizeHint().height(), 400);
        bench_->keepPicture("export-solid");
        bench_->click("Export");
        QCOMPARE(bench_->errors, QStringList());
        QVERIFY(std::filesystem::exists(bench_->scratch / "part.glb"));
        const MeshHealth health = meshHealth(readGeometry(bench_->scratch / "print.stl"));
        QVERIFY(health.borderEdges == 0 && std::abs(health.volume / 450'000 - 1) < 0.1);
    }

    void theViewMarksWhatIsInventedAndSteps() {
        const auto magenta = [&] {
            return shareOf(bench_->viewport().grabFramebuffer(),
                           [](QColor c) { return c.red() > c.green() + 25 && c.blue() > c.green() + 20; });
        };
        bench_->showView("solid");
        QVERIFY(shown<QLabel>("Figures of the solid").text().startsWith("Closed"));
        bench_->viewport().lookFrom(AxisView::Bottom);
        bench_->settle();
        bench_->keepPicture("solid");
        QCOMPARE_GT(magenta(), 0.05);
        bench_->click("Invented");
        QCOMPARE_LT(magenta(), 0.001);
        bench_->viewport().lookFrom(AxisView::Front);
        test::pressAndWait(*bench_, "Home");
        test::pressAndWait(*bench_, "Right");
        QCOMPARE(test::stepAtCursor(*bench_).phase, "fill_level");
        bench_->keepPicture("solid-step");
        QCOMPARE_GT(test::drawnShare(bench_->viewport().grabFramebuffer()), 0.05);
        test::pressAndWait(*bench_, "Shift+End");
    }

    void comparesWithAReferenceInAnotherUnit() {
        // The model itself, elsewhere, with the top of its cone 1 mm lower.
        Geometry drawing = readGeometry(bench_->scratch / "print.stl");
        for (Vec3f& p : drawing.positions) p += Vec3f{30, 0, p.z > 60 ? (60 - p.z) / 10 : 0};
        writeGeometry(bench_->scratch / "drawing.stl", drawing);
        bench_->press("Ctrl+D");
        const QWidget& dialog = shown<QDialog>();
        bench_->type(shown<QLineEdit>("Reference"), toQt((bench_->scratch / "drawing.stl").string()));
        bench_->click(shown<QPushButton>("Compare", &dialog), {9, 9});
        QVERIFY(test::labelsOf(dialog).contains("units may differ"));
        shown<QComboBox>("Its unit").setCurrentText("Millimetres");
        shown<QComboBox>("Measure").setCurrentText("Solid");
        bench_->click("Align first");
        bench_->click(shown<QPushButton>("Compare", &dialog), {9, 9});
        bench_->type(shown<QLineEdit>("Tolerance"), "0.2 mm");
        if (const QString folder = qEnvironmentVariable("MAQUETTE_TEST_PICTURES"); !folder.isEmpty())
            shown<QDialog>().grab().save(folder + "/compare.png");
        QVERIFY2(test::labelsOf(dialog).contains(QRegularExpression(R"(9\d\.\d % within 0.0002)")),
                 qPrintable(test::labelsOf(dialog)));
        QCOMPARE_GT(shareOf(shown<Viewport>({}, &dialog).grabFramebuffer(),
                            [](QColor c) { return c.red() > c.blue() + 60; }),
                    0.002);
        bench_->onFileDialog(bench_->scratch / "map.ply");
        bench_->click("Save the map…");
        QCOMPARE(readGeometry(bench_->scratch / "map.ply").faces.size(), drawing.faces.size());
        QCOMPARE(bench_->errors, QStringList());
    }
};

MAQUETTE_TEST(SolidViewTest)

}  // namespace maquette

#include "solid_test.moc"
