#include "core/project/anchors.h"

#include <map>

#include "core/project/hash.h"

namespace maquette {

std::shared_ptr<const Solve> shared(Solve solve) {
    Key key(solve.isMeasured ? "measured" : "free");
    for (const Anchor& anchor : solve.anchors) {
        key.add(anchor.photo).add(anchor.contents);
        for (int row = 0; row < 3; ++row) {
            const Vec3d turn = anchor.cameraFromFrame.rotation.rows[row];
            key.add(turn.x).add(turn.y).add(turn.z).add(anchor.cameraFromFrame.translation[row]);
        }
    }
    solve.digest = key.name();
    return std::make_shared<const Solve>(std::move(solve));
}

Solve sampled(const Solve& solve) {
    // Two would do. With this many, an edit outlasts the loss of all but a hundredth of a capture.
    constexpr int kMostOfACapture = 200;
    std::map<int, int> counts, seen;
    for (const Anchor& anchor : solve.anchors) ++counts[anchor.capture];
    Solve sample{.isMeasured = solve.isMeasured, .slack = solve.slack};
    for (const Anchor& anchor : solve.anchors)
        if (seen[anchor.capture]++ % ceilDiv(counts[anchor.capture], kMostOfACapture) == 0)
            sample.anchors.push_back(anchor);
    return sample;
}

}  // namespace maquette
