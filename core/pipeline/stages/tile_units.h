#pragma once

#include "core/pipeline/graph/context.h"
#include "core/project/soundness.h"
#include "core/surface/tiling.h"

namespace maquette {

/// The tiles of a stage as its units. They are stored until the stage has joined them.
class TileUnits {
public:
    template <class T>
    using Results = std::function<std::shared_ptr<const T>(int tile)>;

    explicit TileUnits(StageContext& context) : context_(context) {}

    /// One round: computes those of this shard's tiles that are not stored, and ends the stage unless all
    /// are. The results compute what has been damaged since.
    template <class T>
    [[nodiscard]] Results<T> share(const std::vector<Key>& keys, const std::function<T(int tile)>& compute) {
        for (const int tile : ownTiles(keys.size()))
            if (!context_.has(keys[tile])) context_.save(keys[tile], compute(tile));
        context_.awaitShards(keys);
        shared_.insert(shared_.end(), keys.begin(), keys.end());
        return [&context = context_, keys, compute](int tile) {
            const std::shared_ptr<const T> stored = context.find<T>(keys[tile]);
            return stored ? stored : context.save(keys[tile], compute(tile));
        };
    }
    void discard() { context_.discard(shared_); }

private:
    [[nodiscard]] std::vector<int> ownTiles(std::size_t count) const;

    StageContext& context_;
    std::vector<Key> shared_;
};

/// They name the boxes, which a shard on another back end may have laid otherwise.
[[nodiscard]] std::vector<Key> tileKeys(const Key& round, const SceneTiles& tiles);

/// A tile's piece of that span of the stage's progress.
[[nodiscard]] Unit tileSpan(int tile, int count, float from, float to);

/// For a scene that is one tile: ends the stage in every shard but the first.
void leaveToFirstShard(const StageContext& context);

/// For `Stage::rounds`: whether so many photos may well give more cells than that.
[[nodiscard]] bool mayExceedCells(std::size_t photoCount, const SettingValues& settings, double cells);

/// The vertices must have been transferred.
void transferFaces(Archive& archive, TileFaces& shape, std::size_t vertexCount);

}  // namespace maquette
