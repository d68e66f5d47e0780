#include "core/io/colmap.h"

#include <QTemporaryDir>

#include "core/io/bal.h"
#include "core/io/colmap_bundle.h"
#include "core/io/file.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> kNames{"a.jpg", "unplaced.jpg", "with space.jpg", "bare.jpg"};

SparseModel sampleModel() {
    const Rigid3d turned{rotationFromAxisAngle(Vec3d{0.1, 3, -0.2}), {1, 2, 1.0 / 3}};
    return {{{.fx = 500,
              .fy = 510,
              .cx = 320,
              .cy = 240,
              .k1 = 0.1,
              .width = 640,
              .height = 480,
              .model = LensModel::SimpleRadial},
             {.fx = 300,
              .fy = 300,
              .k1 = 0.1,
              .k2 = 0.2,
              .k3 = 0.3,
              .k4 = 0.4,
              .width = 9,
              .height = 9,
              .model = LensModel::Fisheye}},
            {{true, 0, turned}, {false, 0, turned}, {true, 1, turned}, {true, 1, turned}},
            {{{0.1, 0.2, 5}, {1, 2, 255, 255}, 0.5F, {{0, 7, {10.25F, 20}}, {2, 9, {30, 40.5F}}}}}};
}

double meanErrorPx(ColmapModel model) {
    takeSolution(bundleProblemOf(model, {}), model);
    double sum = 0;
    for (const ColmapModel::Point& point : model.points) sum += point.errorPx;
    return sum / double(model.points.size());
}

}  // namespace

class ColmapTest : public QObject {
    Q_OBJECT
    QTemporaryDir temporary_;

    [[nodiscard]] fs::path path(const char* name) const { return temporary_.filePath(name).toStdString(); }

private slots:
    void bothFormatsGiveBackWhatWasWritten() {
        const SparseModel original = sampleModel();
        for (const ColmapFormat format : {ColmapFormat::Text, ColmapFormat::Binary}) {
            writeColmap(path("both"), original, kNames, format);
            const ColmapModel model = readColmap(path("both"));
            QCOMPARE(model.format, format);
            QCOMPARE(model.images.size(), 3U);
            QCOMPARE(model.images[1].id, 3U);
            QCOMPARE(model.images[1].name, kNames[2]);
            const SparseModel back = sparseModelOf(model);
            QCOMPARE(back.lenses[0].model, LensModel::OpenCv);  // The only one with k1 and two focal lengths.
            const Vec3d point{0.3, 0.2, 4};
            QVERIFY(back.lenses[0].project(point) == original.lenses[0].project(point));
            QVERIFY(back.lenses[1].project(point) == original.lenses[1].project(point));
            QCOMPARE_LT(
                norm(back.photos[1].cameraFromWorld * point - original.photos[2].cameraFromWorld * point),
                1e-14);
            QVERIFY(back.points[0].position == original.points[0].position);
            QCOMPARE(back.points[0].color.b, 255);
            QCOMPARE(back.points[0].track[1].photo, 1);
            QVERIFY(back.points[0].track[1].pixel == original.points[0].track[1].pixel);
        }
    }

    void everyTruncationOfABinaryFileIsRefused() {
        for (const char* name : {"cameras.bin", "images.bin", "points3D.bin"}) {
            writeColmap(path("cut"), sampleModel(), kNames);
            const std::string whole = readFile(path("cut") / name);
            for (std::size_t size = whole.size(); size-- > 0;) {
                fs::resize_file(path("cut") / name, size);
                QCOMPARE(test::errorCodeOf([&] { return readColmap(path("cut")); }), "bad_model");
            }
            writeFile(path("cut") / name, std::string(8, '\x7f') + whole.substr(8));
            QCOMPARE(test::errorCodeOf([&] { return readColmap(path("cut")); }), "bad_model");
        }
    }

    void faultsInTextAreRefused() {
        const auto codeWith = [&](const char* name, const char* text) {
            writeColmap(path("text"), sampleModel(), kNames, ColmapFormat::Text);
            writeFile(path("text") / name, text);
            return test::errorCodeOf([&] { return readColmap(path("text")); });
        };
        QCOMPARE(codeWith("points3D.txt", "# none\r\n\r\n5 0 0 1 1 2 3 -1 1 0\r\n"), "");
        QCOMPARE(codeWith("rigs.txt", "1 1 CAMERA 1\n"), "");
        QCOMPARE(codeWith("points3D.txt", "5 0 0 1 1 2 3 0 2 0"), "bad_model");
        QCOMPARE(codeWith("points3D.txt", "5 0 0 1 1 2 3 0 1 1"), "bad_model");
        QCOMPARE(codeWith("points3D.txt", "5 0 nan 1 1 2 3 0"), "bad_model");
        QCOMPARE(codeWith("points3D.txt", "5 0 0 1 1 2 3 0\n5 0 0 1 1 2 3 0"), "bad_model");
        QCOMPARE(codeWith("images.txt", "1 0 0 0 0 0 0 0 1 a.jpg\n"), "bad_model");
        QCOMPARE(codeWith("cameras.txt", "1 PINHOLE 9 9 1 1 0"), "bad_model");
        QCOMPARE(codeWith("cameras.txt", "1 DOUBLE_SPHERE 9 9 1 1 0 0 1 1"), "unsupported_camera");
        QCOMPARE(test::errorCodeOf([&] { return readColmap(path("absent")); }), "no_model");
    }

