#include "core/pipeline/export.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <set>

#include "core/base/color.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/model_file.h"
#include "core/pipeline/edits/mask.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/run.h"
#include "core/pipeline/sample.h"
#include "core/pipeline/sample_recording.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "core/stereo/undistort.h"
#include "core/surface/mesh_health.h"
#include "core/texture/draw.h"
#include "tests/exports/assimp.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxFaces = 12'000;
constexpr const char* kOddName = "<b>é & \"x\".jpg";

/// How a drawing of a model compares with a photo of the sample, whose backdrop is plain.
struct Likeness {
    double covered = 0;     ///< The share of the photo.
    double onBackdrop = 0;  ///< The share of what is covered.
    double colorError = 0;  ///< The mean, in levels.
};

Likeness likeness(const TexturedMesh& mesh, const Image<Rgba8>& photo, const Pinhole& camera,
                  const Rigid3d& pose) {
    const Image<Rgba8> drawn = ModelPainter(mesh, decodePages(mesh)).draw(camera, pose.as<float>());
    const Vec3f backdrop = toFloats(photo(3, 3));
    Likeness sum;
    for (std::size_t i = 0; i < drawn.pixels.size(); ++i) {
        if (drawn.pixels[i].a == 0) continue;
        const Vec3f color = toFloats(photo.pixels[i]);
        sum.covered += 1;
        sum.onBackdrop += norm(color - backdrop) < 3 ? 1 : 0;
        sum.colorError += norm(toFloats(drawn.pixels[i]) - color) / std::sqrt(3.0f);
    }
    return {sum.covered / double(drawn.pixels.size()), sum.onBackdrop / sum.covered,
            sum.colorError / sum.covered};
}

std::set<fs::path> filesBelow(const fs::path& folder) {
    return {fs::recursive_directory_iterator(folder), fs::recursive_directory_iterator()};
}

}  // namespace

class ExportTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    Project project_;
    fs::path out_;
    int folders_ = 0;

    static Workspace look(const Project& project) {
        return {project, std::make_shared<ResultStore>(project.folder, test::cpu())};
    }
    std::vector<Warning> write(const ExportRequest& request) {
        return exportResults(look(project_), request);
    }
    std::string refusal(const ExportRequest& request) {
        return test::errorCodeOf([&] { write(request); });
    }

    /// Through the second of the exported cameras.
    Likeness likenessOf(const TexturedMesh& mesh, const fs::path& cameras) {
        const ColmapModel model = readColmap(cameras);
        const ColmapModel::Image& image = model.images.at(1);
        const Lensd& lens = model.cameras[image.camera].lens;
        const Pinhole camera = undistortedCamera(lens, lens.width);
        const Image<Rgba8> photo = readPhoto(scratch_ / "images" / image.name);
        return likeness(mesh, undistort(test::cpu(), {test::cpu(), photo}, lens, camera).download(), camera,
                        image.cameraFromWorld);
    }

