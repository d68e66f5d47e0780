#include "tests/fuzz/parsers.h"

#include <algorithm>
#include <fstream>

#include "core/base/geometry.h"
#include "core/base/sparse_model.h"
#include "core/io/bal.h"
#include "core/io/colmap.h"
#include "core/io/control_list.h"
#include "core/io/exif.h"
#include "core/io/file.h"
#include "core/io/flight_log.h"
#include "core/io/geometry/e57.h"
#include "core/io/geometry/writing.h"
#include "core/io/geometry_file.h"
#include "core/io/glb.h"
#include "core/io/gravity.h"
#include "core/io/heif_boxes.h"
#include "core/io/intrinsics.h"
#include "core/io/mask_lists.h"
#include "core/io/position_list.h"
#include "core/io/xmp.h"
#include "core/project/phones.h"
#include "core/project/project_json.h"
#include "core/project/recordings.h"
#include "core/project/transfers.h"

namespace maquette::test {
namespace {

namespace fs = std::filesystem;
using Seeds = std::vector<std::string>;

/// Parts the three files of a COLMAP model.
constexpr std::string_view kNextFile = "<next file>";

/// Faster than `writeFile`, which waits for the disk.
fs::path saved(const fs::path& path, std::string_view bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
}

auto given(const Seeds& seeds) {
    return [seeds](const fs::path&) { return seeds; };
}

SparseModel smallModel() {
    const Rigid3d aside{.translation = {1, 0, 0}};
    return {{{.fx = 90, .fy = 90, .cx = 50, .cy = 40, .width = 100, .height = 80}},
            {{true}, {true, 0, aside}},
            {{.position = {0, 0, 3}, .track = {{0, 0, {50, 40}}, {1, 0, {80, 40}}}}}};
}

Parser geometryParser(const std::string& extension, const Seeds& texts, bool isWritten = true) {
    const std::string name = "mesh." + extension;
    return {extension,
            [name](const std::string& bytes, const fs::path& folder) {
                GeometryExtras extras;
                (void)readGeometry(saved(folder / name, bytes), &extras, ReadFor::Converting);
            },
            [=](const fs::path& folder) {
                Seeds seeds = texts;
                if (!isWritten) return seeds;
                writeGeometry(
                    folder / name,
                    {{}, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {3, {0, 0, 1}}, {3, Rgba8{}}, {{0, 1, 2}}});
                seeds.push_back(readFile(folder / name));
                return seeds;
            }};
}

/// `empty` is a file that must lie beside the record for the folder to be that app's.
Parser phoneParser(const std::string& app, const fs::path& record, const fs::path& empty,
                   const Seeds& seeds) {
    return {app,
            [=](const std::string& bytes, const fs::path& folder) {
                for (const fs::path& file : {record, empty})
                    fs::create_directories((folder / file).parent_path());
                saved(folder / record, bytes);
                saved(folder / empty, "");
                for (const Input& input : findPhoneInputs(folder, folder))
                    (void)phoneLensOf(input), (void)phonePoseOf(input);
            },
            given(seeds)};
}

Seeds glbSeeds(const fs::path& folder) {
    writeGlb(folder / "seed.glb",
             {{{}, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {3, {0, 0, 1}}, {3, Rgba8{}}, {{0, 1, 2}}}});
    return {readFile(folder / "seed.glb")};
}

/// All that is ours of it, without the program that decodes its points.
Parser e57Parser() {
    const std::string xml =
        R"(<e57Root><data3D><vectorChild><pose><translation><x>1</x></translation></pose>)"
        R"(<points recordCount="2"/></vectorChild></data3D></e57Root>)";
    std::string seed = "ASTM-E57";
    geometry_io::put(seed, std::array<std::uint64_t, 5>{1, 48 + xml.size(), 48, xml.size(), 1024});
    return {"e57",
            [](const std::string& bytes, const fs::path&) {
                (void)geometry_io::describeE57({"a.e57", bytes});
            },
            given({seed + xml})};
}

Parser colmapParser(const std::string& extension, ColmapFormat format) {
    const Seeds files{"cameras." + extension, "images." + extension, "points3D." + extension};
    return {"colmap-" + extension,
            [files](std::string_view bytes, const fs::path& folder) {
                for (const std::string& file : files) {
                    const std::size_t end = bytes.find(kNextFile);
                    saved(folder / file, bytes.substr(0, end));
                    bytes.remove_prefix(end < bytes.size() ? end + kNextFile.size() : bytes.size());
                }
                (void)sparseModelOf(readColmap(folder));
            },
            [files, format](const fs::path& folder) {
                writeColmap(folder, smallModel(), {"a.jpg", "b c.jpg"}, format);
                std::string all;
                for (const std::string& file : files) all.append(readFile(folder / file)).append(kNextFile);
                return Seeds{all};
            }};
}

/// A stranger's project may hold results whose checksums are right.
Parser resultParser() {
    return {"result",
            [](const std::string& bytes, const fs::path&) {
                static const std::unique_ptr<Backend> backend = makeCpuBackend();
                SparseModel model;
                DeviceMesh mesh;
                Archive(bytes, *backend)(model, mesh);
                for (const TiePoint& point : model.points)
                    for (const Observation& seen : point.track)
                        (void)model.lenses.at(model.photos.at(seen.photo).lens);
                for (const Vec3i face : mesh.faces.download()) (void)mesh.positions.download().at(face.z);
            },
            [](const fs::path&) {
                SparseModel model = smallModel();
                DeviceMesh mesh;
                return Seeds{Archive::bytesOf([&](Archive& archive) { archive(model, mesh); })};
            }};
}

void readProject(const std::string& bytes, const fs::path& folder) {
    Project project = projectFromJson(bytes, folder);
    for (const Input& input : project.inputs)
        (void)project.stateOf(input.name), (void)project.maskOf(input.name);
    while (project.editsApplied > 0) project.undo();
    project.apply({.kind = "crop"});
    (void)projectFromJson(projectToJson(project), folder);
}

Seeds projectSeeds(const fs::path& folder) {
    Project project{.folder = folder,
                    .inputs = {{"a.jpg", folder / "a.jpg", "12ab"}},
                    .branches = {{"b", "mesh", {{1, "k", "v"}}}}};
    project.apply({.kind = "set", .values = {{"control.file", folder / "list"}}});
    project.apply({.kind = "add", .photos = {"a.jpg"}, .numbers = {1}, .anchoring = {shared({{{"a.jpg"}}})}});
    return {projectToJson(project)};
}

void readExif(const std::string& bytes, const fs::path&) {
    PhotoInfo info{.width = 400, .height = 300};
    applyExif(ExifTags(bytes), info);
    (void)photoFormatOf(bytes);
}

std::string heifSeed() {
    using namespace std::string_literals;
    const auto box = [](const char* type, const std::string& body) {
        return "\0\0\0"s + char(8 + body.size()) + type + body;
    };
    const std::string properties = box("irot", "\1") + box("imir", "\1") + box("clap", std::string(32, 1));
    return box("meta",
               "\0\0\0\0"s + box("pitm", "\0\0\0\0\0\7"s) +
                   box("iref", "\0\0\0\0"s + box("cdsc", "\0\1\0\2\0\7\0\3"s)) +
                   box("iprp", box("ipco", properties) + box("ipma", "\0\0\0\0\0\0\0\1\0\7\3\1\2\3"s)));
}

/// Projects, and what goes with photos and recordings.
std::vector<Parser> projectParsers() {
    return {
        {"exif", readExif,
         given({encodeExif({.focalPx = 500, .make = "A", .gps = {{1, 2, 3}}}, 400, 300)
                    .substr(kExifPrefix.size())})},
        {"xmp",
         [](const std::string& bytes, const fs::path&) {
             PhotoInfo info{.width = 400, .height = 200};
             applyXmp(bytes, info);
         },
         given({R"(<a d:GpsLatitude="1" d:GpsLongitude="+2" d:RtkStdLon="1/2" d:GimbalPitchDegree="-9">)"
                "<x:CreateDate>2020-01-02T03:04:05.6</x:CreateDate></a>"})},
        {"maker-note",
         [](const std::string& bytes, const fs::path&) { (void)downOfMakerNote(bytes, {.make = "DJI"}); },
         given(
             {std::string("Apple iOS\0\0\1MM\0\1\0\x08\0\x0a\0\0\0\3\0\0\0\x1c", 28) + std::string(24, 1)})},
        {"heif-boxes",
         [](const std::string& bytes, const fs::path&) {
             (void)heifViewOf(bytes, {400, 300});
             require(withPlainReferences(bytes).size() == bytes.size(), "offsets in the file hold");
         },
         given({heifSeed()})},
        {"positions",
         [](const std::string& bytes, const fs::path&) {
             (void)parsePositionList(bytes, {"a b.jpg", "c/d.png"}, "list");
         },
         given({"EPSG:4326\nname lat lon\na b.jpg 1 2 3 0 0 0 1 1\n\"d\";1,5;2;NaN\n"})},
        {"srt", [](const std::string& bytes, const fs::path&) { (void)FlightLog(bytes).positionAt(0.5); },
         given({"1\n00:00:00,000 --> 00:00:01,000\n[latitude: 1] [longitude: 2] [abs_alt: 3]\n\n"
                "2\n00:00:01,000 --> 00:00:02,000\nGPS(1,2,3M), H 4m\n"})},
        {"mask-lists",
         [](const std::string& bytes, const fs::path&) {
             (void)masksInTransforms(bytes), (void)masksInList(bytes);
         },
         given({"a.jpg b.png\n", R"({"frames": [{"file_path": "a", "mask_path": "b"}]})"})},
        {"control",
         [](const std::string& bytes, const fs::path&) {
             (void)parseControlList(bytes, {"a b.jpg", "c/d.png"}, "list");
         },
         given({"WGS84 UTM 32N\n1 2 3 4 5 a b.jpg P1\n1,5;2;NaN;4;5;\"d\"\n"})},
        {"project", readProject, projectSeeds},
        resultParser(),
        colmapParser("bin", ColmapFormat::Binary),
        colmapParser("txt", ColmapFormat::Text),
        {"bal",
         [](const std::string& bytes, const fs::path& folder) {
             (void)readBal(saved(folder / "bal", bytes));
         },
         given({"1 1 1\n0 0 1 2\n0 0 0 0 0 0 500 0 0\n0 0 -3\n"})},
        {"intrinsics",
         [](const std::string& bytes, const fs::path& folder) {
             (void)readIntrinsics(saved(folder / "k", bytes));
         },
         given(
             {"500 0 320\n0 500 240\n0 0 1\n", "# fx cx\n500 320\nfy=500,5 px\ncy: 240",
              R"({"width": 640, "height": 480, "intrinsic_matrix": [500, 0, 0, 0, 500, 0, 320, 240, 1]})"})},
        {"recording",
         [](const std::string& bytes, const fs::path& folder) {
             saved(folder / "a.png", "");
             saved(folder / "rgb.txt", std::string_view(bytes).substr(bytes.size() / 2));
             (void)findRecording(saved(folder / "depth.txt", bytes));
         },
         given({"# depth\n1.5 a.png\n2.5 b.png\n3.5 c.png\n"})},
    };
}

/// Clouds, meshes and the exports of phones.
std::vector<Parser> geometryParsers() {
    return {
        geometryParser("ply", {"ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float "
                               "y\nproperty double z\n"
                               "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 "
                               "0 0\n0 1 0\n3 0 1 2\n"}),
        geometryParser("obj", {"v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nvt 0 0\nf -1/1/1 1//1 2\n"}),
        geometryParser("stl", {"solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex "
                               "0 1 0\nendloop\nendfacet\nendsolid\n"}),
        geometryParser("las", {}),
        geometryParser(
            "xyz", {"x,y,z,r,g,b\n1,2,3,4,5,6\n", "P;N;E;H\n\"a\nb\";1.000,5;2;3\n#2;4;5;6\nTotal;5;7;9\n",
                    "7, 1.5, 2.5, 3.5\n9, 4.5, 5.5, 6.5\n"}),
        geometryParser("pts", {"2\n1 2 3 -9 1 2 3\n4 5 6 9 4 5 6\n1\n7 8 9 0 7 8 9\n"}, false),
        geometryParser("ptx",
                       {"2\n1\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n5 0 0 1\n1 2 3 .5 1 2 "
                        "3\n0 0 0 .5\n"},
                       false),
        {"glb", geometryParser("glb", {}).read, glbSeeds},
        e57Parser(),
        {"associations",
         [](const std::string& bytes, const fs::path& folder) {
             (void)findRecording(saved(folder / "associations.txt", bytes).parent_path());
         },
         given({"1.5 rgb/a.jpg 1,5;\"depth/a b.png\"\n"})},
        phoneParser("stray", "odometry.csv", "rgb.mp4",
                    {"timestamp, frame, x, y, z, qx, qy, qz, qw, fx, fy, cx, cy\n1, 0, 0, 0, 0, 0, 0, 0, 1, "
                     "9, 9, 4, 3\n2, 1, 1, 0, 0, 0, 0, 0, 1, 9, 9, 4, 3\n"}),
        phoneParser(
            "record3d", "metadata.json", "depth/0.exr",
            {R"({"w":8,"h":6,"K":[9,0,0,0,9,0,4,3,1],"poses":[[0,0,0,1,1,2,3]],"frameTimestamps":[1],"perFrameIntrinsicCoeffs":[[9,9,4,3]]})"}),
        phoneParser(
            "scanner-app", "frame_0.json", "depth_0.png",
            {R"({"time":1,"cameraPoseARFrame":[1,0,0,0,0,1,0,0,0,0,1,0],"intrinsics":[9,0,4,0,9,3],"projectionMatrix":[2,0,0,0,0,3]})"}),
        phoneParser("polycam", "keyframes/cameras/1.json", "keyframes/depth/1.png",
                    {R"({"fx":9,"fy":9,"cx":4,"cy":3,"width":8,"height":6,"t_00":1,"t_01":0})"}),
        geometryParser("pcd",
                       {"FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\nWIDTH 1\nHEIGHT "
                        "1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 1\nDATA ascii\n1 2 3 4\n",
                        "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 1\nDATA binary\naaaabbbbcccc",
                        "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 1\nDATA binary_compressed\n" +
                            std::string("\x0d\0\0\0\x0c\0\0\0\x0b", 9) + "aaaabbbbcccc"},
                       false),
    };
}

}  // namespace

const std::vector<Parser>& allParsers() {
    static const std::vector<Parser> parsers = [] {
        std::vector<Parser> all = projectParsers();
        std::ranges::move(geometryParsers(), std::back_inserter(all));
        return all;
    }();
    return parsers;
}

}  // namespace maquette::test
