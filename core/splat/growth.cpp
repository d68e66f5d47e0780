#include "core/splat/growth.h"

#include "core/base/launch.h"

namespace maquette::splat {

Population regrown(const Population& old, const GrowthRule& rule) {
    Backend& backend = *old.splats.backend();
    const std::size_t count = old.splats.size();
    Buffer<std::uint32_t> heirs(backend, count + 1), order(backend, count);
    Buffer<std::uint64_t> keys(backend, count);
    heirs.fillBytes(0);
    forEach(backend, old.count(), JudgeSplats{old.splats, old.moments, rule, heirs, keys, order});
    Buffer<CountHeirs::Sum> staying(backend, 1);
    sumOver(backend, old.count(), CountHeirs{heirs}, staying.span());
    if (const int room = minOf(rule.mostSplats - staying.downloadOne(0)[0], old.count()); room > 0) {
        backend.sortByKey(keys, order, std::bit_width(JudgeSplats::kContent));
        forEach(backend, room, ChooseSplits{keys, order, heirs});
    }
    backend.exclusiveScan(heirs);

    const std::size_t total = heirs.downloadOne(count);
    Population next{{backend, total}, {backend, total}, {backend, total}, {backend, total}};
    forEach(backend, old.count(),
            WriteHeirs{old.spans(), old.moments, old.colorMoments, heirs, rule.passes, next.splats,
                       next.colors, next.moments, next.colorMoments});
    return next;
}

}  // namespace maquette::splat
