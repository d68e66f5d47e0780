#include "core/project/hash.h"

#include <fmt/core.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

namespace maquette {

std::string hashOf(const std::vector<std::string_view>& pieces) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (const std::string_view piece : pieces) XXH3_128bits_update(&state, piece.data(), piece.size());
    const XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Key& Key::add(std::string_view text) {
    material_ += fmt::format("{}:{}", text.size(), text);
    return *this;
}

Key& Key::add(double number) {
    return add(fmt::format("{}", number));
}

}  // namespace maquette
