#include <QJsonDocument>
#include <QStandardPaths>
#include <cstring>
#include <sstream>

#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/run.h"
#include "core/project/project_file.h"
#include "core/splat/loss.h"
#include "tests/cli/shots.h"
#include "tests/splat/scenes.h"
#include "tests/support/test.h"

namespace maquette::test {
namespace {

namespace fs = std::filesystem;

/// By the names of the properties, as a viewer reads it.
SplatList readSplatPly(const fs::path& path) {
    const std::string bytes = readFile(path), end = "end_header\n";
    const std::size_t start = bytes.find(end) + end.size();
    std::map<std::string, std::size_t> columns;
    std::istringstream header(bytes.substr(0, start));
    for (std::string word, name; header >> word;)
        if (word == "float" && header >> name) columns.emplace(name, columns.size());
    SplatList list;
    std::vector<float> row(columns.size());
    for (std::size_t at = start, size = row.size() * sizeof(float); at + size <= bytes.size(); at += size) {
        std::memcpy(row.data(), &bytes[at], size);
        const auto value = [&](const std::string& name) { return row[columns.at(name)]; };
        list.splats.push_back({.position = {value("x"), value("y"), value("z")},
                               .logit = value("opacity"),
                               .logScale = {value("scale_0"), value("scale_1"), value("scale_2")},
                               .rotation = {value("rot_1"), value("rot_2"), value("rot_3"), value("rot_0")}});
        SplatColor& color = list.colors.emplace_back();
        for (int channel = 0; channel < 3; ++channel) {
            color.terms[channel][0] = value("f_dc_" + std::to_string(channel));
            std::copy_n(&row[columns.at("f_rest_" + std::to_string(15 * channel))], 15,
                        &color.terms[channel][1]);
        }
    }
    return list;
}

QJsonObject transformsIn(const fs::path& dataset) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(readFile(dataset / "transforms.json"))).object();
}

SplatCamera cameraIn(const QJsonObject& transforms, int index) {
    const QJsonObject frame = transforms["frames"][index].toObject();
    const auto number = [&](const char* key) {
        return float((frame.contains(key) ? frame : transforms)[key].toDouble());
    };
    Rigid3f worldFromCamera;
    for (int row = 0; row < 3; ++row) {
        const auto at = [&](int column) { return float(frame["transform_matrix"][row][column].toDouble()); };
        worldFromCamera.rotation.rows[row] = {at(0), -at(1), -at(2)};
        worldFromCamera.translation[row] = at(3);
    }
    return {{number("fl_x"), number("fl_y"), number("cx"), number("cy"), int(number("w")), int(number("h"))},
            inverse(worldFromCamera)};
}

double psnrOf(const Image<Rgba8>& a, const Image<Rgba8>& b) {
    if (a.width != b.width || a.height != b.height) return 0;
    double squares = 0;
    for (std::size_t i = 0; i < a.pixels.size(); ++i)
        squares += squaredNorm(splat::colorOf(a.pixels[i]) - splat::colorOf(b.pixels[i]));
    return -10 * std::log10(squares / double(3 * a.pixels.size()));
}

double figureOf(const Outcome& outcome, const char* stage, const char* name) {
    for (const auto& entry : outcome.json["stages"].toArray())
        if (entry.toObject()["name"] == stage) return entry.toObject()["figures"].toObject()[name].toDouble();
    return 0;
}

class SplatsTest : public QObject {
    Q_OBJECT

    Desk desk_;
    Outcome made_;

