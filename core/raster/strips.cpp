#include "core/raster/strips.h"

#include <algorithm>

#include "core/base/wide_memory.h"

namespace maquette::raster {
namespace {

/// Faces with neighbouring indices mostly lie close together, so a strip can pass over whole batches.
constexpr int kBatchFaces = 256;
/// Across a face that is no larger, the areas that its edges span fit 32 bits.
constexpr int kCompactSubpixels = 64 << kSubpixelBits;

struct Rows {
    int first = 1 << 30, last = -1;

    [[nodiscard]] bool meets(Rows other) const { return first <= other.last && other.first <= last; }
};

/// The faces of a batch that may cover a pixel, in order.
struct Batch {
    Rows rows;
    int count = 0;
    int faces[kBatchFaces];
    Rows rowsOfFaces[kBatchFaces];
};

void listBatch(Span<const ScreenVertex> vertices, Span<const Vec3i> faces, const Pinhole& camera, int start,
               Batch& batch) {
    Rows all;
    int count = 0;
    for (int first = start; first < minOf(start + kBatchFaces, faces.count()); first += kWideLanes) {
        const WideInt index = EightElements{first}.index();
        const Vec3<WideInt> corners = elementAt(faces.data, minOf(index, faces.count() - 1));
        const ScreenFaceOf<WideFloat> face{elementAt(vertices.data, corners.x),
                                           elementAt(vertices.data, corners.y),
                                           elementAt(vertices.data, corners.z)};
        auto box = face.box(camera.width, camera.height);
        setWhere(!face.snapped(), box, {{0, 0}, {0, camera.height - 1}});
        const wide::Spilled top(box.low.y), bottom(box.high.y);
        forEachLane(
            index < faces.count() && !face.outside() && box.low.x <= box.high.x && box.low.y <= box.high.y,
            [&](int lane) {
                batch.faces[count] = first + lane;
                batch.rowsOfFaces[count++] = {top[lane], bottom[lane]};
                all = {minOf(all.first, top[lane]), maxOf(all.last, bottom[lane])};
            });
    }
    batch.rows = all;
    batch.count = count;
}

/// Takes faces in the order of their indices, so that the first of two at one depth stays.
struct Strip {
    ImageView<float> depths;
    ImageView<int> owners;
    Rows rows;

    void offer(int x, int y, float z, int face) const {
        if (depths(x, y) != 0 && z >= depths(x, y)) return;
        depths(x, y) = z;
        owners(x, y) = face;
    }

    void draw(const ScreenFace& face, int index) const {
        PixelBox box = face.box(depths.width, depths.height);
        box.low.y = maxOf(box.low.y, rows.first);
        box.high.y = minOf(box.high.y, rows.last);
        const auto extent = [](int a, int b, int c) { return maxOf(maxOf(a, b), c) - minOf(minOf(a, b), c); };
        if (maxOf(extent(face.a.x, face.b.x, face.c.x), extent(face.a.y, face.b.y, face.c.y)) >
            kCompactSubpixels)
            return face.draw(*this, index, box, {1, 1});
        for (int x = box.low.x; x <= box.high.x; x += kWideLanes)
            drawColumns(face, index, minOf(x, depths.width - kWideLanes), {box.low.y, box.high.y});
    }

    /// As `ScreenFace::draw`, for eight columns.
    void drawColumns(const ScreenFace& face, int index, int x, Rows range) const {
        const auto& [a, b, c] = face;
        const int area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
        if (area == 0) return;
        const int sign = area < 0 ? -1 : 1, pixel = sign * (1 << kSubpixelBits), whole = area * sign;
        const auto startOf = [&](const ScreenVertex& p, const ScreenVertex& q) {
            return int(ScreenFace::spanned(p, q, x, range.first)) * sign +
                   laneNumbers() * ((p.y - q.y) * pixel);
        };
        WideInt first = startOf(b, c), second = startOf(c, a);
        const WideInt firstStep = (c.x - b.x) * pixel, secondStep = (a.x - c.x) * pixel;
        for (int y = range.first; y <= range.last; ++y, first += firstStep, second += secondStep) {
            const WideInt third = whole - first - second;
            const WideFloat z =
                float(whole) / (WideFloat(first) * a.inverseZ + WideFloat(second) * b.inverseZ +
                                WideFloat(third) * c.inverseZ);
            const EightElements at{y * depths.width + x};
            const WideFloat old = at.read(depths.data);
            const WideMask wins = (first | second | third) >= 0 && (old == 0 || z < old);
            at.write(depths.data, where(wins, z, old));
            at.write(owners.data, where(wins, index, at.read(owners.data)));
        }
    }
};

}  // namespace

void drawInStrips(Backend& backend, Span<const ScreenVertex> vertices, Span<const Vec3f> positions,
                  Span<const Vec3i> faces, MeshImage& image) {
    constexpr std::size_t kBatchesPerTask = 16;
    constexpr int kStripsPerThread = 3, kFewestRows = 8;
    const Pinhole& camera = image.depth.camera;
    Buffer<Batch> buffer(backend, ceilDiv(faces.count(), kBatchFaces));
    const Span<Batch> batches = buffer;
    parallelRanges(batches.size, kBatchesPerTask, [&](std::size_t begin, std::size_t end) {
        detail::callWithAvx2([&] {
            for (int i = int(begin); i < int(end); ++i)
                listBatch(vertices, faces, camera, i * kBatchFaces, batches[i]);
        });
    });
    const auto drawFace = [&](const Strip& strip, int index) {
        const Vec3i corners = faces[index];
        const ScreenFace face{vertices[corners.x], vertices[corners.y], vertices[corners.z]};
        if (face.snapped()) return strip.draw(face, index);
        const Rigid3f& pose = image.depth.cameraFromWorld;
        traceFace(strip, index, pose * positions[corners.x], pose * positions[corners.y],
                  pose * positions[corners.z], camera,
                  {{0, strip.rows.first}, {camera.width - 1, strip.rows.last}}, {1, 1});
    };
    const int stripRows = maxOf(ceilDiv(camera.height, kStripsPerThread * threadCount()), kFewestRows);
    parallelRanges(camera.height, stripRows, [&](std::size_t begin, std::size_t end) {
        detail::callWithAvx2([&] {
            const Strip strip{image.depth.depth.view(), image.faces.view(), {int(begin), int(end) - 1}};
            std::fill_n(&strip.depths(0, int(begin)), (end - begin) * camera.width, 0.0f);
            std::fill_n(&strip.owners(0, int(begin)), (end - begin) * camera.width, -1);
            for (int i = 0; i < batches.count(); ++i) {
                const Batch& batch = batches[i];
                if (!batch.rows.meets(strip.rows)) continue;
                for (int k = 0; k < batch.count; ++k)
                    if (batch.rowsOfFaces[k].meets(strip.rows)) drawFace(strip, batch.faces[k]);
            }
        });
    });
}

}  // namespace maquette::raster
