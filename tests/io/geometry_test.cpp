#include <algorithm>

#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/glb.h"
#include "core/io/image_file.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using namespace std::string_literals;

Geometry tetrahedron(Vec3d origin) {
    return {origin,
            {{0.001F, 0, 0}, {12.345F, 0, 0}, {0, 7.002F, 0}, {0, 0, -3.5F}},
            {{1, 0, 0}, {0, -1, 0}, {0.6F, 0.8F, 0}, {0, 0, -1}},
            {{255, 0, 1, 255}, {7, 128, 9, 255}, {0, 0, 0, 255}, {250, 251, 252, 255}},
            {{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}}};
}

Vec3d pointOf(const Geometry& geometry, int i) {
    return geometry.origin + geometry.positions.at(i).as<double>();
}

Vec3i colorOf(const Geometry& geometry, int i) {
    const Rgba8 color = geometry.colors.at(i);
    return {color.r, color.g, color.b};
}

double areaOf(const Geometry& mesh) {
    double area = 0;
    for (const Vec3i f : mesh.faces)
        area +=
            norm(cross(pointOf(mesh, f.y) - pointOf(mesh, f.x), pointOf(mesh, f.z) - pointOf(mesh, f.x))) / 2;
    return area;
}

}  // namespace

class GeometryTest : public QObject {
    Q_OBJECT
    test::Scratch scratch_;

    Geometry read(const std::string& name, const std::string& bytes) {
        writeFile(scratch_ / name, bytes);
        return readGeometry(scratch_ / name);
    }

    QString errorOf(const std::string& name, const std::string& bytes) {
        try {
            read(name, bytes);
        } catch (const Error& error) {
            return QString::fromStdString(error.info().code + ": " + error.info().cause);
        }
        return {};
    }

private slots:
    void keepsWhatEachFormatHolds() {
        for (const Vec3d origin : {Vec3d{}, Vec3d{665187.522, 5648349.895, 241.767}}) {
            for (const std::string name : {"a.ply", "a.obj", "a.STL", "a.las", "a.xyz"}) {
                const Geometry given = tetrahedron(origin);
                const bool cloud = name == "a.las" || name == "a.xyz";
                QCOMPARE(writeGeometry(scratch_ / name, given).empty(), !cloud && name != "a.STL");
                const Geometry back = readGeometry(scratch_ / name);
                QCOMPARE(back.positions.size(), 4U);
                QVERIFY(cloud ? back.faces.empty() : back.faces == given.faces);
                for (int i = 0; i < 4; ++i) {
                    QCOMPARE_LT(norm(pointOf(back, i) - pointOf(given, i)), 2e-5);
                    if (name == "a.STL") continue;
                    QVERIFY(colorOf(back, i) == colorOf(given, i));
                    if (name != "a.las") QCOMPARE_LT(norm(back.normals.at(i) - given.normals[i]), 1e-5F);
                }
            }
        }
    }

    void keepsMillimetresAlongACorridor() {
        writeFile(scratch_ / "road.xyz",
                  "400000.001 5000000.002 1.003\n450000.004 5100000.005 2.006\n"
                  "500000.007 5200000.008 3.009\n");
        std::string from = "road.xyz";
        for (const std::string to : {"road.ply", "road.las", "road.obj", "back.xyz"}) {
            GeometryExtras extras;
            const Geometry geometry = readGeometry(scratch_ / std::exchange(from, to), &extras);
            writeGeometry(scratch_ / to, geometry, extras);
        }
        QVERIFY(readFile(scratch_ / "back.xyz").starts_with("400000.001000 5000000.002000 1.003000\n"));
    }

    void keepsTheCoordinateSystemInLas() {
        writeGeometry(scratch_ / "crs.las", tetrahedron({}), {.crsWkt = "LOCAL_CS[\"site\"]"});
        GeometryExtras extras;
        QCOMPARE(readGeometry(scratch_ / "crs.las", &extras).positions.size(), 4U);
        QCOMPARE(extras.crsWkt, "LOCAL_CS[\"site\"]"s);
    }

    void readsTablesAsPeopleSaveThem() {
        const std::string tables[] = {
            "1.5 -2.25 3\n4 5 6.5",
            "1,5 -2,25 3\r\n4 5 6,5\r\n",
            "1.5,-2.25,3\r4,5,6.5\r",
            "1.5, -2.25, 3,\n4, 5, 6.5,\n",
            "\xEF\xBB\xBFx;y;z\n1,5;-2,25;3\n\n4;5;6,5\n",
            "\"1,5\",\"-2,25\",\"3\"\n\"4\",\"5\",\"6,5\"\n",
            "//X,Y,Z\n2\n1.5,-2.25,3\n4,5,6.5\n",
            "Survey of 12 03 2021\nid\tZ (m)\tNorthing\tEasting\n7\t3\t-2.25\t1.5\n9\t6.5\t5\t4\n",
            "# made by a scanner\nP1 1.5 -2.25 3 wall\nP2 4 5 6.5 floor\nEND\n",
            "name,note,x,y,z\n\"a, b\",,+1.5,-225e-2,3\nc,,4,5,6.5\nd,,nan,nan,nan\n",
            "\xFF\xFE"
            "1\0.\0005\0\t\0-\0002\0.\0002\0005\0\t\0003\0\n\0004\0\t\0005\0\t\0006\0.\0005\0"s,
        };
        for (const std::string& table : tables) {
            const Geometry cloud = read("table.csv", table);
            QVERIFY2((cloud.positions == std::vector<Vec3f>{{1.5F, -2.25F, 3}, {4, 5, 6.5F}}), table.c_str());
        }
    }

