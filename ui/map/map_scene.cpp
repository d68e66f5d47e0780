#include "ui/map/map_scene.h"

#include "core/base/statistics.h"
#include "core/map/drawing.h"
#include "core/pipeline/control_points.h"
#include "core/pipeline/edits/map_edits.h"
#include "core/pipeline/frames.h"
#include "core/project/soundness.h"
#include "core/texture/color.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {
namespace {

Rgba8 mixed(Rgba8 a, Rgba8 b, float share) {
    return a.a == 0 ? a : toBytes(toFloats(a) * (1 - share) + toFloats(b) * share);
}

ArrayRef arrayFor(Image<Rgba8> picture) {
    return hostArray(onBackground(std::move(picture), rgbaOf(theme::kCanvas)));
}

LinesLayer linesFor(const ContourLines& contours, bool areMajor) {
    const QColor color(0x4a, 0x24, 0x08, areMajor ? 235 : 170);
    std::vector<Segment> segments;
    for (const ContourLine& line : contours.lines)
        for (std::size_t i = 1; i < line.points.size() && contours.isMajor(line) == areMajor; ++i)
            segments.emplace_back(Vec3f{float(line.points[i - 1].x), float(line.points[i - 1].y), 0},
                                  Vec3f{float(line.points[i].x), float(line.points[i].y), 0}, color);
    return linesOf(segments, areMajor ? 1.8f : 1);
}

/// A list that cannot be read is reported where it is used.
std::vector<ControlTable::Row> controlOf(const Workspace& workspace) try {
    return controlTableOf(workspace).rows;
} catch (const Error&) {
    return {};
}

void tintByPhoto(ProjectMaps::Part<Rgba8>& part, const Orthophoto& ortho) {
    for (int y = 0; y < part.grid.height; ++y)
        for (int x = 0; x < part.grid.width; ++x) {
            const Vec2i at = ortho.plan.cellAt(part.grid.placeOf({x + 0.5, y + 0.5})).as<int>();
            if (ortho.photos.view().contains(at.x, at.y))
                part.pixels(x, y) =
                    mixed(part.pixels(x, y), texture::colorOfPhoto(ortho.photos(at.x, at.y)), 0.4f);
        }
}

/// Empty if the snapshot has no such array.
template <class T>
ProjectMaps::Part<T> partIn(const Snapshot& snapshot, const std::string& name) {
    const SnapshotArray *const pixels = snapshot.find(name), *const grid = snapshot.find(name + "_grid");
    if (pixels == nullptr || grid == nullptr) return {};
    ProjectMaps::Part<T> part{{}, grid->download<RasterGrid>().at(0)};
    part.pixels.width = part.grid.width;
    part.pixels.height = part.grid.height;
    part.pixels.pixels = pixels->download<T>();
    requireSound(part.grid.width > 0 && double(part.pixels.pixels.size()) == part.grid.count());
    return part;
}

}  // namespace

MapScene::MapScene(std::shared_ptr<const Workspace> finished)
    : workspace(std::move(finished)),
      maps(*workspace),
      boundary(boundaryOf(*workspace)),
      contours(linesFor(maps.contours(), false)),
      majorContours(linesFor(maps.contours(), true)) {
    const auto placeOf = [this](Vec3d inWorld) {
        const Vec3d place = maps.sheet().sheetFromWorld(inWorld);
        return Vec2d{place.x, place.y};
    };
    const SparseModel poses = posesOf(*workspace).value_or(SparseModel{});
    for (int photo = 0; photo < int(poses.photos.size()); ++photo)
        if (poses.photos[photo].placed)
            cameras.push_back({placeOf(poses.photos[photo].cameraFromWorld.centre()),
                               toQt(workspace->photos()[photo].name), theme::kAccent, photo});
    for (const ControlTable::Row& row : controlOf(*workspace))
        if (row.inWorld)
            control.push_back({placeOf(*row.inWorld), toQt(row.point.name),
                               row.isLeftOut ? theme::kBad
                               : row.isCheck ? theme::kWarning
                                             : theme::kGood});
}

MapPicture pictureOfMap(const ProjectMaps& maps, MapLook look, const RasterGrid& window) {
    ProjectMaps::Part<float> heights =
        maps.partOf<float>(look == MapLook::Terrain ? MapLayer::Terrain : MapLayer::Surface, window);
    if (look == MapLook::Surface || look == MapLook::Terrain || maps.ortho() == nullptr)
        return {arrayFor(hillShaded(heights.pixels, heights.grid.cell / maps.sheet().heightUnit,
                                    maps.heightRange())),
                heights.grid, std::move(heights)};
    ProjectMaps::Part<Rgba8> colors = maps.partOf<Rgba8>(MapLayer::Ortho, window);
    if (look == MapLook::Seams) tintByPhoto(colors, *maps.ortho());
    return {arrayFor(std::move(colors.pixels)), colors.grid, std::move(heights)};
}

MapStepPictures picturesOfStep(const Snapshot& snapshot) {
    if (snapshot.find("colors") != nullptr) {
        const auto pictureOf = [&](const char* name) {
            auto [colors, grid] = partIn<Rgba8>(snapshot, name);
            return MapPicture{arrayFor(std::move(colors)), grid};
        };
        return {pictureOf("colors"), pictureOf("block")};
    }
    const auto whole = partIn<float>(snapshot, "heights"), block = partIn<float>(snapshot, "block");
    const SnapshotArray* const sheet = snapshot.find("sheet");
    const double unit = sheet != nullptr ? sheet->download<MapSheet>().at(0).heightUnit : 1;
    constexpr std::size_t kSamples = 100'000;
    constexpr double kLowest = 0.01, kHighest = 0.99;  // Stray heights must not set the range.
    std::vector<float> known = thinned(whole.pixels.pixels, kSamples);
    std::erase_if(known, [](float height) { return std::isnan(height); });
    const Vec2f range{quantile(known, kLowest), quantile(known, kHighest)};
    Image<Rgba8> shaded = hillShaded(whole.pixels, whole.grid.cell / unit, range);
    if (const SnapshotArray* const array = snapshot.find("objects")) {
        const std::vector<std::uint8_t> isObject = array->download<std::uint8_t>();
        for (std::size_t i = 0; i < minOf(isObject.size(), shaded.pixels.size()); ++i)
            if (isObject[i] != 0) shaded.pixels[i] = mixed(shaded.pixels[i], rgbaOf(theme::kBad), 0.7f);
    }
    return {{arrayFor(std::move(shaded)), whole.grid},
            {arrayFor(hillShaded(block.pixels, block.grid.cell / unit, range)), block.grid}};
}

}  // namespace maquette
