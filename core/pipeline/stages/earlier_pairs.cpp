#include "core/pipeline/stages/earlier_pairs.h"

#include "core/pipeline/graph/context.h"
#include "core/pipeline/kept_cameras.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/matches_stage.h"

namespace maquette {
namespace {

struct SignedLog {
    std::vector<std::string> signatures;
    PairLog log;
};

void transfer(Archive& archive, SignedLog& saved) {
    archive(saved.signatures, saved.log.screened, saved.log.matched, saved.log.still, saved.log.withBackdrop);
}

}  // namespace

EarlierPairs::EarlierPairs(StageContext& context, const std::vector<MatchPhoto>& photos, MatchSolver& solver)
    : context_(context), solver_(solver) {
    const std::vector<Manifest::File>& features = context.outputOf(kFeatures).files;
    for (std::size_t photo = 0; photo < photos.size(); ++photo) {
        const Lensd& lens = photos[photo].lens;
        Key key = context.keyOf({.hash = features.at(photo).checksum}).add(int(lens.model));
        for (const double number : {lens.fx, lens.fy, lens.cx, lens.cy, lens.k1, lens.k2}) key.add(number);
        signatures_.push_back(key.name());
    }
    const std::shared_ptr<const Manifest> earlier = context.earlierResult();
    const Manifest::Output* const pairs = earlier ? earlier->find(kPairs.name) : nullptr;
    if (pairs == nullptr || pairs->files.empty() || pairs->format != kPairs.format || earlier->spares.empty())
        return;
    const auto saved = context.findEarlier<SignedLog>(earlier->spares.front());
    linked_ = saved ? context.findEarlier<std::vector<PhotoPair>>(pairs->files.front()) : nullptr;
    if (linked_) solver.known() = KnownPairs(saved->log, *linked_, placesIn(signatures_, saved->signatures));
}

void EarlierPairs::keepLog() {
    const Key key = context_.key().add("log");
    context_.stow(key, SignedLog{signatures_, solver_.log()});
    context_.keep(key);
    if (const int reused = solver_.known().reusedCount(); reused > 0) context_.note("pairs_reused", reused);
}

}  // namespace maquette
