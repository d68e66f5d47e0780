#include "core/proximity/shape_tree.h"

#include "core/base/launch.h"
#include "core/proximity/even_samples.h"
#include "core/proximity/tree_kernels.h"
#include "core/surface/packing.h"

namespace maquette::proximity {
namespace {

/// From this level on nodes are halved, so that 2^31 items fit within `kTreeDepth` however they lie.
constexpr int kLevelsByCode = kTreeDepth - 31;
constexpr int kLeafFaces = 4, kLeafPoints = 12;

struct Sorted {
    Buffer<std::uint64_t> codes;
    Buffer<std::uint32_t> numbers;
};

Sorted sortedByCode(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces) {
    const auto [low, high] = extentOf(backend, positions);
    const float side = maxOf(high.x - low.x, maxOf(high.y - low.y, high.z - low.z));
    const int count = faces.empty() ? positions.count() : faces.count();
    Sorted sorted{Buffer<std::uint64_t>(backend, count), Buffer<std::uint32_t>(backend, count)};
    forEach(backend, count,
            CodeItems{positions, faces, low, side > 0 ? float(1 << kAxisBits) / side : 0, sorted.codes,
                      sorted.numbers});
    backend.sortByKey(sorted.codes, sorted.numbers, 3 * kAxisBits);
    return sorted;
}

}  // namespace

ShapeTree::ShapeTree(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces) {
    Sorted sorted = sortedByCode(backend, positions, faces);
    given_ = std::move(sorted.numbers);
    const std::size_t cornersPerItem = faces.empty() ? 1 : 3;
    corners_ = Buffer<Vec3f>(backend, cornersPerItem * given_.size());
    forEach(backend, given_.count(), GatherCorners{positions, faces, given_, corners_});

    std::vector<Buffer<TreeNode>> rows;
    for (Buffer<TreeNode> row(backend, std::vector{TreeNode{.count = given_.count()}}); !row.empty();) {
        levels_.push_back(levels_.back() + row.count());
        surface::Slots places(backend, row.count());
        forEach(backend, row.count(), CountChildren{row, faces.empty() ? kLeafPoints : kLeafFaces, places});
        Buffer<TreeNode> children(backend, places.settle());
        forEach(backend, row.count(),
                SplitNodes{sorted.codes, places, levels_.back(), int(rows.size()) >= kLevelsByCode, row,
                           children});
        rows.push_back(std::exchange(row, std::move(children)));
    }
    nodes_ = Buffer<TreeNode>(backend, levels_.back());
    for (int level = int(rows.size()) - 1; level >= 0; --level) {
        const Buffer<TreeNode>& row = rows[level];
        backend.copy(nodes_.span().data + levels_[level], row.span().data, row.bytes());
        forEach(backend, row.count(), BoundNodes{corners_, cornersPerItem, levels_[level], nodes_});
    }
}

Buffer<std::uint32_t> neighbourlyOrder(Backend& backend, Span<const Vec3f> points) {
    return std::move(sortedByCode(backend, points, {}).numbers);
}

}  // namespace maquette::proximity
