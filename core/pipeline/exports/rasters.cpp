// The orthophoto and the two elevation models, as GeoTIFFs.
#include <fmt/core.h>

#include <fstream>
#include <mutex>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/geotiff.h"
#include "core/map/boundary.h"
#include "core/pipeline/edits/map_edits.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/html.h"
#include "core/pipeline/exports/map_checks.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/maps.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// Holds a raster's blocks in a file, since a GeoTIFF wants them in the reverse of the order in which they
/// are made.
class BlockSpool {
public:
    explicit BlockSpool(const fs::path& output)
        : output_(output),
          path_(output.parent_path() / temporaryName()),
          file_(path_, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary) {}
    BlockSpool(const BlockSpool&) = delete;
    ~BlockSpool() {
        std::error_code ignored;
        fs::remove(path_, ignored);
    }

    void put(std::size_t number, const RasterBlock& block) {
        starts_[number] = file_.tellp();
        for (const std::string& tile : block) file_.write(tile.data(), std::ssize(tile));
        check();
    }
    [[nodiscard]] std::shared_ptr<const RasterBlock> get(const RasterIndex& index, std::size_t number) {
        const auto block = std::make_shared<RasterBlock>();
        const std::scoped_lock lock(mutex_);
        file_.seekg(starts_.at(number));
        for (std::size_t tile = 4 * number; tile < 4 * (number + 1); ++tile)
            file_.read(block->emplace_back(index.tileBytes[tile], '\0').data(), index.tileBytes[tile]);
        check();
        return block;
    }

private:
    void check() const {
        if (!file_) failToWrite(output_, {errno, std::generic_category()});
    }

    fs::path output_, path_;
    std::fstream file_;
    std::map<std::size_t, std::streampos> starts_;
    std::mutex mutex_;
};

/// Heights on a finer grid. Across a step, such as a roof's edge, the nearest is taken.
Image<float> refined(const ProjectMaps::Part<float>& part, const RasterGrid& grid, double step) {
    Image<float> heights(grid.width, grid.height, kNoHeight);
    const ImageView<const float> source = part.pixels.view();
    parallelFor(source.empty() ? 0 : grid.height, [&](std::size_t row) {
        for (int x = 0; x < grid.width; ++x) {
            const Vec2f at = part.grid.cellAt(grid.placeOf({x + 0.5, double(row) + 0.5})).as<float>();
            const maps::CellQuad quad(at, source.width, source.height);
            const float nearest = source.clamped(int(at.x), int(at.y));
            float height = nearest;
            for (int corner = 0; corner < 4; ++corner)
                if (const float rise = quad.in(source, corner) - nearest; std::abs(rise) < step)
                    height += quad.share(corner) * rise;
            heights(x, int(row)) = height;
        }
    });
    return heights;
}

template <class T>
void clearOutside(const std::vector<Vec2d>& boundary, const RasterGrid& grid, Image<T>& pixels, T nothing) {
    parallelFor(boundary.empty() ? 0 : grid.height, [&](std::size_t row) {
        const Vec2d first = grid.placeOf({0.5, double(row) + 0.5});
        const std::vector<double> crossings = crossingsOf(boundary, first, first + Vec2d{grid.cell, 0});
        std::size_t passed = 0;
        for (int x = 0; x < grid.width; ++x) {
            while (passed < crossings.size() && crossings[passed] <= x) ++passed;
            if (passed % 2 == 0) pixels(x, int(row)) = nothing;
        }
    });
}

RasterGrid partWithin(const RasterGrid& grid, const std::vector<Vec2d>& boundary, const fs::path& path) {
    if (boundary.empty()) return grid;
    Vec2d low{HUGE_VAL, HUGE_VAL}, high = -low;
    for (const Vec2d corner : boundary) {
        low = lowest(low, grid.cellAt(corner));
        high = highest(high, grid.cellAt(corner));
    }
    low = highest(low, {});
    high = lowest(high, {double(grid.width), double(grid.height)});
    if (low.x >= high.x || low.y >= high.y) refuseBoundary(path);
    return grid.window(low.as<int>(), Vec2i{int(std::ceil(high.x)), int(std::ceil(high.y))} - low.as<int>());
}

GeoTiffHeader headerOf(const ElevationModels& models, const RasterGrid& grid, bool holdsHeights) {
    const MapSystem& system = models.system;
    const Vec3d corner = models.layout.sheet.mapOf({grid.corner.x, grid.corner.y, 0});
    GeoTiffHeader header{holdsHeights,
                         {corner.x, corner.y},
                         *parseNumber(fmt::format("{:.13g}", grid.cell / models.layout.sheet.unit)),
                         system.epsg,
                         system.verticalEpsg,
                         system.wkt};
    if (holdsHeights)
        header.metadata = "<Item name=\"HEIGHTS_FROM\">" + html::escaped(system.heightsFrom) + "</Item>";
    if (holdsHeights && models.isInMetres)
        header.metadata += R"(<Item name="UNITTYPE" sample="0" role="unittype">)" +
                           html::escaped(system.heightUnit) + "</Item>";
    return header;
}

