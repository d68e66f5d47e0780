#include "core/io/lens_file.h"

#include "tests/support/test.h"

namespace maquette {
namespace {

const std::string kFromOpenCv = R"(%YAML:1.0
---
calibration_time: "Tue 4 Mar 2025"
image_width: 640
image_height: 480
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 5.3e+02, 0., 319.5, 0., 531., 239.5, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -0.25, 0.1, 0.001, -0.002, 0.03 ]
)";

std::string replaced(std::string text, const std::string& part, const std::string& by) {
    return text.replace(text.find(part), part.size(), by);
}

}  // namespace

class LensFileTest : public QObject {
    Q_OBJECT

private slots:
    void theFirstPixelsCentreMovesByAHalf() {
        const Lensd lens = parseLensFile(kFromOpenCv, "lens");
        QVERIFY(lens.fx == 530 && lens.fy == 531 && lens.cx == 320 && lens.cy == 240 && lens.width == 640);
        QVERIFY(lens.k1 == -0.25 && lens.p1 == 0.001 && lens.p2 == -0.002 && lens.k3 == 0.03);
    }

    void everyKindOfLensComesBack() {
        const Lensd fisheye{
            300, 301, 410.25, 290, 0.02, -0.01, 0.003, 0.001, 0, 0, 800, 600, LensModel::Fisheye};
        for (const Lensd& lens : {parseLensFile(kFromOpenCv, "lens"), fisheye, Lensd::spherical(800, 400)}) {
            const Lensd again = parseLensFile(lensFileOf(lens), "lens");
            QCOMPARE(again.model, lens.model);
            QCOMPARE_LT(norm(again.project({0.4, -0.3, 1}) - lens.project({0.4, -0.3, 1})), 1e-9);
        }
    }

    void whatIsNoCalibrationIsRefused() {
        for (const std::string& text :
             {std::string(), std::string("530 531 320 240"), "%YAML:1.0\na: " + std::string(100'000, '['),
              replaced(kFromOpenCv, "image_width", "width"), replaced(kFromOpenCv, "531.", "0."),
              replaced(kFromOpenCv, "0.001", ".nan"), replaced(kFromOpenCv, "0.001", "much"),
              replaced(kFromOpenCv, "0.001, -0.002, ", ""), kFromOpenCv + "distortion_model: omni\n"})
            QCOMPARE(test::errorCodeOf([&] { return parseLensFile(text, "lens"); }), "unreadable");
    }
};
MAQUETTE_TEST(LensFileTest)

}  // namespace maquette

#include "lens_file_test.moc"