    void readsFisheyesWithoutDistortionAndNamesAnUnknownModel() {
        for (const auto& [camera, fy] :
             {std::pair{"SIMPLE_FISHEYE 9 9 5 4 3", 5.0}, {"FISHEYE 9 9 5 6 4 3", 6.0}}) {
            writeFile(path("fisheye") / "cameras.txt", std::string("1 ") + camera);
            for (const char* name : {"images.txt", "points3D.txt"}) writeFile(path("fisheye") / name, "");
            ColmapModel model = readColmap(path("fisheye"));
            model.format = ColmapFormat::Binary;
            writeColmap(path("packed"), model);
            const Lensd lens = readColmap(path("packed")).cameras.at(0).lens;
            QVERIFY(lens.model == LensModel::Fisheye && lens.fx == 5 && lens.fy == fy && lens.cx == 4 &&
                    lens.cy == 3);
        }
        std::string bytes = readFile(path("packed") / "cameras.bin");
        constexpr int kTypeOffset = 12;  // After the count and the camera's id.
        QCOMPARE(int(bytes[kTypeOffset]), 15);
        bytes[kTypeOffset] = 99;
        writeFile(path("packed") / "cameras.bin", bytes);
        std::string message;
        try {
            (void)readColmap(path("packed"));
        } catch (const Error& error) {
            message = error.what();
        }
        QVERIFY(message.find("model 99") != std::string::npos);
    }

    void linesMayEndInACarriageReturnAlone() {
        writeColmap(path("old"), sampleModel(), kNames, ColmapFormat::Text);
        const std::size_t count = readColmap(path("old")).images.size();
        std::string text = readFile(path("old") / "images.txt");
        std::ranges::replace(text, '\n', '\r');
        writeFile(path("old") / "images.txt", text);
        QVERIFY(count > 0 && readColmap(path("old")).images.size() == count);
    }

    /// Each pixel is where that model's published formula puts the direction (0.5, -0.25, 1).
    void readsEveryModelAsTheNearestLens() {
        const std::pair<const char*, Vec2d> cameras[] = {
            {"FULL_OPENCV 1000 800 500 500 500 400 0.3 0.05 0.001 0.002 0.01 0.45 0.06 0.02",
             {740.19, 280.22}},
            {"FOV 1000 800 500 500 500 400 0.9", {746.06, 276.97}},
            {"THIN_PRISM_FISHEYE 1000 800 500 500 500 400 0.1 0.02 0.001 0.002 -0.003 0.001 0.0003 0",
             {734.79, 282.88}},
            {"RAD_TAN_THIN_PRISM_FISHEYE 1000 800 500 500 500 400 0.1 0.02 0 0 0.001 0 0.001 0 0 0 0 0",
             {734.55, 282.79}},
            {"SIMPLE_DIVISION 1000 800 500 500 400 -0.2", {736.07, 281.97}},
            {"DIVISION 1000 800 500 500 500 400 -0.2", {736.07, 281.97}},
            {"EUCM 1000 800 500 500 500 400 0.6 1.1", {728.20, 285.90}},
            {"EQUIRECTANGULAR 1000 500 1000 500", {573.79, 214.99}},
        };
        for (const auto& [camera, pixel] : cameras) {
            writeFile(path("any") / "cameras.txt", std::string("1 ") + camera);
            for (const char* name : {"images.txt", "points3D.txt"}) writeFile(path("any") / name, "");
            writeColmap(path("again"), readColmap(path("any")));
            for (const char* folder : {"any", "again"})
                QVERIFY2(
                    norm(readColmap(path(folder)).cameras.at(0).lens.project({0.5, -0.25, 1}) - pixel) < 0.15,
                    camera);
        }
    }

    void readsWhatColmapWrote() {
        for (const char* name : {"formats/models/colmap-text", "formats/models/colmap-with-rigs"}) {
            if (test::dataPath(name).empty()) QSKIP("No test data");
            const ColmapModel model = readColmap(test::dataPath(name));
            QVERIFY(!model.hadRigs);
            QCOMPARE_GT(model.points.size(), 1000U);
            QCOMPARE_LT(meanErrorPx(model), 1.0);
        }
    }

    void balCamerasProjectAsTheFormatSays() {
        // With no rotation, (1, 2, -4) lands on f · (1 + k1 · r²) · (0.25, 0.5).
        writeFile(path("one.txt"), "1 1 1\n0 0 33 66\n0 0 0  0 0 1  128 0.1 0\n1 2 -5\n");
        for (int pass = 0; pass < 2; ++pass) {
            const BundleProblem problem = readBal(path("one.txt"));
            const Vec3d local = problem.cameras[0].cameraFromWorld * problem.points[0];
            QCOMPARE(local.z, 4.0);
            QCOMPARE_LT(norm(problem.lenses[0].lens.project(local) - problem.observations[0].pixel), 1e-12);
            writeBal(path("one.txt"), problem);
        }
    }

    void faultsInBalAreRefused() {
        for (const char* text :
             {"", "ply\n", "2000000000 1 1\n", "-1 0 0\n", "1 1 1\n0 1 3 6\n0 0 0 0 0 1 128 0 0\n1 2 -5\n",
              "1 1 1\n0 0 3 6\n0 0 0 0 0 1 128 0 0\n1 2 nan\n", "1 1 1\n0 0 3 6\n0 0 0 0 0 1 128 0 0\n1 2\n",
              "0 0 0 7"}) {
            writeFile(path("bad.txt"), text);
            QCOMPARE(test::errorCodeOf([&] { return readBal(path("bad.txt")); }), "bad_bal");
        }
    }
};
MAQUETTE_TEST(ColmapTest)

}  // namespace maquette

#include "colmap_test.moc"
