#include "core/texture/atlas.h"

#include <limits>
#include <map>

#include "core/base/launch.h"
#include "core/base/resample.h"
#include "core/base/snapshot.h"
#include "core/texture/choice.h"

namespace maquette::texture {
namespace {

constexpr double kTexelsPerUnseenFace = 4;  ///< It has only its corners' colours to show.
constexpr int kPreviewSide = 1024;

}  // namespace

void fillGaps(Backend& backend, DeviceImage<Rgba8>& image) {
    if (image.width == 1 && image.height == 1) return;
    DeviceImage<Rgba8> coarse(backend, ceilDiv(image.width, 2), ceilDiv(image.height, 2));
    forEachPixel(backend, coarse.width, coarse.height, HalvePainted{image.view(), coarse.view()});
    fillGaps(backend, coarse);
    forEachPixel(backend, image.width, image.height, FillFromCoarser{coarse.view(), image.view()});
}

void addPagePreview(Backend& backend, Snapshot& snapshot, const char* name, const DeviceImage<Rgba8>& page) {
    const int stride = ceilDiv(maxOf(page.width, page.height), kPreviewSide);
    const int width = ceilDiv(page.width, stride), height = ceilDiv(page.height, stride);
    const Span<Rgba8> pixels = snapshot.reserve<Rgba8>(backend, name, std::size_t(width) * height, height);
    forEachPixel(backend, width, height,
                 PreviewPage{page.view(), stride, {pixels.data, width, height, width}});
}

Atlas::Atlas(Backend& backend, const Coloring& coloring, int pageSize, int maxPages)
    : backend_(backend),
      scene_(coloring.scene),
      flat_(backend, scene_.faces.size),
      pieceOfFace_(backend, scene_.faces.size),
      cornerColors_(backend, scene_.faces.size),
      textures_(backend, scene_.faces.size),
      vertexColors_(backend, scene_.positions.size) {
    vertexColors_.fillBytes(0xff);
    const std::vector<Piece> pieces = cutPieces(coloring);
    layout_ = packPieces(pieces, pageSize, maxPages);
    placements_ = Buffer<Placement>(backend, layout_.placements);
    const Buffer<Vec2i> pageSizes(backend, layout_.pageSizes);
    forEach(backend, scene_.faces.count(),
            PlaceFaces{coloring, pieceOfFace_, placements_, pageSizes, flat_, cornerColors_, textures_});
    listJobs(pieces);
}

std::vector<Piece> Atlas::cutPieces(const Coloring& coloring) {
    const int count = scene_.faces.count();
    Buffer<MeasureUnseen::Sum> total(backend_, 1);
    sumOver(backend_, count, MeasureUnseen{coloring}, total);
    const MeasureUnseen::Sum unseen = total.downloadOne(0);
    const double texelsPerUnit = unseen[0] > 0 ? std::sqrt(kTexelsPerUnseenFace * unseen[1] / unseen[0]) : 1;
    Buffer<int> keys(backend_, count);
    forEach(backend_, count, FlattenFaces{coloring, float(texelsPerUnit), flat_, keys});

    const Buffer<int> roots = connectedFaces(backend_, scene_, keys);
    surface::Slots slots(backend_, count);
    forEach(backend_, count, MarkRoots{roots, slots});
    constexpr int kFar = std::numeric_limits<int>::max();
    Buffer<Piece> pieces(backend_, std::vector(slots.settle(), Piece{kUnseen, {kFar, kFar}, {-kFar, -kFar}}));
    forEach(backend_, count, BoundPieces{coloring.labels, roots, slots, flat_, pieceOfFace_, pieces});
    return pieces.download();
}

void Atlas::listJobs(const std::vector<Piece>& pieces) {
    std::map<std::pair<int, int>, std::vector<Vec2i>> blocksOf;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const Placement& place = layout_.placements[i];
        std::vector<Vec2i>& blocks = blocksOf[{place.page, pieces[i].view}];
        for (int y = 0; y < place.size.y; y += kBlock)
            for (int x = 0; x < place.size.x; x += kBlock) blocks.push_back(place.corner + Vec2i{x, y});
    }
    for (auto& [key, blocks] : blocksOf) jobs_.push_back({key.first, key.second, std::move(blocks)});
}

void Atlas::startPage(int page) {
    pageIndex_ = page;
    const Vec2i size = layout_.pageSizes[page];
    owners_ = {};
    page_ = {};
    owners_ = {backend_, size.x, size.y};
    page_ = {backend_, size.x, size.y};
    owners_.pixels.fillBytes(0xff);
    page_.pixels.fillBytes(0);
    forEach(backend_, scene_.faces.count(),
            ClaimTexels{scene_.neighbours, pieceOfFace_, placements_, flat_, page, owners_.view()});
}

void Atlas::paint(const Job& job, const View* view, const DeviceImage<Rgba8>* photo) {
    if (job.page != pageIndex_) startPage(job.page);
    DeviceImage<Rgba8> shrunk;
    if (photo != nullptr && layout_.scale < 1) {
        const auto side = [&](int length) { return int(std::ceil(float(length) * layout_.scale)); };
        shrunk = {backend_, side(photo->width), side(photo->height)};
        resizeByArea(backend_, photo->view(), shrunk.view());
        photo = &shrunk;
    }
    const Buffer<Vec2i> blocks(backend_, job.blocks);
    PaintTexels kernel{scene_.positions, scene_.faces, flat_, cornerColors_, blocks,
                       owners_.view(),   {},           {},    page_.view()};
    if (photo != nullptr) {
        kernel.view = *view;
        kernel.view.lens = view->lens.resized(photo->width, photo->height);
        kernel.photo = photo->view();
    }
    forEach(backend_, blocks.count() * kBlock * kBlock, kernel);
}

void Atlas::addPreview(Snapshot& snapshot) const {
    addPagePreview(backend_, snapshot, "atlas", page_);
}

Image<Rgba8> Atlas::finishPage() {
    fillGaps(backend_, page_);
    forEach(backend_, scene_.positions.count(),
            SampleVertices{scene_, textures_, flat_, pageIndex_, page_.view(), vertexColors_});
    return page_.download();
}

std::vector<VertexColor> Atlas::takeVertexColors() {
    const std::vector<Rgba8> colors = vertexColors_.download();
    vertexColors_.fillBytes(0xff);
    std::vector<VertexColor> painted;
    for (int vertex = 0; vertex < int(colors.size()); ++vertex)
        if (colors[vertex] != Rgba8{255, 255, 255}) painted.push_back({vertex, colors[vertex]});
    return painted;
}

}  // namespace maquette::texture
