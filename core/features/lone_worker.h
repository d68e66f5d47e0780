#pragma once

#include "core/base/wide_memory.h"

namespace maquette {

/// The team that works on a patch on the CPU.
struct LoneWorker {
    template <class Body>
    void share(int count, const Body& body) const {
        for (int i = 0; i < count; ++i) body(i);
    }
    template <class Body>
    void shareWide(int count, const Body& body) const {
        int i = 0;
        if (cpuHasAvx2())
            for (; i + kWideLanes <= count; i += kWideLanes) body(EightElements{i});
        for (; i < count; ++i) body(OneElement{i});
    }
};

}  // namespace maquette
