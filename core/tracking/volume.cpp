#include "core/tracking/volume.h"

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/launch.h"

namespace maquette::tracking {
namespace {

/// A block is far wider than a pixel, so few rays are needed to touch them all.
constexpr float kRaysPerRadian = 120;
constexpr int kFewestRays = 8;  ///< Along a side.

}  // namespace

Volume::Volume(Backend& backend, const Pinhole& camera, float voxelSizeM)
    : backend_(backend),
      camera_(camera),
      voxelSizeM_(voxelSizeM),
      stride_(clampTo(int(camera.fx / kRaysPerRadian), 1, minOf(camera.width, camera.height) / kFewestRays)),
      touched_(backend,
               std::size_t(camera.width / stride_) * (camera.height / stride_) * TouchBlocks::kSamples),
      counts_(backend, 1) {
    reserveSlots(touched_.size());
}

void Volume::reserveSlots(std::size_t blocks) {
    if (2 * blocks <= slots_.size()) return;
    Buffer<Slot> larger(backend_, std::bit_ceil(2 * blocks));
    larger.fillBytes(0xff);
    forEach(backend_, slots_.count(), MoveSlots{slots_, {larger}});
    slots_ = std::move(larger);
}

void Volume::reserveVoxels(std::size_t blocks) {
    if (blocks * kBlockVoxels <= voxels_.size()) return;
    const std::size_t count = (blocks + blocks / 2) * kBlockVoxels;
    if (count * sizeof(Voxel) > backend_.bytesFree())
        throw Error({.code = "volume_too_large",
                     .subject = "The fused model",
                     .cause = "its voxels do not fit in memory",
                     .remedy = "Raise rgbd.voxel_size, or lower rgbd.max_depth or --quality.",
                     .fault = Fault::Job});
    Buffer<Voxel> larger(backend_, count);
    backend_.copy(larger.span().data, voxels_.span().data, voxels_.bytes());
    voxels_ = std::move(larger);
}

void Volume::fuse(const Frame& frame, const Rigid3f& worldFromCamera, int epoch, int oldestEpoch) {
    reserveSlots(blockCount_ + touched_.size());
    counts_.upload({{.all = blockCount_}});
    forEachPixel(backend_, camera_.width / stride_, camera_.height / stride_,
                 TouchBlocks{field(), camera_, worldFromCamera, frame.depth.view(), stride_, pass_++, epoch,
                             oldestEpoch, counts_, touched_});
    const BlockCounts counts = counts_.downloadOne(0);
    reserveVoxels(blockCount_ = counts.all);
    forEach(backend_, counts.touched * kBlockColumns,
            FuseColumns{field(), camera_, inverse(worldFromCamera), frame.depth.pixels, frame.color.pixels,
                        touched_});
}

void Volume::clear() {
    slots_.fillBytes(0xff);
    blockCount_ = 0;
}

Buffer<float> Volume::render(const Rigid3f& worldFromCamera, Span<const float> guesses) {
    Buffer<float> depth(backend_, guesses.size);
    forEachPixel(backend_, camera_.width, camera_.height,
                 CastRays{field(), camera_, worldFromCamera, guesses, depth});
    return depth;
}

DeviceCloud Volume::cloud(int minSightings, int maxPoints) {
    constexpr int kUsualPointsPerBlock = 40;
    std::vector<BlockEntry> entries;
    for (const Slot& slot : slots_.download())
        if (slot.key != Slot::kFree) entries.push_back({slot.key, slot.block, 0});
    std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.key < b.key; });
    const Buffer<BlockEntry> blocks(backend_, entries);
    const int columns = blocks.count() * kBlockColumns;
    Buffer<std::uint32_t> starts(backend_, columns + 1);
    starts.fillBytes(0);
    const unsigned keepOneIn = maxPoints > 0 ? ceilDiv(blocks.count() * kUsualPointsPerBlock, maxPoints) : 1;
    forEach(backend_, columns, FindCrossings{field(), blocks, minSightings, keepOneIn, starts});
    backend_.exclusiveScan(starts);

    const std::size_t count = starts.downloadOne(columns);
    DeviceCloud cloud{
        {backend_, count}, {backend_, count}, {backend_, count}, {backend_, count}, {backend_, count}};
    if (count > 0)
        forEach(backend_, columns,
                FindCrossings{field(), blocks, minSightings, keepOneIn, starts, cloud.positions,
                              cloud.normals, cloud.colors, cloud.footprints, cloud.weights});
    return cloud;
}

}  // namespace maquette::tracking
