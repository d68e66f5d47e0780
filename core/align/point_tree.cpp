#include "core/align/point_tree.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace maquette::align {

PointTree::PointTree(const std::vector<Vec3f>& given) {
    constexpr std::size_t kLeafPoints = 16, kTaskPoints = 8192;
    struct Entry {
        Vec3f point;
        int index;
    };
    std::vector<Entry> entries(given.size());
    for (std::size_t i = 0; i < given.size(); ++i) entries[i] = {given[i], int(i)};
    while (given.size() >> depth >= kLeafPoints) ++depth;
    boxes.resize(std::size_t{2} << depth);

    const auto split = [&](int level, std::size_t rank) {
        const auto edge = [&](std::size_t half) {
            return entries.data() + (half * entries.size() >> (level + 1));
        };
        Entry *first = edge(2 * rank), *last = edge(2 * rank + 2);
        Box box{{1e30f, 1e30f, 1e30f}, {-1e30f, -1e30f, -1e30f}};
        for (const Entry* e = first; e != last; ++e)
            box = {lowest(box.low, e->point), highest(box.high, e->point)};
        boxes[(std::size_t{1} << level) + rank] = box;
        if (level == depth) return;
        const Vec3f size = box.high - box.low;
        const auto axis =
            size.x >= maxOf(size.y, size.z) ? &Vec3f::x : (size.y >= size.z ? &Vec3f::y : &Vec3f::z);
        std::nth_element(first, edge(2 * rank + 1), last,
                         [axis](const Entry& a, const Entry& b) { return a.point.*axis < b.point.*axis; });
    };
    for (int level = 0; level <= depth; ++level) {
        const std::size_t nodes = std::size_t{1} << level;
        parallelRanges(nodes, nodes * kTaskPoints / (given.size() + 1) + 1,
                       [&](std::size_t begin, std::size_t end) {
                           for (std::size_t rank = begin; rank < end; ++rank) split(level, rank);
                       });
    }
    for (const Entry& entry : entries) {
        points.push_back(entry.point);
        order.push_back(entry.index);
    }
}

Surface::Surface(Backend& backend, const PointTree& tree)
    : points(backend, tree.points),
      normals(backend, tree.points.size()),
      spacings(backend, tree.points.size()),
      boxes(backend, tree.boxes),
      depth(tree.depth) {}

}  // namespace maquette::align
