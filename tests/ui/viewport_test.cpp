#include <QListWidget>
#include <QSlider>

#include "tests/ui/workbench.h"
#include "ui/model/model_view.h"
#include "ui/model/point_card.h"

namespace maquette {

using test::changedShare;
using test::drawnShare;
using test::findShown;
using test::shown;

class ViewportTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::Workbench> bench_;

    Viewport& viewport() { return bench_->viewport(); }
    QImage picture() { return viewport().grabFramebuffer(); }
    float distanceTo(Vec3f point) { return norm(viewport().camera().cameraFromWorld * point); }
    double pixelsOff(Vec3f point, QPointF position) {
        return QLineF(viewport().project(point).value(), position).length();
    }

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void init() {
        FETCH_BACKEND();
        bench_ = std::make_unique<test::Workbench>(backend);
        bench_->openFinished();
        bench_->showView("mesh");
    }

    void cleanup() { bench_.reset(); }

    void orbitsPansAndZoomsAboutThePickedPoint() {
        const QImage fitted = picture();
        const auto [at, point] = bench_->spotOnModel({0.1, 0.1});
        const float distance = distanceTo(point);
        const Vec3f forward = viewport().camera().forward();
        bench_->drag(viewport(), {at, at + QPointF(30, 5), at + QPointF(80, 20)});
        QVERIFY(dot(forward, viewport().camera().forward()) < 0.95f);
        QVERIFY(pixelsOff(point, at) < 2 && std::abs(distanceTo(point) / distance - 1) < 0.01f);
        QVERIFY(changedShare(fitted, picture()) > 0.05);

        bench_->drag(viewport(), {at, at + QPointF(-80, -20)});
        const QPointF moved = at + QPointF(50, -30);
        bench_->drag(viewport(), {at, moved}, Qt::RightButton);
        QVERIFY(pixelsOff(point, moved) < 3);
        bench_->wheel(viewport(), moved, 3);
        QVERIFY(pixelsOff(point, moved) < 5 && distanceTo(point) < 0.65f * distance);

        bench_->press("F");
        for (const Vec3f& sample : viewport().sampleModel())
            QVERIFY(QRectF(viewport().rect()).contains(viewport().project(sample).value()));
        QVERIFY(changedShare(fitted, picture()) < 0.02);
    }

    void looksAlongTheAxes() {
        viewport().setFocus();
        const std::pair<const char*, Vec3f> views[] = {
            {"1", {0, 1, 0}}, {"3", {-1, 0, 0}}, {"7", {0, 0, -1}}, {"Ctrl+7", {0, 0, 1}}};
        for (const auto& [key, direction] : views) {
            bench_->press(key);
            QVERIFY(dot(viewport().camera().forward(), direction) > 0.9999f);
        }
        bench_->onDialog([this](QWidget&) { bench_->choose("Left"); });
        bench_->click("Look along an axis");
        QVERIFY(viewport().camera().forward().x > 0.9999f);
    }

    void drawsAMeshInFourWays() {
        std::vector<QImage> pictures;
        for (const char* name : {"In colour", "Shaded", "Wireframe", "By normal"}) {
            if (pictures.size() < 3)
                bench_->click(name);
            else
                bench_->press("Shift+F4");
            bench_->keepPicture(name);
            QVERIFY(drawnShare(picture()) > 0.03);
            for (const QImage& earlier : pictures) QVERIFY(changedShare(earlier, picture()) > 0.03);
            pictures.push_back(picture());
        }
        const QRect legend(viewport().width() - 200, viewport().height() - 64, 190, 54);
        QVERIFY(changedShare(viewport().grab(legend).toImage(), picture().copy(legend)) > 0.1);
    }

    void coloursAMeshByItsUncertainty() {
        bench_->press("Shift+F5");
        bench_->keepPicture("uncertainty");
        const ColorScale* const legend = viewport().layer(ModelView::kMesh)->legend();
        QVERIFY(legend != nullptr && legend->high > 0);
        const QImage coloured = picture();
        bench_->click("Shaded");
        QVERIFY(viewport().layer(ModelView::kMesh)->legend() == nullptr);
        QVERIFY(changedShare(coloured, picture()) > 0.03);
    }

    void layersSwitch() {
        bench_->showView("cloud");
        bench_->keepPicture("cloud");
        for (const QString& name :
             {Viewport::kDepthShading, Viewport::kGrid, Viewport::kAxes, ModelView::kPoints}) {
            const QImage before = viewport().grab().toImage();
            bench_->onDialog([&](QWidget&) { bench_->choose(name); });
            bench_->click("Layers");
            QVERIFY(!viewport().isLayerVisible(name));
            QVERIFY2(changedShare(before, viewport().grab().toImage()) > 0.0003, qPrintable(name));
        }
        QVERIFY(drawnShare(picture()) < 0.005);
    }

    void laysTheModelOverAPhoto() {
        auto& list = shown<QListWidget>("Inputs");
        bench_->doubleClick(*list.viewport(), list.visualItemRect(list.item(2)).center());
        QCOMPARE(viewport().photo().value().camera.photo, 2);
        bench_->keepPicture("photo");
        const Rigid3f pose = viewport().photo()->camera.cameraFromWorld;
        QVERIFY(norm(viewport().camera().cameraFromWorld.centre() - pose.centre()) < 1e-4f);

        // Where the model lies right, it looks like the photo under it.
        shown<QSlider>("Opacity of the model").setFocus();
        const auto blurredAt = [&](const char* key) {
            bench_->press(key);
            return picture().scaled(24, 24, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        };
        const QImage model = blurredAt("End"), sharpModel = picture(), photo = blurredAt("Home");
        QVERIFY(changedShare(sharpModel, picture()) > 0.02);
        bench_->click("Next photo");
        QCOMPARE(viewport().photo().value().camera.photo, 3);
        QCOMPARE(list.currentRow(), 3);
        QVERIFY(changedShare(model, photo) < 0.5 * changedShare(model, blurredAt("Home")));
        bench_->press("Esc");
        QVERIFY(!viewport().photo() && findShown("Next photo") == nullptr);
    }

    void aClickedPointListsThePhotosThatSawIt() {
        for (const char* view : {"mesh", "cameras"}) {
            bench_->showView(view);
            bench_->click(viewport(), bench_->spotOnModel({0, 0.1}).position);
            const SeenPoint& seen = shown<PointCard>().point();
            QVERIFY(seen.sightings.size() >= 2);
            const SparseModel& model = *bench_->session.results().cameras()->model;
            for (const SeenPoint::Sighting& sighting : seen.sightings) {
                const Vec3d inCamera =
                    model.photos[sighting.photo].cameraFromWorld * seen.position.as<double>();
                QVERIFY(norm(model.lensOf(sighting.photo).project(inCamera).as<float>() - sighting.pixel) <
                        3);
            }
            auto& list = shown<QListWidget>("Photos that saw the point");
            QCOMPARE(list.count(), int(seen.sightings.size()));
            QVERIFY(list.item(0)->text().contains(QString::asprintf("%.2f px", seen.sightings[0].errorPx)));
            bench_->click(*list.viewport(), list.visualItemRect(list.item(1)).center());
            QCOMPARE(bench_->session.selection().photo, seen.sightings[1].photo);
            bench_->keepPicture(QString("point-") + view);
            bench_->press("Esc");
            QVERIFY(findShown<PointCard>() == nullptr);
        }
    }
};

MAQUETTE_TEST(ViewportTest)

}  // namespace maquette

#include "viewport_test.moc"