    void tellsColumnsByTheirValues() {
        for (const char* rest : {"10 20 30", "-900 10 20 30", "10 20 30 255", "10 20 30 0.4",
                                 "0 0.6 0.8 10 20 30", "10 20 30 0 0.6 0.8"}) {
            const Geometry cloud = read("a.xyz", "1 2 3 "s + rest + "\n");
            QVERIFY2((colorOf(cloud, 0) == Vec3i{10, 20, 30}), rest);
            QCOMPARE(cloud.normals.size(), std::size_t(QString(rest).contains("0.6")));
        }
        QVERIFY(read("a.txt", "1 .5 1.5 2.5\n2 .5 1.5 2.5\n3 .5 1.5 2.5\n").positions[2] ==
                (Vec3f{0.5F, 1.5F, 2.5F}));
        QCOMPARE(read("two.pts", "1\n1 2 3 9\n2\n4 5 6 9\n7 8 9 9\n").positions.size(), 3U);
    }

    void readsConcavePolygonsAndStrips() {
        QCOMPARE(
            areaOf(read("l.obj", "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 2 3 4 \\\n5 -1 1")),
            3.0);
        const Geometry strip =
            read("s.ply",
                 "ply\nformat ascii 1.0\nelement vertex 4\nproperty int x\nproperty int y\n"
                 "property int z\nelement tristrips 1\nproperty list int int vertex_indices\n"
                 "end_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n5 0 1 2 3 -1\n");
        QVERIFY((strip.faces == std::vector<Vec3i>{{0, 1, 2}, {2, 1, 3}}));
    }

    void aStarOfAThousandCornersKeepsItsArea() {
        constexpr int kCorners = 1000;
        std::string vertices, face = "f";
        for (int i = 0; i < kCorners; ++i) {
            const double angle = radians(360.0 * i / kCorners), radius = i % 2 == 0 ? 2 : 1;
            vertices += QString("v %1 %2 0\n")
                            .arg(radius * std::cos(angle))
                            .arg(radius * std::sin(angle))
                            .toStdString();
            face += ' ' + std::to_string(i + 1);
        }
        QCOMPARE_LT(std::abs(areaOf(read("star.obj", vertices + face)) -
                             kCorners * std::sin(radians(360.0 / kCorners))),
                    1e-3);
    }

    void rowsOfTextMustBeThoseOfTheHeader() {
        for (
            const std::string& header :
            {"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nend_header\n"s,
             "# .PCD\nVERSION .7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 2\nDATA ascii\n"s}) {
            for (const char* rows : {"1 2 3 9\n4 5 6 9\n", "1 2\n4 5 6\n"})
                QCOMPARE(errorOf("a.ply", header + rows),
                         "bad_geometry: line 8 does not hold the values that the header declares");
            QCOMPARE(read("a.ply", header + "1 2 3 4 5 6\n").positions.at(1).x, 4.0F);
            read("a.ply", header + "1 2 3\n4 5 6\n7 8 9\n");
            GeometryExtras extras;
            QCOMPARE(readGeometry(scratch_ / "a.ply", &extras).positions.size(), 2U);
            QCOMPARE(extras.warnings.at(0).code, "surplus_lines"s);
        }
    }

    void aSplatKeepsItsColours() {
        std::string ply = "ply\nformat ascii 1.0\nelement vertex 1\n";
        for (const char* name : {"x", "y", "z", "nx", "ny", "nz", "f_dc_0", "f_dc_1", "f_dc_2", "opacity"})
            ply += "property float "s + name + '\n';
        const Geometry cloud = read("splat.ply", ply + "end_header\n1 2 3 0 0 0 1.425 0.007 -9 4\n");
        QVERIFY((colorOf(cloud, 0) == Vec3i{230, 128, 0}) && cloud.normals.empty());
    }

    void glbComesBackWithZUp() {
        const Geometry given = tetrahedron({100, 20, 3});
        writeGlb(scratch_ / "a.glb", TexturedMesh{given});
        const Geometry back = readGeometry(scratch_ / "a.glb");
        QVERIFY(back.faces == given.faces);
        for (int i = 0; i < 4; ++i) {
            const Vec3d p = pointOf(given, i);
            QCOMPARE_LT(norm(pointOf(back, i) - Vec3d{p.x, -p.z, p.y}), 1e-5);
            QVERIFY(colorOf(back, i) == colorOf(given, i));
        }
        const std::string whole = readFile(scratch_ / "a.glb");
        QVERIFY(errorOf("a.glb", whole.substr(0, whole.size() - 1)).startsWith("truncated"));
    }

