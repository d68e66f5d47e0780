#include "core/map/boundary.h"

#include "core/surface/mesh_health.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

constexpr int kSide = 10;

/// A tilted square of unit quads, whose left half has the first page and whose right half the second.
TexturedMesh lawn() {
    TexturedMesh mesh{.pages = {"left", "right"}};
    Geometry& geometry = mesh.geometry;
    for (int y = 0; y <= kSide; ++y)
        for (int x = 0; x <= kSide; ++x) geometry.positions.push_back({float(x), float(y), 0.5f * float(x)});
    geometry.normals.assign(geometry.positions.size(), normalized(Vec3f{-0.5f, 0, 1}));
    for (int y = 0; y < kSide; ++y)
        for (int x = 0, a = y * (kSide + 1); x < kSide; ++x, ++a)
            for (const Vec3i face : {Vec3i{a, a + 1, a + kSide + 2}, {a, a + kSide + 2, a + kSide + 1}}) {
                geometry.faces.push_back(face);
                FaceTexture& texture = mesh.faces.emplace_back(FaceTexture{.page = 2 * x / kSide});
                for (int corner = 0; corner < 3; ++corner) {
                    const Vec3f position = geometry.positions[face[corner]];
                    texture.uvs[corner] = Vec2f{position.x, position.y} / kSide;
                }
            }
    return mesh;
}

/// Seen from above; a face that is turned over counts against it.
double areaOf(const Geometry& mesh) {
    double area = 0;
    for (const auto& [a, b, c] : mesh.faces)
        area += cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]).z / 2;
    return area;
}

}  // namespace

class BoundaryTest : public QObject {
    Q_OBJECT

private slots:
    void cutsAMeshAlongAPolygonWithABay() {
        const std::vector<Vec2d> polygon{{1.3, 1.2}, {9.3, 1.2}, {5.3, 4.7}, {9.3, 8.2}, {1.3, 8.2}};
        const TexturedMesh cut = BoundaryPrism({}, polygon).cut(lawn());
        QCOMPARE_LT(std::abs(areaOf(cut.geometry) - (8 * 7 - 7 * 4 / 2.0)), 0.01);
        QCOMPARE(meshHealth(cut.geometry).pieces, 1);
        QCOMPARE(cut.faces.size(), cut.geometry.faces.size());
        QCOMPARE(cut.geometry.normals.size(), cut.geometry.positions.size());
        for (std::size_t face = 0; face < cut.faces.size(); ++face)
            for (int corner = 0; corner < 3; ++corner) {
                const Vec3f position = cut.geometry.positions[cut.geometry.faces[face][corner]];
                QCOMPARE_LT(std::abs(position.z - 0.5f * position.x), 1e-5);
                QCOMPARE_LT(norm(cut.faces[face].uvs[corner] * kSide - Vec2f{position.x, position.y}), 1e-4);
            }
        QVERIFY(BoundaryPrism({}, polygon).flagsOf({{2, 4.7f, 99}, {8, 4.7f, 0}, {8, 1.5f, 0}, {2, 9, 0}}) ==
                (std::vector<std::uint8_t>{1, 0, 1, 0}));
    }

    void aPolygonMayLieOnEdgesWithinOneFaceOrBeyondAll() {
        const TexturedMesh right = BoundaryPrism({}, {{6, 2}, {9, 2}, {9, 5}, {6, 5}}).cut(lawn());
        QCOMPARE(right.geometry.faces.size(), 18U);
        QCOMPARE(right.geometry.positions.size(), 16U);
        QVERIFY(right.pages == std::vector<std::string>{"right"} && right.faces[0].page == 0);
        const Geometry small = BoundaryPrism({}, {{2.5, 2.1}, {2.9, 2.1}, {2.9, 2.5}}).cut(lawn()).geometry;
        QCOMPARE_LT(std::abs(areaOf(small) - 0.08), 1e-5);
        QVERIFY(BoundaryPrism({}, {{20, 0}, {30, 0}, {20, 9}}).cut(lawn()).geometry.faces.empty());
    }
};
MAQUETTE_TEST(BoundaryTest)

}  // namespace maquette

#include "boundary_test.moc"