    [[nodiscard]] Image<Rgba8> photo(const std::string& dataset, int frame) const {
        return readPhoto(desk_ / (dataset + "/images/frame_0000" + std::to_string(frame + 1) + ".jpg"));
    }
    [[nodiscard]] Image<Rgba8> drawn(const SplatList& list, const char* dataset, int frame) const {
        return pictureOf(cpu(), list, cameraIn(transformsIn(desk_ / dataset), frame)).download();
    }

private slots:
    void initTestCase() {
        writeShots(desk_ / "photos", 7);
        made_ = desk_.must(
            "reconstruct photos --project p.maquette --backend cpu --quality draft --set "
            "depth.max_size=160 --set splats.hold_out=4 --set splats.iterations=80 --set "
            "splats.max_size=160 --set splats.max_count=12000 --splats s.ply --dataset set");
    }

    void theScoreIsWhatAScriptComputes() {
        QCOMPARE(figureOf(made_, "depth", "depth_maps"), 5);
        double sum = 0;
        for (const int frame : {0, 4}) {
            desk_.must(QString("render p.maquette --photo %1.jpg -o view.png").arg(frame));
            sum += psnrOf(readPhoto(desk_ / "view.png"), photo("set", frame));
        }
        QCOMPARE_GT(sum / 2, 18);
        QCOMPARE_LT(std::abs(sum / 2 - figureOf(made_, "splats", "psnr")), 1e-3);
    }

    void theExportedFileLiesOnThePhotosThroughTheExportedCameras() {
        desk_.copy("p.maquette", "moved.maquette");
        desk_.must("edit moved.maquette ground 0,0,0 1,0,0.5 0,1,-0.4");
        desk_.must("edit moved.maquette scale 0,0,0 1,0,0 30");
        desk_.must("export moved.maquette --splats moved.ply --dataset moved --up y");
        const Image<Rgba8> moved = drawn(readSplatPly(desk_ / "moved.ply"), "moved", 2);
        QCOMPARE_GT(psnrOf(moved, photo("moved", 2)), 21);
        QCOMPARE_GT(psnrOf(moved, drawn(readSplatPly(desk_ / "s.ply"), "set", 2)), 55);
        QVERIFY(isReconstruction(desk_ / "moved.ply"));

        // Instant NGP finds the scene in its box, at any scale.
        const QJsonObject transforms = transformsIn(desk_ / "moved");
        const Geometry points = readGeometry(desk_ / "moved/sparse_pc.ply");
        const auto shareWithin = [&](double side) {
            const auto isInside = [&](Vec3f point) {
                double farthest = 0;
                for (int k = 0; k < 3; ++k)
                    farthest = std::max(
                        farthest, std::abs((point[k] + points.origin[k]) * transforms["scale"].toDouble() +
                                           transforms["offset"][k].toDouble() - 0.5));
                return farthest < side / 2;
            };
            return double(std::ranges::count_if(points.positions, isInside)) /
                   double(points.positions.size());
        };
        QCOMPARE_GT(shareWithin(transforms["aabb_scale"].toInt()), 0.995);
        QVERIFY(shareWithin(1) > 0.7 && shareWithin(0.3) < 0.7);
    }

    void anOutsideProgramReadsBothFormats() {
        const QString program = QStandardPaths::findExecutable("splat-transform");
        if (program.isEmpty()) QSKIP("splat-transform is not installed");
        desk_.must("export p.maquette --splats s.spz");
        const Image<Rgba8> own = drawn(readSplatPly(desk_ / "s.ply"), "set", 3);
        for (const std::string format : {"ply", "spz"}) {
            const fs::path in = desk_ / ("s." + format), out = desk_ / (format + ".ply");
            QCOMPARE(QProcess::execute(program, {"--quiet", in.c_str(), out.c_str()}), 0);
            SplatList list = readSplatPly(out);
            QCOMPARE(double(list.splats.size()), figureOf(made_, "splats", "splats"));
            // SPZ has y up, which that program turns down.
            if (format == "spz") transform(list, {.rotation = {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}});
            QCOMPARE_GT(psnrOf(drawn(list, "set", 3), own), format == "spz" ? 38 : 60);
        }
    }

