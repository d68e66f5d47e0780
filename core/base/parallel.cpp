#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/base/portable.h"

namespace maquette {

void detail::parallelRanges(std::size_t count, std::size_t grain, RangeFunction function,
                            const void* context) {
    if (count == 0) return;
    if (count <= grain) return function(context, 0, count);
    // Isolated, so that a thread waiting here never picks up an outer task that needs a lock it holds.
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(std::size_t{0}, ceilDiv(count, grain), [&](std::size_t range) {
            function(context, range * grain, std::min(count, (range + 1) * grain));
        });
    });
}

int threadCount() {
    return int(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

ThreadLimit::ThreadLimit(int threads) {
    if (threads > 0)
        control_ =
            std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

}  // namespace maquette
