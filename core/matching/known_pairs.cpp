#include "core/matching/known_pairs.h"

#include "core/matching/match_solver.h"

namespace maquette {
namespace {

template <class Known>
MatchShare computeUnknown(std::vector<Vec2i> pairs, const Known& known, const KnownPairs::Compute& compute) {
    std::erase_if(pairs, [&](Vec2i pair) { return known.contains({pair.x, pair.y}); });
    MatchShare share;
    if (!pairs.empty()) compute(pairs, share);
    return share;
}

}  // namespace

void PairLog::add(std::span<const Vec2i> pairs, const MatchShare& share) {
    for (std::size_t i = 0; i < share.screenCounts.size(); ++i)
        screened.push_back({pairs[i].x, pairs[i].y, share.screenCounts[i]});
    if (share.screenCounts.empty()) matched.insert(matched.end(), pairs.begin(), pairs.end());
    for (const PhotoPair& pair : share.still) still.push_back({pair.first, pair.second});
    for (std::size_t i = 0; i + 1 < share.backdropPhotos.size(); i += 2)
        withBackdrop.push_back({share.backdropPhotos[i], share.backdropPhotos[i + 1]});
}

KnownPairs::KnownPairs(const PairLog& log, const std::vector<PhotoPair>& linked,
                       const std::vector<int>& numbers) {
    const auto now = [&](int first, int second) {
        const auto numberOf = [&](int photo) {
            return std::size_t(photo) < numbers.size() ? numbers[photo] : -1;
        };
        return std::pair(numberOf(first), numberOf(second));
    };
    for (const Vec3i pair : log.screened) screened_[now(pair.x, pair.y)] = pair.z;
    for (const Vec2i pair : log.matched) matched_[now(pair.x, pair.y)] = {};
    for (const Vec2i pair : log.withBackdrop) matched_[now(pair.x, pair.y)].hasBackdrop = true;
    for (const PhotoPair& pair : linked) matched_[now(pair.first, pair.second)].link = &pair;
    // Some of those were dropped with their matches.
    for (const Vec2i pair : log.still) matched_.erase(now(pair.x, pair.y));
}

void KnownPairs::screen(const std::vector<Vec2i>& pairs, MatchShare& share, const Compute& compute) const {
    if (screened_.empty()) return compute(pairs, share);
    const MatchShare computed = computeUnknown(pairs, screened_, compute);
    auto next = computed.screenCounts.begin();
    for (const Vec2i pair : pairs) {
        const auto known = screened_.find({pair.x, pair.y});
        share.screenCounts.push_back(known != screened_.end() ? known->second : *next++);
    }
}

void KnownPairs::match(const std::vector<Vec2i>& pairs, MatchShare& share, const Compute& compute) {
    if (matched_.empty()) return compute(pairs, share);
    MatchShare computed = computeUnknown(pairs, matched_, compute);
    std::ranges::move(computed.still, std::back_inserter(share.still));
    std::ranges::copy(computed.backdropPhotos, std::back_inserter(share.backdropPhotos));
    auto next = computed.linked.begin();
    for (const Vec2i pair : pairs) {
        if (next != computed.linked.end() && Vec2i{next->first, next->second} == pair)
            share.linked.push_back(std::move(*next++));
        const auto known = matched_.find({pair.x, pair.y});
        if (known == matched_.end()) continue;
        ++reusedCount_;
        const auto& [link, hasBackdrop] = known->second;
        if (hasBackdrop) share.backdropPhotos.insert(share.backdropPhotos.end(), {pair.x, pair.y});
        if (link == nullptr) continue;
        PhotoPair& copy = share.linked.emplace_back(*link);
        std::tie(copy.first, copy.second) = known->first;
    }
}

}  // namespace maquette
