#include "core/asset/tiles.h"

#include <map>

#include "core/surface/mesh_health.h"
#include "core/texture/color.h"
#include "tests/asset/shapes.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

struct Content {
    TexturedMesh mesh;
    std::vector<Image<Rgba8>> pages;
};

float heightAt(float x, float y) {
    return 0.1f * std::sin(5 * x) * std::cos(4 * y);
}

/// One mesh, in which vertices at the very same place are one.
Geometry welded(const std::map<std::string, Content>& tiles, const std::vector<std::string>& names) {
    Geometry all;
    std::map<std::tuple<float, float, float>, int> indices;
    for (const std::string& name : names) {
        const Geometry& part = tiles.at(name).mesh.geometry;
        for (const Vec3i face : part.faces) {
            Vec3i& corners = all.faces.emplace_back();
            for (int k = 0; k < 3; ++k) {
                const Vec3f p = part.positions[face[k]];
                const auto [entry, isNew] = indices.try_emplace({p.x, p.y, p.z}, int(indices.size()));
                if (isNew) all.positions.push_back(p);
                corners[k] = entry->second;
            }
        }
    }
    return all;
}

}  // namespace

class TilesTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void levelsShowTheSameGroundAndMeetWithoutGaps() {
        FETCH_BACKEND();
        TexturedMesh ground;
        test::addSheet(ground.geometry, 128, [](float x, float y) { return Vec3f{x, y, heightAt(x, y)}; });
        test::addNormals(ground.geometry);
        const std::vector pages{test::paintFromAbove(ground, 1024)};
        std::map<std::string, Content> tiles;
        float done = 0;
        const TileNode root = cutIntoTiles(
            backend, {ground, pages},
            {[&](const std::string& name, TexturedMesh mesh, const std::vector<Image<Rgba8>>& images) {
                 tiles[name] = {std::move(mesh), images};
             },
             [&](float progress) { done = progress; }},
            {.faces = 3000});
        QCOMPARE(done, 1.0f);
        QCOMPARE(tiles.size(), 21U);
        QVERIFY(root.error > root.children[0].error && root.children[0].error > 0);
        QCOMPARE(root.children[0].children[0].error, 0.0);

        std::size_t leafFaces = 0;
        for (const auto& [name, tile] : tiles) {
            const Geometry& shape = tile.mesh.geometry;
            const bool isLeaf = name.size() == 3;
            QCOMPARE_LE(shape.faces.size(), 2048U);
            leafFaces += isLeaf ? shape.faces.size() : 0;
            for (std::size_t face = 0; face < shape.faces.size(); ++face) {
                const Vec3f p = test::centreOf(shape, face);
                const FaceTexture& own = tile.mesh.faces[face];
                const Image<Rgba8>& page = tile.pages.at(own.page);
                const Vec2f uv = (own.uvs[0] + own.uvs[1] + own.uvs[2]) / 3;
                const texture::PixelQuad texel(page.view(),
                                               {uv.x * float(page.width), uv.y * float(page.height)});
                QCOMPARE_LT(norm(texel.color() - test::paintAt({p.x, p.y, 0})), isLeaf ? 1.0f : 2.0f);
                QCOMPARE_LT(std::abs(p.z - heightAt(p.x, p.y)), isLeaf ? 2e-4 : root.error);
            }
        }
        QCOMPARE(leafFaces, ground.geometry.faces.size());

        // By Euler's formula, a mix of two levels is still one sheet without a hole.
        const Geometry mixed = welded(tiles, {"00", "010", "011", "012", "013", "02", "03"});
        const MeshHealth health = meshHealth(mixed);
        QVERIFY(health.sound());
        QCOMPARE(health.pieces, 1);
        QCOMPARE(2 * mixed.positions.size(), mixed.faces.size() + health.borderEdges + 2);
    }
};
MAQUETTE_TEST(TilesTest)

}  // namespace maquette

#include "tiles_test.moc"
