#pragma once

#include "tests/ui/workbench.h"
#include "ui/timeline/player.h"
#include "ui/window/capture.h"

namespace maquette::test {

/// Until the solver is where it was sent, and the window has drawn that.
inline void waitForSolver(Workbench& bench) {
    QTRY_VERIFY_WITH_TIMEOUT(!playerOf(bench.window).isSeeking(), 120'000);
    bench.settle();
}

inline void pressAndWait(Workbench& bench, const QString& keys, int times = 1) {
    for (int press = 0; press < times; ++press) {
        bench.press(keys);
        waitForSolver(bench);
    }
}

/// The step under the timeline's cursor; an empty one for the result.
inline StepRecord stepAtCursor(const Workbench& bench) {
    const AlgorithmView& view = *bench.window.currentView();
    return view.position() < 0 ? StepRecord() : view.steps()[view.position()];
}

/// The share of a picture's pixels that are close to a colour.
inline double shareOfColor(const QImage& picture, QColor color) {
    int count = 0;
    for (int y = 0; y < picture.height(); ++y)
        for (int x = 0; x < picture.width(); ++x) {
            const QRgb pixel = picture.pixel(x, y);
            count += qAbs(qRed(pixel) - color.red()) + qAbs(qGreen(pixel) - color.green()) +
                         qAbs(qBlue(pixel) - color.blue()) <
                     36;
        }
    return double(count) / (picture.width() * picture.height());
}

}  // namespace maquette::test
