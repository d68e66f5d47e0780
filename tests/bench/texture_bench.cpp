// Textures a project's mesh without every eighth photo, and draws it into those:
// bench-texture auto|cpu|cuda PROJECT [MAX_FACES] [FOLDER_FOR_PICTURES]
#include <fmt/core.h>

#include <cstdlib>

#include "app/backends.h"
#include "core/base/kernel_profile.h"
#include "core/base/stopwatch.h"
#include "core/io/image_file.h"
#include "core/io/model_file.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/project/project_file.h"
#include "core/surface/mesh_health.h"
#include "core/texture/color.h"
#include "core/texture/draw.h"
#include "core/texture/simplify.h"
#include "core/texture/texture.h"
#include "tests/support/solved.h"

namespace maquette {
namespace {

constexpr int kHeldOutEvery = 8;

bool isHeldOut(int photo) {
    return photo % kHeldOutEvery == kHeldOutEvery / 2;
}

TexturedMesh textureWithoutHeldOut(Backend& backend, const DeviceMesh& input, const PosedPhotos& posed,
                                   int maxFaces) {
    std::vector<TextureCamera> cameras;
    std::vector<std::shared_ptr<const DeviceImage<Rgba8>>> photos;
    for (const int photo : firstNumbers(posed.photos.size())) {
        if (isHeldOut(photo)) continue;
        cameras.push_back({photo, posed.model.lensOf(photo).as<float>(),
                           posed.model.photos[photo].cameraFromWorld.as<float>()});
        photos.push_back(std::make_shared<DeviceImage<Rgba8>>(backend, loadPhoto(posed.photos[photo])));
    }
    KernelProfile profile;
    backend.setProfile(&profile);
    const Stopwatch stopwatch;
    const DeviceMesh mesh = test::simplified(backend, input, {.maxFaces = maxFaces});
    const double simplifying = stopwatch.seconds();
    std::vector<Image<Rgba8>> pages;
    TextureSolver solver(backend, mesh, cameras,
                         {[&](int index) { return photos[index]; },
                          [&](Image<Rgba8> page) { pages.push_back(std::move(page)); }});
    solver.runToEnd();
    TexturedMesh result = solver.result();
    backend.setProfile(nullptr);
    const TextureFigures& figures = solver.figures();
    fmt::print("{}{}: {} faces to {} in {:.3f} s; texture {:.3f} s\n", profile.table(), backend.deviceName(),
               input.faces.size(), mesh.faces.size(), simplifying, stopwatch.seconds() - simplifying);
    fmt::print("{}; {} pieces on {} pages; {:.0f} seam edges with a mean step of {:.2f}; {:.2f} % unseen\n",
               meshHealth(result.geometry).sound() ? "sound" : "NOT SOUND", figures.pieces, figures.pages,
               figures.seamEdges, figures.seamStep, 100 * figures.unseenShare);
    for (const Image<Rgba8>& page : pages) result.pages.push_back(encodeJpeg(page.view()));
    return result;
}

/// Through the lens, from a drawing of twice the resolution.
Image<Rgba8> drawAsPhoto(const ModelPainter& painter, const Lensf& lens, const Rigid3f& cameraFromWorld) {
    const Pinhole fine{2 * lens.fx,    2 * lens.fy,         2.4f * lens.cx,
                       2.4f * lens.cy, lens.width * 12 / 5, lens.height * 12 / 5};
    const Image<Rgba8> drawn = painter.draw(fine, cameraFromWorld);
    Image<Rgba8> image(lens.width, lens.height, {0, 0, 0, 0});
    for (int y = 0; y < lens.height; ++y) {
        for (int x = 0; x < lens.width; ++x) {
            const Vec2f at = fine.project(homogeneous(lens.unproject({float(x) + 0.5f, float(y) + 0.5f})));
            const texture::PixelQuad quad(drawn.view(), at);
            if (fine.contains(at) && !quad.masked()) image(x, y) = toBytes(quad.color());
        }
    }
    return image;
}

/// Over the pixels that the drawing covers, with the one gain that matches the photo's exposure.
double psnr(const Image<Rgba8>& drawn, const Image<Rgba8>& photo) {
    double drawnSquares = 0, products = 0, photoSquares = 0, count = 0;
    for (std::size_t i = 0; i < drawn.pixels.size(); ++i) {
        if (drawn.pixels[i].a == 0) continue;
        const Vec3f ours = toFloats(drawn.pixels[i]), theirs = toFloats(photo.pixels[i]);
        drawnSquares += squaredNorm(ours);
        products += dot(ours, theirs);
        photoSquares += squaredNorm(theirs);
        count += 3;
    }
    return 10 * std::log10(square(255.0) * count / (photoSquares - square(products) / drawnSquares));
}

void benchmark(Backend& backend, const Project& project, int maxFaces,
               const std::filesystem::path& pictures) {
    const Workspace workspace(project, std::make_shared<ResultStore>(project.folder, backend));
    const StageStatus& before =
        workspace.everyStage()
            [workspace.graph().nodes[workspace.graph().indexOf("simplify")].links.front().provider];
    if (before.state != StageState::Done)
        throw Error({"stale", project.folder.string(), "its mesh is not finished", "Run it first."});
    const PosedPhotos posed = viewsOf(workspace.results());
    const TexturedMesh mesh =
        textureWithoutHeldOut(backend, *workspace.resultsAt(before.name).read(kMesh), posed, maxFaces);
    const ModelPainter painter(mesh, decodePages(mesh));
    for (const int photo : firstNumbers(posed.photos.size())) {
        if (!isHeldOut(photo)) continue;
        const Image<Rgba8> drawn = drawAsPhoto(painter, posed.model.lensOf(photo).as<float>(),
                                               posed.model.photos[photo].cameraFromWorld.as<float>());
        fmt::print("{}: {:.2f} dB\n", posed.photos[photo].name, psnr(drawn, loadPhoto(posed.photos[photo])));
        if (!pictures.empty()) writeJpeg(pictures / fmt::format("{}.jpg", photo), drawn, {.quality = 98});
    }
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    if (argc < 3) {
        fmt::print(stderr, "usage: bench-texture auto|cpu|cuda PROJECT [MAX_FACES] [FOLDER_FOR_PICTURES]\n");
        return 2;
    }
    try {
        const auto chosen = maquette::chooseBackend(argv[1]);
        maquette::benchmark(*chosen.backend, maquette::loadProject(argv[2]),
                            argc > 3 ? std::atoi(argv[3]) : maquette::SimplifyOptions().maxFaces,
                            argc > 4 ? argv[4] : "");
    } catch (const maquette::Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
