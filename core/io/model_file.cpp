#include "core/io/model_file.h"

#include <fmt/core.h>

#include <deque>
#include <iterator>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/io/file.h"
#include "core/io/geometry/writing.h"
#include "core/io/glb.h"
#include "core/io/image_file.h"
#include "core/io/output_format.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// A stem that had to change gets a number made from it, so that two models do not share their pages.
std::string plainStem(const fs::path& path) {
    constexpr std::size_t kLongest = 100;
    const std::string stem = path.stem().string();
    std::string plain;
    std::uint32_t hash = 0;
    for (const char letter : stem) {
        const bool isPlain = (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
                             (letter >= 'A' && letter <= 'Z') || (letter == '-' && !plain.empty());
        if (plain.size() < kLongest && (isPlain || !plain.ends_with('_'))) plain += isPlain ? letter : '_';
        hash = scramble(hash + std::uint8_t(letter));
    }
    return plain == stem ? plain : fmt::format("{}_{:06x}", plain, hash >> 8);
}

std::string materialsOf(const std::vector<fs::path>& companions) {
    std::string text;
    for (std::size_t page = 1; page < companions.size(); ++page)
        text += fmt::format("newmtl page{}\nKa 0 0 0\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {}\n\n", page,
                            companions[page].filename().string());
    return text;
}

/// Positions are shared across the seams, so that editors see one surface.
void writeObjLines(const geometry_io::Output& output, const TexturedMesh& mesh) {
    const Geometry& shape = mesh.geometry;
    const int decimals = output.decimals().x;  // A model has the same on each axis.
    output.writeRecords(shape.positions.size(), [&](std::size_t i, std::string& text) {
        const Vec3d p = output.position(i);
        fmt::format_to(std::back_inserter(text), "v {0:.{3}f} {1:.{3}f} {2:.{3}f}\n", p.x, p.y, p.z,
                       decimals);
    });
    output.writeRecords(shape.normals.size(), [&](std::size_t i, std::string& text) {
        const Vec3f n = shape.normals[i];
        fmt::format_to(std::back_inserter(text), "vn {:.4f} {:.4f} {:.4f}\n", n.x, n.y, n.z);
    });
    int page = 0, firstUv = 1;
    for (const PageMesh& part : splitByPage(mesh)) {
        output.writeRecords(part.uvs.size(), [&](std::size_t i, std::string& text) {
            fmt::format_to(std::back_inserter(text), "vt {:.6f} {:.6f}\n", part.uvs[i].x, 1 - part.uvs[i].y);
        });
        output.file.write(fmt::format("usemtl page{}\n", ++page));
        output.writeRecords(part.faces.size(), [&](std::size_t i, std::string& text) {
            text += 'f';
            for (int k = 0; k < 3; ++k)
                fmt::format_to(std::back_inserter(text), " {0}/{1}/{0}",
                               part.sourceVertices[part.faces[i][k]] + 1, part.faces[i][k] + firstUv);
            text += '\n';
        });
        firstUv += int(part.uvs.size());
    }
}

void writeTexturedObj(const fs::path& path, const TexturedMesh& mesh, const GeometryExtras& extras) {
    const std::vector<fs::path> companions = companionFiles(path, mesh.pages.size());
    std::deque<AtomicFile> files;
    files.emplace_back(companions.front()).write(materialsOf(companions));
    for (std::size_t page = 0; page < mesh.pages.size(); ++page)
        files.emplace_back(companions[page + 1]).write(mesh.pages[page]);
    files.emplace_back(path).write(fmt::format("mtllib {}\n", companions.front().filename().string()));
    writeObjLines({mesh.geometry, extras, files.back()}, mesh);
    for (AtomicFile& file : files) file.commit();
}

}  // namespace

bool isGltf(const fs::path& path) {
    return extensionOf(path) == ".glb";
}

void checkModelOutput(const fs::path& path) {
    try {
        if (!isGltf(path)) checkGeometryOutput(path);
    } catch (const Error& error) {
        ErrorInfo info = error.info();
        info.remedy = "End the name with .glb, .obj, .ply or .stl.";
        throw Error(info);
    }
}

std::vector<fs::path> companionFiles(const fs::path& path, std::size_t pageCount) {
    if (extensionOf(path) != ".obj" || pageCount == 0) return {};
    const std::string stem = plainStem(path);
    std::vector<fs::path> files{path.parent_path() / (stem + ".mtl")};
    for (std::size_t page = 1; page <= pageCount; ++page)
        files.push_back(path.parent_path() / fmt::format("{}_texture{}.jpg", stem, page));
    return files;
}

std::vector<Warning> writeModel(const fs::path& path, const TexturedMesh& mesh,
                                const GeometryExtras& extras) {
    checkModelOutput(path);
    if (isGltf(path))
        writeGlb(path, mesh);
    else if (!companionFiles(path, mesh.pages.size()).empty())
        writeTexturedObj(path, mesh, extras);
    else
        return writeGeometry(path, mesh.geometry, extras);
    return {};
}

void checkLitModelOutput(const fs::path& path) {
    requireExtension(path, {".glb", ".obj"}, "only GLB and OBJ can hold an asset's maps");
}

std::vector<fs::path> litCompanionFiles(const fs::path& path) {
    std::vector<fs::path> files;
    if (extensionOf(path) == ".obj")
        for (const char* ending : {".mtl", "_color.jpg", "_normal.png", "_occlusion.png"})
            files.push_back(path.parent_path() / (plainStem(path) + ending));
    return files;
}

void writeLitModel(const fs::path& path, const LitMesh& mesh) {
    checkLitModelOutput(path);
    if (isGltf(path)) return writeGlb(path, mesh);
    const std::vector<fs::path> companions = litCompanionFiles(path);
    const auto name = [&](int file) { return companions[file].filename().string(); };
    // Some readers know a normal map by one keyword, and some by the other.
    const std::string material = fmt::format(
        "newmtl page1\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nillum 1\nmap_Kd {0}\nnorm {1}\nmap_Bump {1}\nmap_Ka "
        "{2}\n",
        name(1), name(2), name(3));
    std::deque<AtomicFile> files;
    for (const std::string* bytes :
         {&material, &mesh.textured.pages.front(), &mesh.normalMap, &mesh.occlusionMap})
        files.emplace_back(companions[files.size()]).write(*bytes);
    files.emplace_back(path).write(fmt::format("mtllib {}\n", name(0)));
    const GeometryExtras extras;
    writeObjLines({mesh.textured.geometry, extras, files.back()}, mesh.textured);
    for (AtomicFile& file : files) file.commit();
}

std::vector<Image<Rgba8>> decodePages(const TexturedMesh& mesh) {
    std::vector<Image<Rgba8>> pages(mesh.pages.size());
    parallelFor(pages.size(),
                [&](std::size_t page) { pages[page] = decodePhoto(mesh.pages[page], "The atlas"); });
    return pages;
}

}  // namespace maquette