    void aTexturedGlbIsWholeAcrossItsSeams() {
        TexturedMesh mesh{tetrahedron({})};
        for (const Rgba8 color : {Rgba8{200, 100, 50, 255}, Rgba8{0, 0, 0, 255}}) {
            Image<Rgba8> page(8, 8);
            std::ranges::fill(page.pixels, color);
            mesh.pages.push_back(encodeJpeg(page.view(), {.quality = 100}));
        }
        for (const int page : {0, 0, 1, 1}) mesh.faces.push_back({{{0, 0}, {1, 0}, {0.5f, 1}}, page});
        writeGlb(scratch_ / "a.glb", mesh);
        const Geometry back = readGeometry(scratch_ / "a.glb");
        QVERIFY(back.positions.size() == 4 && back.faces.size() == 4);
        QCOMPARE_LT(norm((colorOf(back, 0) - Vec3i{200, 100, 50}).as<double>()), 3);
    }

    void readsPcdInThreeEncodings() {
        const std::string header = "FIELDS x y z rgb\nSIZE 1 1 1 4\nTYPE U U I U\nPOINTS 2\nDATA ";
        for (const std::string& data :
             {"ascii\n1 1 -2 66051\n1 1 7 66051\n"s, "binary\n\1\1\xFE\3\2\1\0\1\1\7\3\2\1\0"s,
              "binary_compressed\n\15\0\0\0\16\0\0\0\0\1\x20\0\5\xFE\7\3\2\1\0\x40\3"s}) {
            const Geometry cloud = read("a.pcd", header + data);
            QVERIFY((cloud.positions == std::vector<Vec3f>{{1, 1, -2}, {1, 1, 7}}));
            QVERIFY((colorOf(cloud, 1) == Vec3i{1, 2, 3}));
        }
    }

    void saysWhereACutOffFileEnds() {
        for (const std::string name : {"cut.ply", "cut.stl", "cut.las"}) {
            writeGeometry(scratch_ / name, tetrahedron({}));
            const std::string whole = readFile(scratch_ / name);
            QVERIFY(errorOf(name, whole.substr(0, whole.size() - 1)).contains("ends after 3 of 4"));
            for (std::size_t size = 5; size < whole.size(); size += 13)
                QVERIFY(errorOf(name, whole.substr(0, size)).startsWith("truncated"));
        }
        QCOMPARE(errorOf("a.xyz", "1 2 3 4\n5 6 7 8\n9 1 2"),
                 "truncated: the file ends in the middle of line 3");
        QCOMPARE(errorOf("a.obj", "v 1 2 3\nv 4 5"), "truncated: the file ends in the middle of line 2");
        QCOMPARE(errorOf("a.pts", "3\n1 2 3\n"), "truncated: the file ends after 1 of 3 points");
        QCOMPARE(errorOf("a.ply",
                         "ply\nformat ascii 1.0\nelement vertex 99999999999\nproperty float x\n"
                         "property float y\nend_header\n1 2\n"),
                 "truncated: the file ends after 1 of 99999999999 vertices");
    }

    void refusesWhatIsWrong() {
        QCOMPARE(errorOf("a.xyz", "1 2 3\n4 x 6\n7 8 9\n"),
                 "bad_geometry: line 2 does not hold three coordinates");
        QVERIFY(errorOf("a.obj", "v 1 2 3\nf 1 2 3\n").startsWith("bad_geometry: face 1"));
        QVERIFY(errorOf("a.fbx", "Kaydara").startsWith("unknown_format"));
        QCOMPARE(test::errorCodeOf([&] { writeGeometry(scratch_ / "a.stl", {.positions = {{}}}); }),
                 "no_faces"s);
    }

    void readsFilesOfOtherPrograms() {
        const std::filesystem::path folder = test::dataPath("formats/geometry");
        if (folder.empty()) QSKIP("No MAQUETTE_TEST_DATA");
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
            if (hasGeometryExtension(entry.path())) QVERIFY(!readGeometry(entry.path()).positions.empty());
        const Geometry shelf = readGeometry(folder / "happly/platonic_shelf.ply");
        QVERIFY(shelf.positions == readGeometry(folder / "happly/platonic_shelf_big_endian.ply").positions);
        QVERIFY(shelf.faces == readGeometry(folder / "happly/platonic_shelf_ascii.ply").faces);
        QCOMPARE(readGeometry(folder / "pcl/milk.pcd").positions.size(), 13704U);
        for (const char* name : {"trimesh/points_agisoft.xyz", "trimesh/points_cloudcompare.xyz"})
            QVERIFY((colorOf(readGeometry(folder / name), 0) == Vec3i{117, 73, 49}));
    }
};

MAQUETTE_TEST(GeometryTest)

}  // namespace maquette

#include "geometry_test.moc"
