#include "core/base/memory_budget.h"

#include "core/base/platform/memory.h"

namespace maquette {

std::size_t MemoryBudget::hostBytesForBuffers() const {
    return (hostBytes > 0 ? hostBytes : freeMemoryBytes()) / 4 * 3;
}

}  // namespace maquette
