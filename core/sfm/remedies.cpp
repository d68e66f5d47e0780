#include "core/sfm/remedies.h"

#include <utility>

#include "core/sfm/flight_lines.h"
#include "core/sfm/links.h"

namespace maquette {
namespace {

void makeFisheyes(SfmInput& input) {
    for (LensGuess& guess : input.lenses) {
        if (guess.trust == LensTrust::Calibrated) continue;
        // 115 degrees across, between an action camera and a full circle.
        if (guess.trust == LensTrust::Unknown)
            guess.lens.fx = guess.lens.fy = maxOf(guess.lens.width, guess.lens.height) / 2.0;
        if (guess.trust == LensTrust::Exif) guess.trust = LensTrust::Unknown;
        guess.lens.model = LensModel::Fisheye;
    }
}

/// Gives each photo the lens of its own number, in a family with those that it shared one with.
void partLenses(SfmInput& input) {
    const std::vector<LensGuess> shared = std::exchange(input.lenses, {});
    for (SfmPhoto& photo : input.photos) {
        LensGuess& own = input.lenses.emplace_back(shared[photo.lens]);
        if (own.family < 0) own.family = photo.lens;
        photo.lens = int(input.lenses.size()) - 1;
    }
}

void letZoom(SfmInput& input) {
    partLenses(input);
    for (LensGuess& guess : input.lenses) {
        guess.trust = LensTrust::Unknown;
        guess.zooms = true;
    }
    const std::vector<int> ranks = ranksInTime(input);
    std::vector<int> order(ranks.size());
    for (int photo = 0; photo < int(ranks.size()); ++photo) order[ranks[photo]] = photo;
    for (std::size_t rank = 1; rank < order.size(); ++rank) {
        LensGuess &earlier = input.lenses[order[rank - 1]], &later = input.lenses[order[rank]];
        if (earlier.family != later.family) continue;
        earlier.neighbours.y = order[rank];
        later.neighbours.x = order[rank - 1];
    }
}

/// The aspect and the finer terms had stood in for the skew, so they go back to their guesses.
void letRoll(SfmInput& input, const SparseModel& model, bool travels) {
    partLenses(input);
    input.start.photos = model.photos;
    for (int photo = 0; photo < int(input.photos.size()); ++photo) {
        Lensd& guess = input.lenses[photo].lens;
        Lensd& lens = input.start.lenses.emplace_back(model.lensOf(photo));
        input.start.photos[photo].lens = photo;
        guess.rolls = lens.rolls = true;
        guess.travels = lens.travels = travels;
        lens.fy = lens.fx * (guess.fy / guess.fx);
        std::tie(lens.k3, lens.k4, lens.p1, lens.p2) = std::tuple(guess.k3, guess.k4, guess.p1, guess.p2);
    }
}

}  // namespace

std::optional<SparseModel> travelling(const SparseModel& model, const SfmInput& input) {
    return sfm::withTravel({model.lenses, model.photos}, input.timesS(), true);
}

SfmInput withRemedy(SfmInput input, Remedy remedy, const SparseModel& model) {
    if (remedy == Remedy::Unfolded) input.pairs = pairsWithoutDoubles(model, input);
    if (remedy == Remedy::Fisheye) makeFisheyes(input);
    if (remedy == Remedy::Zoomed) letZoom(input);
    if (remedy == Remedy::Rolling) letRoll(input, model, false);
    if (remedy == Remedy::Travelling) letRoll(input, travelling(model, input).value(), true);
    if (remedy == Remedy::EachCropped) partLenses(input);
    if (remedy == Remedy::Cropped || remedy == Remedy::EachCropped)
        for (LensGuess& guess : input.lenses) guess = {guess.lens, LensTrust::Unknown, true};
    return input;
}

}  // namespace maquette
