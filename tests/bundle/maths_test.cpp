#include "core/base/random.h"
#include "core/bundle/camera.h"
#include "core/bundle/covisibility.h"
#include "core/bundle/skyline.h"
#include "tests/bundle/scenes.h"
#include "tests/support/test.h"

namespace maquette::bundle {
namespace {

using Dense = std::vector<std::vector<double>>;

/// The lower triangle of a positive matrix, zero before each row's first column.
Dense randomMatrix(const std::vector<int>& firstColumn) {
    Random random(firstColumn.size());
    Dense matrix;
    for (int row = 0; row < int(firstColumn.size()); ++row) {
        std::vector<double>& values = matrix.emplace_back(row + 1);
        for (int column = firstColumn[row]; column < row; ++column) values[column] = random.uniform(-1, 1);
        values[row] = 3 * std::sqrt(double(firstColumn.size())) + random.uniform();
    }
    return matrix;
}

std::vector<double> solve(Backend& backend, SkylineMatrix& skyline, const SkylineShape& shape, Dense matrix,
                          std::vector<double> rightHand) {
    rightHand.push_back(kRightHandDiagonal);
    matrix.push_back(rightHand);
    std::vector<double> tiles;
    for (int row = 0; row < int(shape.firstTile.size()); ++row)
        for (int j = shape.firstTile[row] * kTile; j < (row + 1) * kTile; ++j)
            for (int i = row * kTile; i < (row + 1) * kTile; ++i)
                tiles.push_back(i <= shape.size && j <= i ? matrix[i][j] : double(i == j));
    backend.upload(skyline.view().tiles.data, tiles.data(), tiles.size() * sizeof(double));
    std::vector<double> solution(shape.size);
    backend.download(solution.data(), skyline.solve().data, solution.size() * sizeof(double));
    return solution;
}

}  // namespace

class MathsTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void derivativesMatchFiniteDifferences() {
        constexpr double kStep = 1e-6, kScale = 0.7;
        const auto pixelOf = [](const Camera<double>& camera, Vec3d point) {
            const Vec3d local = camera.fromWorld(point);
            const Vec2d pixel = camera.lens.project(local);
            return (pixel + camera.lens.residual(local, pixel)) * kScale;
        };
        const auto agree = [](Vec2d exact, Vec2d after, Vec2d before) {
            return norm(exact - (after - before) / (2 * kStep)) < 1e-6 * (1 + norm(exact));
        };
        std::vector<Lensd> lenses{Lensd::spherical(800, 400), test::sampleLens(LensModel::Radial)};
        lenses.back().rolls = true;
        lenses.push_back(test::sampleLens(LensModel::OpenCv));
        lenses.back().rolls = lenses.back().travels = true;
        lenses.back().travel.velocity = {1, -8, 2};
        for (const LensModel model : test::kAllModels) lenses.push_back(test::sampleLens(model));
        for (const Lensd& lens : lenses)
            for (const Vec3d local : {Vec3d{1.5, -1, 3}, Vec3d{0, 0, 2}, Vec3d{-0.4, 0.9, -2}}) {
                const Camera<double> camera{
                    rotationFromAxisAngle(Vec3d{0.3, -1, 0.5}), {1, 2, 3}, lens, 1.025};
                const Vec3d point = transposedTimes(camera.rotation, local) + camera.centre;
                const Derivatives<double> d = differentiate(camera, point, kScale);
                for (int slot = 0; slot < kSlots; ++slot) {
                    SlotValues<double> forth, back;
                    forth[slot] = kStep;
                    back[slot] = -kStep;
                    QVERIFY(agree(d.bySlot[slot], pixelOf(moved(camera, forth), point),
                                  pixelOf(moved(camera, back), point)));
                }
                for (const Vec3d axis : Mat3d::identity().rows)
                    QVERIFY(agree(d.byPoint.times(axis), pixelOf(camera, point + axis * kStep),
                                  pixelOf(camera, point - axis * kStep)));
            }
    }

    void skylineSolvesAroundTileEdges() {
        FETCH_BACKEND();
        for (const auto& [size, band] :
             {std::pair{1, 1}, {31, 31}, {32, 32}, {33, 33}, {63, 5}, {64, 64}, {200, 200}, {600, 40}}) {
            std::vector<int> firstColumn(size);
            for (int row = 0; row < size; ++row) firstColumn[row] = row % 170 == 0 ? 0 : maxOf(0, row - band);
            const Dense matrix = randomMatrix(firstColumn);
            const SkylineShape shape(firstColumn);
            SkylineMatrix skyline(backend, shape);
            std::vector<double> unit(size);
            unit[size / 3] = 1;
            const std::vector<double> x = solve(backend, skyline, shape, matrix, unit);
            for (int row = 0; row < size; ++row) {
                double product = 0;
                for (int column = 0; column < size; ++column)
                    product += matrix[maxOf(row, column)][minOf(row, column)] * x[column];
                QCOMPARE_LT(std::abs(product - unit[row]), 1e-12);
            }
            QCOMPARE(skyline.inverseDiagonal({size / 3})[0], x[size / 3]);
        }
    }

    void anIndefiniteMatrixGivesNan() {
        FETCH_BACKEND();
        const SkylineShape shape({0, 0});
        SkylineMatrix skyline(backend, shape);
        QVERIFY(std::isnan(solve(backend, skyline, shape, {{1}, {2, 1}}, {1, 1})[0]));
    }

    void orderingUntanglesAShuffledChain() {
        const std::vector chain{3, 0, 5, 1, 4, 2};
        Covisibility covisibility(chain.size());
        for (std::size_t i = 1; i < chain.size(); ++i) {
            covisibility[chain[i]].push_back(chain[i - 1]);
            covisibility[chain[i - 1]].push_back(chain[i]);
        }
        const std::vector<int> order = bandedOrder(covisibility);
        QVERIFY(order == chain || order == std::vector(chain.rbegin(), chain.rend()));
    }
};
MAQUETTE_TEST(MathsTest)

}  // namespace maquette::bundle

#include "maths_test.moc"
