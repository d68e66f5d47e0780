#include <fmt/core.h>

#include "core/base/statistics.h"
#include "core/io/image_file.h"
#include "core/map/drawing.h"
#include "core/measure/units.h"
#include "core/pipeline/exports/html.h"
#include "core/pipeline/exports/report.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/map_frame.h"
#include "core/pipeline/maps.h"

namespace maquette::report {
namespace {

constexpr int kPreviewSide = 700, kOverlapSide = 400;
constexpr Rgba8 kPaper{255, 255, 255};

/// Where the overlap is counted.
struct Site {
    MapSheet sheet;
    RasterGrid grid;
    Image<float> heights;  ///< On the sheet.
    double groundResolution = 0;
    bool isInMetres = false;
};

std::string figure(const Image<Rgba8>& picture, const std::string& title, const std::string& markup = "") {
    return fmt::format(
        "<figure class=\"picture\"><img alt=\"{0}\" style=\"max-height: 640px; object-fit: contain\" "
        "src=\"{1}\"><figcaption>{0}{2}</figcaption></figure>",
        html::escaped(title),
        html::dataUrl(encodeJpeg(onBackground(picture, kPaper).view(), {.quality = 88})), markup);
}

RasterGrid reducedTo(const RasterGrid& grid, int side) {
    return grid.coarser(maxOf(1, maxOf(grid.width, grid.height) / side));
}

Site siteOfMaps(const ProjectMaps& maps) {
    const MapLayout& layout = maps.models().layout;
    auto [heights, grid] = maps.partOf<float>(MapLayer::Surface, reducedTo(layout.cells, kOverlapSide));
    for (float& height : heights.pixels) height = float(layout.sheet.placeOf({0, 0, height}).z);
    return {layout.sheet, grid, std::move(heights), layout.groundResolution, maps.models().isInMetres};
}

/// Before there are maps: the level plane through the tie points, if the photos look down on it.
std::optional<Site> siteOfFlight(const Workspace& workspace, const SparseModel& cameras) {
    constexpr double kStrays = 0.005, kMargin = 0.1;
    constexpr std::size_t kEnoughPoints = 20'000;
    if (!georeferenceOf(workspace) || cameras.points.empty()) return {};
    const MapSheet sheet = levelSheetOf(mapFrameOf(workspace));
    if (!looksDown(cameras, sheet)) return {};
    std::vector<Vec3f> points;
    std::vector<Vec3d> places;
    for (const TiePoint& point : thinned(cameras.points, kEnoughPoints)) {
        points.push_back(point.position.as<float>());
        places.push_back(sheet.sheetFromWorld(point.position));
    }
    const auto cornerAt = [&](double share) {
        return Vec2d{quantile(places, share, [](Vec3d place) { return place.x; }),
                     quantile(places, share, [](Vec3d place) { return place.y; })};
    };
    const Vec2d middle = (cornerAt(kStrays) + cornerAt(1 - kStrays)) / 2;
    const Vec2d extent = (cornerAt(1 - kStrays) - cornerAt(kStrays)) * (1 + 2 * kMargin);
    const double cell = maxOf(extent.x, extent.y) / kOverlapSide;
    if (!(cell > 0)) return {};
    const RasterGrid grid{middle + Vec2d{-extent.x, extent.y} / 2, cell, int(extent.x / cell) + 1,
                          int(extent.y / cell) + 1};
    return Site{sheet,
                grid,
                {grid.width, grid.height, float(medianPoint(places).z)},
                groundResolutionOf(cameras, points),
                true};
}

std::string overlapFigure(const Site& site, const SparseModel& cameras, html::Table& table) {
    struct Band {
        int least;
        Rgba8 color;
        const char* name;
    };
    constexpr Band kBands[] = {{1, {190, 60, 50}, "1"},        {2, {232, 134, 62}, "2"},
                               {3, {240, 204, 92}, "3"},       {4, {180, 208, 112}, "4"},
                               {5, {104, 176, 116}, "5 to 8"}, {9, {46, 128, 112}, "9 or more"}};
    const Image<int> counts = overlapOf(cameras, site.sheet, site.grid, site.heights);
    Image<Rgba8> picture(counts.width, counts.height, kPaper);
    std::vector<int> seen;
    for (std::size_t i = 0; i < counts.pixels.size(); ++i) {
        for (const Band& band : kBands)
            if (counts.pixels[i] >= band.least) picture.pixels[i] = band.color;
        if (counts.pixels[i] > 0) seen.push_back(counts.pixels[i]);
    }
    if (seen.empty()) return "";
    for (const PhotoPose& photo : cameras.photos) {
        const Vec3d eye = site.sheet.sheetFromWorld(photo.cameraFromWorld.centre());
        const Vec2i at = maps::Cells(site.grid).cellOf({float(eye.x), float(eye.y)});
        for (int i = 0; photo.placed && picture.view().contains(at.x, at.y) && i < 9; ++i)
            picture.view().clamped(at.x + i % 3 - 1, at.y + i / 3 - 1) = {30, 32, 38};
    }
    const auto few = std::ranges::count_if(seen, [](int count) { return count < 3; });
    table.add({"Overlap", fmt::format("{} photos at the median; fewer than three over {:.0f} % of the area",
                                      median(seen), 100.0 * double(few) / double(seen.size()))});
    std::string key;
    for (const auto& [least, color, name] : kBands)
        key += fmt::format(" <span style=\"color: rgb({}, {}, {})\">■</span>&nbsp;{}", color.r, color.g,
                           color.b, name);
    return figure(picture, "Photos that have each place in their frame:", key);
}

std::string previews(const ProjectMaps& maps, html::Table& table) {
    const ElevationModels& models = maps.models();
    const auto sizeOf = [&](const RasterGrid& grid) {
        return fmt::format("{} × {} pixels of {}", grid.width, grid.height,
                           measure::amountText(grid.cell, 0, 1, models.isInMetres));
    };
    const std::string unit = !models.isInMetres               ? ""
                             : models.system.heightUnitM == 1 ? " m"
                                                              : " (" + models.system.heightUnit + ')';
    table.add({"Coordinates", !models.system.wkt.empty() ? models.system.title
                              : models.isLevel           ? "Local"
                                                         : "In the chosen plane"});
    std::string figures;
    if (maps.ortho() != nullptr) {
        const RasterGrid grid = maps.gridOf(MapLayer::Ortho);
        table.add({"Orthophoto", sizeOf(grid)});
        figures +=
            figure(maps.partOf<Rgba8>(MapLayer::Ortho, reducedTo(grid, kPreviewSide)).pixels, "Orthophoto");
    }
    table.add(
        {"Elevation models", sizeOf(models.hasGivenSize ? models.layout.pixels() : models.layout.cells)});
    table.add({"Contours", fmt::format("every {:g}{}", maps.contours().interval, unit)});
    for (const auto& [layer, title] :
         {std::pair{MapLayer::Surface, "Surface model"}, {MapLayer::Terrain, "Terrain model"}}) {
        const auto [heights, grid] = maps.partOf<float>(layer, reducedTo(models.layout.cells, kPreviewSide));
        const Vec2f range = maps.heightRange();
        figures += figure(
            hillShaded(heights, grid.cell / maps.sheet().heightUnit, range),
            fmt::format("{}, from green at {:.5g} to white at {:.5g}{}", title, range.x, range.y, unit));
    }
    return figures;
}

}  // namespace

std::string mapFigures(const Workspace& workspace) try {
    std::optional<SparseModel> cameras = posesOf(workspace);
    if (!cameras) return "";
    for (const Photo& photo : workspace.photos())
        if (!workspace.captures()[photo.capture].kind->hasCameras)
            cameras->photos[photo.index].placed = false;
    std::optional<ProjectMaps> maps;
    if (workspace.results().read(kElevation)) maps.emplace(workspace);
    const std::optional<Site> site = maps ? siteOfMaps(*maps) : siteOfFlight(workspace, *cameras);
    if (!site) return "";
    html::Table table({"Figure", "Value"});
    if (cameras->placedCount() > 0)
        table.add({"Ground resolution", measure::amountText(site->groundResolution, 0, 1, site->isInMetres) +
                                            " for a pixel of a photo"});
    const std::string overlap = overlapFigure(*site, *cameras, table);
    const std::string pictures = maps ? previews(*maps, table) : "";
    return table.markup() + "<p></p>\n" + pictures + overlap + '\n';
} catch (const Error& error) {
    return "<p class=\"problem\">" + html::escaped(error.what()) + "</p>\n";
}

}  // namespace maquette::report
