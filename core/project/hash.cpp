#include "core/project/hash.h"

#include <fmt/core.h>

#include <fstream>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "core/io/file.h"
#include "core/project/file_hash.h"

namespace maquette {
namespace {

class Hasher {
public:
    Hasher() {
        XXH3_INITSTATE(&state_);
        XXH3_128bits_reset(&state_);
    }
    void add(std::string_view piece) { XXH3_128bits_update(&state_, piece.data(), piece.size()); }
    [[nodiscard]] std::string digits() const {
        const XXH128_hash_t hash = XXH3_128bits_digest(&state_);
        return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
    }

private:
    XXH3_state_t state_;
};

}  // namespace

std::string hashOf(const std::vector<std::string_view>& pieces) {
    Hasher hasher;
    for (const std::string_view piece : pieces) hasher.add(piece);
    return hasher.digits();
}

std::string hashOfFile(const std::filesystem::path& path) {
    // Reading the first piece refuses what is not an ordinary file, with the cause.
    std::string piece = readFile(path, 1 << 18);
    std::ifstream file(path, std::ios::binary);
    file.seekg(std::streamoff(piece.size()));
    Hasher hasher;
    while (!piece.empty()) {
        hasher.add(piece);
        piece.resize(file.read(piece.data(), std::streamsize(piece.size())).gcount());
    }
    return hasher.digits();
}

Key& Key::add(std::string_view text) {
    material_ += fmt::format("{}:{}", text.size(), text);
    return *this;
}

Key& Key::add(double number) {
    return add(fmt::format("{}", number));
}

}  // namespace maquette
