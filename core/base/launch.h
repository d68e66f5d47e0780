#pragma once

#include <vector>

#include "core/base/backend.h"
#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/base/sums.h"

// A kernel is a small named struct in a header: it holds spans, views and values, and never allocates or
// throws. On the CPU these functions run it at once. On a device they queue the version that a file in gpu/
// has entered for its type (gpu/runtime/kernels.cuh): the same body in a generic loop, or a tuned one.
namespace maquette {

/// Every kernel that the program can launch, so that a test can check that a device has them all.
[[nodiscard]] std::vector<const std::type_info*>& launchedKernels();

namespace detail {

void finishTiming(Backend& backend, const std::type_info& kernel, const Stopwatch& stopwatch);

template <class Kernel>
inline const bool kIsListed = (launchedKernels().push_back(&typeid(Kernel)), true);

template <class Kernel, class OnCpu>
void dispatch(Backend& backend, const Kernel& kernel, int width, int height, const OnCpu& onCpu) {
    static_cast<void>(kIsListed<Kernel>);
    if (backend.profile() != nullptr) backend.synchronize();
    const Stopwatch stopwatch;
    if (backend.kind() == BackendKind::Cpu)
        onCpu();
    else
        backend.launch(typeid(Kernel), &kernel, width, height);
    if (backend.profile() != nullptr) finishTiming(backend, typeid(Kernel), stopwatch);
}

template <class Function>
MAQUETTE_AVX2 void callWithAvx2(const Function& function) {
    function();
}

}  // namespace detail

/// Calls `function()` compiled for the widest instructions that this processor has.
template <class Function>
void vectorised(const Function& function) {
    cpuHasAvx2() ? detail::callWithAvx2(function) : function();
}

/// Calls `body(i)` for every i in [0, count), in any order.
template <class Body>
void forEach(Backend& backend, int count, const Body& body) {
    if (count <= 0) return;
    detail::dispatch(backend, body, count, 1, [&] {
        parallelRanges(count, clampTo(count / 64, 1, 4096), [&](std::size_t begin, std::size_t end) {
            vectorised([&] {
                const Body local = body;  // A copy cannot alias what the kernel writes.
                for (int i = int(begin), last = int(end); i < last; ++i) local(i);
            });
        });
    });
}

/// Calls `body(x, y)` for every pixel, in any order.
template <class Body>
void forEachPixel(Backend& backend, int width, int height, const Body& body) {
    if (width <= 0 || height <= 0) return;
    detail::dispatch(backend, body, width, height, [&] {
        parallelRanges(height, 4, [&](std::size_t begin, std::size_t end) {
            vectorised([&] {
                const Body local = body;
                for (int y = int(begin), columns = width; y < int(end); ++y)
                    for (int x = 0; x < columns; ++x) local(x, y);
            });
        });
    });
}

/// Calls `body(i, sum)` for every i in [0, count); the body adds to `sum`, of type `Body::Sum` (a `Sums`).
/// The order of the additions depends on `count` alone. The result goes to `total[0]`.
template <class Body>
void sumOver(Backend& backend, int count, const Body& body, Span<typename Body::Sum> total) {
    using Sum = typename Body::Sum;
    detail::dispatch(backend, Summation<Body>{body, total}, count, 1, [&] {
        constexpr std::size_t kGrain = 1024;
        std::vector<Sum> parts(ceilDiv(std::size_t(count), kGrain));
        parallelRanges(count, kGrain, [&](std::size_t begin, std::size_t end) {
            vectorised([&] {
                Sum sum;
                for (int i = int(begin); i < int(end); ++i) body(i, sum);
                parts[begin / kGrain] = sum;
            });
        });
        total[0] = {};
        for (const Sum& part : parts) total[0] += part;
    });
}

/// Runs a kernel whose loops each back end writes itself: `kernel.runOnCpu()`, or the device's version.
template <class Kernel>
void runTuned(Backend& backend, const Kernel& kernel) {
    detail::dispatch(backend, kernel, 1, 1, [&] { kernel.runOnCpu(); });
}

}  // namespace maquette