    void aCropTakesSplatsAwayAndTrainsNothing() {
        desk_.copy("p.maquette", "cropped.maquette");
        desk_.must("edit cropped.maquette crop 0,-1000,-1000,1000,1000,1000");
        desk_.must("export cropped.maquette --splats cropped.ply --run --backend cpu");
        std::vector<Vec3f> expected, found;
        for (const Splat& one : readSplatPly(desk_ / "s.ply").splats)
            if (one.position.x >= 0) expected.push_back(one.position);
        for (const Splat& one : readSplatPly(desk_ / "cropped.ply").splats) found.push_back(one.position);
        QVERIFY(!found.empty() && double(found.size()) < figureOf(made_, "splats", "splats"));
        QVERIFY(found == expected);
    }

    void aStoppedRunGoesOnToTheSameBytes() {
        constexpr int kStopAt = 3;
        desk_.copy("p.maquette", "stopped.maquette");
        for (const auto& file : fs::directory_iterator(desk_ / "stopped.maquette/results"))
            if (file.path().filename().string().starts_with("splats-")) fs::remove(file);
        const auto countSteps = [&](int most) {
            const Project project = loadProject(desk_ / "stopped.maquette");
            JobControl control;
            int steps = 0;
            const auto watch = [&](const StepPlace&) {
                return steps++ == most ? throw Cancelled() : Watch::None;
            };
            try {
                runProject(project, std::make_shared<ResultStore>(project.folder, cpu()),
                           {.targets = {"splats"}, .watch = watch}, control);
            } catch (const Cancelled&) {
                return -1;
            }
            return steps;
        };
        QCOMPARE(countSteps(kStopAt), -1);
        QCOMPARE(countSteps(100), 6 - kStopAt);
        desk_.must("export stopped.maquette --splats resumed.ply");
        QVERIFY(readFile(desk_ / "resumed.ply") == readFile(desk_ / "s.ply"));
    }

    void rendersTheMeshAndRefusesWhatItCannot() {
        QCOMPARE(desk_.run("render p.maquette --photo 2.jpg --what mesh -o mesh.png").errorCode(), "stale");
        desk_.must("run p.maquette --until mesh --backend cpu");
        desk_.must("render p.maquette --photo 2.jpg --what mesh -o mesh.png");
        Image<Rgba8> mesh = readPhoto(desk_ / "mesh.png");
        for (Rgba8& pixel : mesh.pixels) pixel.a = luma(pixel) > 0 ? 255 : 0;
        const auto likeness = [&](int frame) {
            return splat::psnrOf({cpu(), photo("set", frame)}, {cpu(), mesh}).value_or(0);
        };
        QCOMPARE_GT(likeness(2), likeness(3) + 3);

        QCOMPARE(desk_.run("render p.maquette --photo 9.jpg -o a.png").errorCode(), "unknown_photo");
        QCOMPARE(desk_.run("render p.maquette --photo 2.jpg --view 1 -o a.png").errorCode(), "unknown_photo");
        QCOMPARE(desk_.run("render p.maquette --photo 2.jpg -o photos/2.jpg").errorCode(), "unknown_format");
        QCOMPARE(desk_.run("export p.maquette --splats s.obj").errorCode(), "unknown_format");
        desk_.copy("p.maquette", "all.maquette");
        QCOMPARE(desk_.run("run all.maquette --set splats.hold_out=1").errorCode(), "too_few_photos");
    }

    void aRecordingGivesSplatsToo() {
        desk_.must("demo rgbd --kind rgbd --count 8 --width 192");
        const Outcome outcome = desk_.must(
            "reconstruct rgbd --project r.maquette --quality draft --set splats.hold_out=3 "
            "--set splats.iterations=60 --set splats.max_count=8000 --splats r.spz");
        QCOMPARE_GT(figureOf(outcome, "splats", "psnr"), 18);
    }
};
MAQUETTE_TEST(SplatsTest)

}  // namespace
}  // namespace maquette::test

#include "splats_test.moc"
