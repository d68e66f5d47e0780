#pragma once

#include "core/pipeline/run.h"

// One run, spread over processes that share nothing but the project's folder. None ever waits for another.
namespace maquette {

struct Shard {
    int index = 0;  ///< From 0.
    int count = 1;

    /// Its units are a stretch, since neighbours tend to need the same inputs.
    [[nodiscard]] bool owns(int unit, int unitCount) const {
        return std::int64_t(unit) * count / unitCount == index;
    }
};

/// Computes the shard's units whose inputs exist, and finishes each stage whose units are then all stored. A
/// stage that has no units is computed by the first shard, or by the one that finished the stage before.
Workspace runShard(const Project& project, const std::shared_ptr<ResultStore>& store,
                   const RunRequest& request, Shard shard, JobControl& control);

/// The most rounds of shards that the stage can take; 0 if it has no units.
[[nodiscard]] int shardRounds(const Workspace& workspace, const std::string& stageName);

/// Whether the unit is stored. It reads only the file's header.
[[nodiscard]] bool isStored(const StageContext& context, const Key& key);

}  // namespace maquette