template <class T>
void writeRaster(const ExportJob& job, MapLayer layer, T nothing) {
    constexpr bool kHoldsHeights = std::is_same_v<T, float>;
    const ProjectMaps maps(job.workspace);
    const ElevationModels& models = maps.models();
    const std::vector<Vec2d> boundary = boundaryOf(job.workspace);
    const RasterGrid stored = maps.gridOf(layer);
    const RasterGrid grid =
        partWithin(models.hasGivenSize ? models.layout.pixels() : stored, boundary, job.path);
    const GeoTiffHeader header = headerOf(models, grid, kHoldsHeights);
    if (boundary.empty() && grid.width == stored.width)
        return writeGeoTiff(job.path, maps.raster(layer), header);

    const auto blockOn = [&](const RasterGrid& block) {
        if constexpr (kHoldsHeights) {
            constexpr double kStepInCells = 4;
            if (grid.cell < stored.cell)
                return refined(maps.partOf<float>(layer, block), block,
                               kStepInCells * stored.cell / std::abs(maps.sheet().heightUnit));
        }
        const Vec2i first = stored.cellAt(block.placeOf({0.5, 0.5})).as<int>();
        return maps.raster(layer).window<T>(0, first, {block.width, block.height});
    };
    BlockSpool spool(job.path);
    RasterBuilder<T> builder({grid.width, grid.height},
                             [&](std::size_t number, const RasterBlock& block) { spool.put(number, block); });
    const std::vector<Vec2i> places = blocksOf({grid.width, grid.height});
    for (std::size_t done = 0; done < places.size(); ++done) {
        job.control.report("export", float(done) / float(places.size()));
        job.control.checkpoint();
        Image<T> pixels = blockOn(grid.block(places[done]));
        clearOutside(boundary, grid.block(places[done]), pixels, nothing);
        builder.add(places[done], std::move(pixels));
    }
    const RasterIndex index = builder.finish();
    writeGeoTiff(job.path, {index, [&](std::size_t number) { return spool.get(index, number); }}, header);
}

void checkRaster(const Project& project, const fs::path& path, const Export::Paths&) {
    if (const std::string extension = extensionOf(path); extension != ".tif" && extension != ".tiff")
        throw Error({.code = "unknown_format",
                     .subject = path.string(),
                     .cause = "a map is written as a GeoTIFF",
                     .remedy = "End the name with .tif."});
    checkPixelSizeEarly(project);
}

bool hasViews(const std::vector<Capture>& captures) {
    return anyHas(captures, &CaptureKind::views);
}

void checkOrtho(const Project& project, const fs::path& path, const Export::Paths& others) {
    if (!hasViews(capturesOf(project)))
        throw Error({.code = "no_photos",
                     .subject = path.string(),
                     .cause = "an orthophoto is made from photos, and the project has none",
                     .remedy = "Scans alone give --dsm, --dtm and --contours."});
    checkRaster(project, path, others);
}

/// A TIFF among the photos would be taken for one, so it is recorded.
Export asRaster(Export one) {
    one.parts = [](const Project&, const fs::path& path) { return std::optional(recordedFile(path)); };
    if (one.check == nullptr) one.check = checkRaster;
    return one;
}

std::string elevationTarget(const Graph&) {
    return "elevation";
}

}  // namespace

Export orthoExport() {
    return asRaster(
        {.name = "ortho",
         .title = "Orthophoto",
         .help = "The orthophoto, as a GeoTIFF",
         .suffix = "-ortho.tif",
         .suits = hasViews,
         .target =
             [](const Graph& graph) { return std::string(hasViews(graph.captures) ? "ortho" : "elevation"); },
         .check = checkOrtho,
         .write =
             [](const ExportJob& job) {
                 writeRaster(job, MapLayer::Ortho, Rgba8{0, 0, 0, 0});
             }});
}

Export surfaceModelExport() {
    return asRaster({.name = "dsm",
                     .title = "Surface model",
                     .help = "The heights with roofs and trees, as a GeoTIFF",
                     .suffix = "-dsm.tif",
                     .target = elevationTarget,
                     .write = [](const ExportJob& job) { writeRaster(job, MapLayer::Surface, kNoHeight); }});
}

Export terrainModelExport() {
    return asRaster({.name = "dtm",
                     .title = "Terrain model",
                     .help = "The heights of the bare ground, as a GeoTIFF",
                     .suffix = "-dtm.tif",
                     .target = elevationTarget,
                     .write = [](const ExportJob& job) { writeRaster(job, MapLayer::Terrain, kNoHeight); }});
}

}  // namespace maquette
