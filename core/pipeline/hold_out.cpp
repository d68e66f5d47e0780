#include "core/pipeline/hold_out.h"

#include "core/base/placed_photos.h"
#include "core/base/transform.h"

namespace maquette {

std::vector<Setting> HoldOutOptions::settings() {
    return {integerSetting("splats.hold_out", every, 0, 10'000,
                           "Keeps every Nth photo out of the depth, the mesh and the splats, and scores the "
                           "splats against those; 0 keeps none out.")};
}

std::vector<bool> heldOutAmong(const std::vector<Photo>& views, int every) {
    std::vector<bool> isHeldOut(views.size());
    if (every == 0) return isHeldOut;
    std::map<int, std::map<std::string, bool>> namesByCapture;
    for (const Photo& view : views) namesByCapture[view.capture][view.name];
    for (auto& [capture, names] : namesByCapture) {
        if (every == 1 || names.size() == 1)
            throw Error({.code = "too_few_photos",
                         .subject = "splats.hold_out",
                         .cause = "it holds out every photo, which leaves none to learn from",
                         .remedy = "Set it to 0, or to 2 or more; 8 is usual."});
        for (int place = 0; auto& [name, isHeld] : names) isHeld = place++ % every == 0;
    }
    for (std::size_t view = 0; view < views.size(); ++view)
        isHeldOut[view] = namesByCapture[views[view].capture][views[view].name];
    return isHeldOut;
}

PosedPhotos withoutHeldOut(const StageContext& context, PosedPhotos posed) {
    const int every = context.options<HoldOutOptions>().every;
    if (every == 0) return posed;
    const std::vector<bool> isHeldOut = heldOutAmong(posed.photos, every);
    std::vector<int> learnt;
    for (int view = 0; view < int(isHeldOut.size()); ++view)
        if (!isHeldOut[view]) learnt.push_back(view);
    posed.model = withOnly(std::move(posed.model), learnt);
    std::vector<Photo> kept;
    for (const int view : dropUnplaced(posed.model)) kept.push_back(std::move(posed.photos[view]));
    posed.photos = std::move(kept);
    return posed;
}

}  // namespace maquette