private slots:
    void initTestCase() {
        JobControl control;
        const fs::path images =
            writeSample(scratch_ / "", {.photoCount = 6, .width = 360, .height = 270}, control);
        fs::rename(images / "005.jpg", images / kOddName);
        project_ = createProject(
            recipeFor(scratch_ / "town.maquette", findInputs({images}),
                      {{"mesh.max_faces", std::to_string(kMaxFaces)}, {"texture.page_size", "256"}}));
        Backend* const cuda = test::backendNamed("cuda");
        runProject(project_,
                   std::make_shared<ResultStore>(project_.folder, cuda != nullptr ? *cuda : test::cpu()), {},
                   control);
    }
    void init() { fs::create_directory(out_ = scratch_ / std::to_string(++folders_)); }

    void meshesLieOnThePhotos_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("yUp");
        QTest::addColumn<double>("colorError");
        QTest::addRow("glb") << "model.glb" << true << 7.0;
        QTest::addRow("obj") << "my 'model' é.OBJ" << false << 7.0;
        QTest::addRow("obj, y up") << "model.obj" << true << 7.0;
        QTest::addRow("ply") << "model.ply" << false << 16.0;
        QTest::addRow("stl") << "model.stl" << false << 255.0;
    }
    void meshesLieOnThePhotos() {
        QFETCH(QString, name);
        QFETCH(bool, yUp);
        QFETCH(double, colorError);
        if (!test::hasAssimp()) QSKIP("The program assimp is not installed");
        const fs::path path = out_ / name.toStdString();
        write({.paths = {{"mesh", path}}, .up = yUp && !isGltf(path) ? UpAxis::Y : UpAxis::Z});
        write({.paths = {{"cameras", out_ / "cameras"}}, .up = yUp ? UpAxis::Y : UpAxis::Z});
        const std::optional<TexturedMesh> mesh = test::readWithAssimp(path);
        QVERIFY(mesh);
        QVERIFY(mesh->geometry.faces.size() <= kMaxFaces && mesh->geometry.faces.size() > 0.95 * kMaxFaces);
        QCOMPARE(mesh->pages.size() > 1, colorError < 10);
        const Likeness found = likenessOf(*mesh, out_ / "cameras");
        QCOMPARE_GT(found.covered, 0.2);
        QCOMPARE_LT(found.onBackdrop, 0.05);
        QCOMPARE_LT(found.colorError, colorError);
        for (const ColmapModel::Image& image : readColmap(out_ / "cameras").images)
            QCOMPARE_LT(std::abs(image.cameraFromWorld.rotation.rows[0][yUp ? 1 : 2]), 0.05);
    }

    void cloudsLieOnThePhotos() {
        for (const char* name : {"cloud.ply", "cloud.las", "cloud.xyz"}) {
            write({.paths = {{"cameras", out_ / "cameras"}, {"cloud", out_ / name}}});
            TexturedMesh cloud{readGeometry(out_ / name)};
            for (Vec3f& position : cloud.geometry.positions) position += cloud.geometry.origin.as<float>();
            const Likeness found = likenessOf(cloud, out_ / "cameras");
            QCOMPARE_GT(found.covered, 0.2);
            QCOMPARE_LT(found.colorError, 20.0);
        }
    }

    void aPlyKeepsItsSurfaceWhole() {
        write({.paths = {{"mesh", out_ / "model.ply"}}});
        const MeshHealth health = meshHealth(readGeometry(out_ / "model.ply"));
        QVERIFY(health.sound());
        QCOMPARE_LT(health.pieces, 20);
    }

    void anUnfinishedTextureGivesTheMeshBeforeItAndSaysSo() {
        Project changed = project_;
        changed.settings["texture.seam_cost"] = "1";
        const std::vector<Warning> warnings =
            exportResults(look(changed), {.paths = {{"mesh", out_ / "plain.glb"}}});
        QCOMPARE(warnings.at(0).code, "unfinished_mesh");
        if (!test::hasAssimp()) return;
        const std::optional<TexturedMesh> mesh = test::readWithAssimp(out_ / "plain.glb");
        QVERIFY(mesh && mesh->pages.empty() && mesh->geometry.faces.size() <= kMaxFaces);
    }

    void aDatasetAgreesWithItself() {
        write({.paths = {{"mesh", out_ / "model.ply"}, {"dataset", out_ / "set"}}});
        const TexturedMesh mesh{readGeometry(out_ / "model.ply")};
        const ColmapModel model = readColmap(out_ / "set/sparse/0");
        const QJsonObject json =
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(out_ / "set/transforms.json")))
                .object();
        const Lensd lens = model.cameras.at(0).lens;
        QCOMPARE(model.cameras[0].type, 1);  // PINHOLE.
        QVERIFY(2 * lens.cx == lens.width && 2 * lens.cy == lens.height &&
                json["fl_y"].toDouble() == lens.fy);
        QCOMPARE(json["frames"].toArray().size(), 6);
        QCOMPARE(json["frames"][5]["source"].toString(), kOddName);
        QCOMPARE(readGeometry(out_ / "set" / json["ply_file_path"].toString().toStdString()).positions.size(),
                 model.points.size());
        for (int i = 0; i < 6; ++i) {
            const QJsonValue frame = json["frames"][i];
            QCOMPARE(frame["file_path"].toString().toStdString(), "images/" + model.images[i].name);
            QVERIFY(QRegularExpression("^[a-z0-9_]+\\.jpg$").match(model.images[i].name.c_str()).hasMatch());
            Rigid3d worldFromCamera;
            for (int row = 0; row < 3; ++row) {
                const QJsonValue m = frame["transform_matrix"][row];
                worldFromCamera.rotation.rows[row] = {m[0].toDouble(), -m[1].toDouble(), -m[2].toDouble()};
                worldFromCamera.translation[row] = m[3].toDouble();
            }
            QCOMPARE_LT(norm(worldFromCamera.translation - model.images[i].cameraFromWorld.centre()), 1e-6);
            const Image<Rgba8> photo = readPhoto(out_ / "set/images" / model.images[i].name);
            QVERIFY(photo.width == lens.width && photo.height == lens.height);
            QCOMPARE_LT(
                likeness(mesh, photo, undistortedCamera(lens, 9999), inverse(worldFromCamera)).colorError,
                16.0);
        }
        const ColmapModel::Point& point = model.points.at(0);
        const ColmapModel::Image& image = model.images[point.track.at(0).image];
        QCOMPARE_LT(norm(lens.project(image.cameraFromWorld * point.position) -
                         image.keypoints[point.track[0].keypoint].pixel),
                    2.0);
    }

    void aDatasetCarriesMasks() {
        Project masked =
            createProject(recipeFor(out_ / "masked.maquette", findInputs({scratch_ / "images"})));
        Image<std::uint8_t> mask(36, 27, 255);
        std::fill_n(mask.pixels.begin(), 36 * 3, 0);
        masked.apply(maskEdit(masked, "000.jpg", mask));
        JobControl control;
        const auto store = std::make_shared<ResultStore>(masked.folder, test::cpu());
        exportResults(runProject(masked, store, {.targets = {"cameras"}}, control),
                      {.paths = {{"dataset", out_ / "set"}}});
        const Image<Rgba8> first = readPhoto(out_ / "set/masks/frame_00001.png");
        QVERIFY(first(100, 5).g == 0 && first(100, 100).g == 255);
        const Image<Rgba8> forInstantNgp = readPhoto(out_ / "set/images/dynamic_mask_frame_00001.png");
        QVERIFY(forInstantNgp(100, 5).g == 255 && forInstantNgp(100, 100).g == 0);
        QCOMPARE(readPhoto(out_ / "set/masks/frame_00002.png")(100, 5).g, 255);
        QCOMPARE(test::errorCodeOf([&] {
                     exportResults(look(masked), {.paths = {{"mesh", out_ / "none.glb"}}});
                 }),
                 "stale");
    }

    void aRecordingIsTexturedDespiteABrokenFrame() {
        JobControl control;
        writeSampleRecording(out_ / "recording", {.frameCount = 16, .width = 160}, control);
        fs::resize_file(out_ / "recording/color/000000.jpg", 900);
        const Project project =
            createProject(recipeFor(out_ / "room.maquette", findInputs({out_ / "recording"})));
        const Workspace workspace =
            runProject(project, std::make_shared<ResultStore>(project.folder, test::cpu()), {}, control);
        QVERIFY(!workspace.results().read(kTexturedMesh)->pages.empty());
        exportResults(workspace, {.paths = {{"mesh", out_ / "room.ply"},
                                            {"dataset", out_ / "set"},
                                            {"report", out_ / "room.html"}}});
        const ColmapModel model = readColmap(out_ / "set/sparse/0");
        QCOMPARE_GT(model.points.size(), 1000U);
        const ColmapModel::Image& image = model.images.back();
        const Likeness found =
            likeness({readGeometry(out_ / "room.ply")}, readPhoto(out_ / "set/images" / image.name),
                     undistortedCamera(model.cameras.at(0).lens, 9999), image.cameraFromWorld);
        QCOMPARE_GT(found.covered, 0.3);
        QCOMPARE_LT(found.colorError, 16.0);
    }

    void undistortedPhotosHaveNoEmptyBorder() {
        for (const double k1 : {-0.2, 0.0, 0.2}) {
            const Lensd lens{
                .fx = 300, .fy = 310, .cx = 150, .cy = 125, .k1 = k1, .width = 320, .height = 240};
            const Pinhole camera = centredPinhole(lens);
            QCOMPARE_GT(camera.width, 270);
            const Image<Rgba8> image =
                undistort(test::cpu(), {test::cpu(), Image<Rgba8>(320, 240)}, lens, camera).download();
            QCOMPARE(std::ranges::count(image.pixels, 0, &Rgba8::a), 0);
        }
    }

    void aDatasetReplacesOnlyAnEarlierOne() {
        write({.paths = {{"dataset", out_}}});
        writeFile(out_ / "images/left over.jpg", "x");
        writeFile(out_ / "trained/splats.ply", "x");
        write({.paths = {{"dataset", out_}}});
        QVERIFY(fs::exists(out_ / "images/left over.jpg") && fs::exists(out_ / "trained/splats.ply"));
        writeFile(out_ / "transforms.json", "changed");
        QCOMPARE(refusal({.paths = {{"dataset", out_}}}), "bad_output");
        QCOMPARE(refusal({.paths = {{"dataset", scratch_ / ""}}}), "bad_output");
    }

    void aDatasetThatIsStoppedLeavesNothing() {
        struct : JobControl {
            void checkpoint() override { throw Cancelled(); }
        } stop;
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 exportResults(look(project_), {{{"dataset", out_ / "set"}}}, &stop));
        QVERIFY(filesBelow(out_).empty());
    }

    void aReportIsOnePageThatKeepsNamesAsText() {
        write({.paths = {{"report", out_ / "report.html"}}});
        const QString page = QString::fromStdString(readFile(out_ / "report.html"));
        QCOMPARE(filesBelow(out_).size(), 1U);
        QVERIFY(page.contains("&#60;b&#62;é &#38; &#34;x&#34;.jpg") && !page.contains("<b>"));
        QVERIFY(!page.contains(QRegularExpression("https?://")));
        for (const char* part :
             {"Calibration", "360 × 270", "<polyline", "mesh.max_faces", "Seconds", "Warnings"})
            QVERIFY2(page.contains(part), part);
        int pictures = 0;
        for (const auto& match : QRegularExpression("data:image/jpeg;base64,([^\"]*)").globalMatch(page)) {
            const Image<Rgba8> picture =
                decodePhoto(QByteArray::fromBase64(match.captured(1).toLatin1()).toStdString(), "");
            QCOMPARE_GT(std::ranges::count_if(picture.pixels, [](Rgba8 color) { return luma(color) > 70; }),
                        5000);
            ++pictures;
        }
        QCOMPARE(pictures, 4);
    }

    void nothingIsWrittenOverAnInputOrInPart() {
        fs::create_hard_link(scratch_ / "images/000.jpg", out_ / "model_texture1.jpg");
        fs::create_symlink(scratch_ / "images/001.jpg", out_ / "link.html");
        fs::create_directory(out_ / "other_texture2.jpg");
        const std::set<fs::path> before = filesBelow(out_);
        QCOMPARE(refusal({.paths = {{"cloud", out_ / "cloud.ply"}, {"mesh", out_ / "model.obj"}}}),
                 "bad_output");
        QCOMPARE(refusal({.paths = {{"mesh", out_ / "other.obj"}}}), "bad_output");
        QCOMPARE(refusal({.paths = {{"report", out_ / "link.html"}}}), "bad_output");
        QCOMPARE(refusal({.paths = {{"report", project_.folder / "project.json"}}}), "bad_output");
        QCOMPARE(refusal({.paths = {{"cloud", out_ / "same.ply"}, {"mesh", out_ / "./same.ply"}}}),
                 "bad_output");
        QCOMPARE(refusal({.paths = {{"mesh", out_ / "model.fbx"}}}), "unknown_format");
        QCOMPARE(refusal({.paths = {{"cloud", out_ / "cloud.stl"}, {"mesh", out_ / "model.glb"}}}),
                 "unknown_format");
        QVERIFY(filesBelow(out_) == before);
    }
};
MAQUETTE_TEST(ExportTest)

}  // namespace maquette

#include "export_test.moc"
