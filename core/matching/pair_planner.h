#pragma once

#include <optional>
#include <set>
#include <vector>

#include "core/base/photo_pair.h"

namespace maquette {

/// Decides which pairs of a large capture are worth matching in full, round by round. It looks at results
/// alone, so its choice depends on neither timing nor batch size. No pair is proposed twice, and in each the
/// lower index comes first.
class PairPlanner {
public:
    /// Rounds after the first.
    static constexpr int kGrowthRounds = 4;

    explicit PairPlanner(std::vector<std::optional<Vec3d>> positions);

    /// Notes how many matches the screen found among the first few features of a pair.
    void addScreened(Vec2i pair, int matchCount);
    /// Each photo with the best of its screen, and with its neighbours in file order and in space.
    [[nodiscard]] std::vector<Vec2i> firstRound();
    /// Pairs whose photos share keypoints of a third, and more tries for photos that are poorly linked.
    [[nodiscard]] std::vector<Vec2i> nextRound(const std::vector<PhotoPair>& linked);

private:
    struct Partner {
        double score = 0;
        int photo = 0;
    };

    [[nodiscard]] int photoCount() const { return int(positions_.size()); }
    static void keepBest(std::vector<Partner>& partners, std::size_t count);
    /// Returns false if the pair was proposed before.
    bool propose(int photo, int other);
    void proposeBestUntried(int photo, std::vector<Partner> partners, int count);
    void proposeDistant(int photo);
    void proposeThroughNeighbours(const std::vector<PhotoPair>& linked);
    void proposeBridges(const std::vector<PhotoPair>& linked);
    [[nodiscard]] std::vector<Vec2i> takeRound();

    std::vector<std::optional<Vec3d>> positions_;
    std::vector<std::vector<Partner>> screened_;
    std::set<std::pair<int, int>> proposed_;
    std::vector<Vec2i> round_;
};

}  // namespace maquette
