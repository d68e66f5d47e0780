#include "core/io/base64.h"

namespace tinygltf {
/// The library exports it, but its header declares it only beside the implementation.
std::string base64_encode(const unsigned char* bytes, unsigned length);
}  // namespace tinygltf

namespace maquette {

std::string base64(std::string_view bytes) {
    return tinygltf::base64_encode(reinterpret_cast<const unsigned char*>(bytes.data()),
                                   unsigned(bytes.size()));
}

}  // namespace maquette
