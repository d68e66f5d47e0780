#include "core/bundle/options.h"

namespace maquette {

std::vector<Setting> BundleOptions::settings() {
    return {
        integerSetting("bundle.max_iterations", maxIterations, 0, 100'000,
                       "The most iterations of one bundle adjustment."),
        realSetting("bundle.tolerance", costTolerance, 0, 1,
                    "Adjustment stops once a step lowers the cost by less than this share."),
        choiceSetting("bundle.loss", loss, {"squared", "huber", "cauchy"},
                      "How a reprojection error counts: huber and cauchy discount outliers."),
        realSetting("bundle.loss_scale", lossScalePx, 1e-6, 1e6,
                    "The error, in pixels, at which huber and cauchy depart from the square."),
        choiceSetting("bundle.precision", precision, {"f32", "f64"},
                      "The precision of the derivatives; the unknowns and the cost are always f64."),
        choiceSetting("bundle.solver", solver, {"auto", "direct", "iterative"},
                      "Cholesky or conjugate gradients for the cameras' system; auto goes by its size."),
    };
}

}  // namespace maquette
