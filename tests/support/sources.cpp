#include "tests/support/sources.h"

namespace maquette::test {

std::filesystem::path sourcePath(const std::filesystem::path& relative) {
    return MAQUETTE_SOURCE_DIR / relative;
}

}  // namespace maquette::test
