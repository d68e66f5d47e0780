#include "core/io/glb_file.h"

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/base/error.h"
#include "core/io/file.h"

namespace maquette {
namespace {

constexpr std::size_t kHeaderBytes = 28;  ///< Of the file and of its two chunks.

std::size_t aligned(std::size_t size) {
    return (size + 3) / 4 * 4;
}

std::string word(std::size_t value) {
    const auto narrow = std::uint32_t(value);
    return {reinterpret_cast<const char*>(&narrow), sizeof narrow};
}

std::string descriptionOf(const tinygltf::Model& model, std::size_t bufferBytes) {
    std::stringstream text;
    tinygltf::TinyGLTF().WriteGltfSceneToStream(&model, text, /*prettyPrint=*/false, /*writeBinary=*/false);
    nlohmann::json description = nlohmann::json::parse(text);
    description["buffers"][0]["byteLength"] = bufferBytes;
    return description.dump();
}

}  // namespace

int GlbFile::addView(std::string_view bytes, int target) {
    tinygltf::BufferView view;
    view.buffer = 0;
    view.byteOffset = bufferBytes_;
    view.byteLength = bytes.size();
    view.target = target;
    pieces_.push_back(bytes);
    bufferBytes_ += aligned(bytes.size());
    return append(model.bufferViews, view);
}

void GlbFile::write(const std::filesystem::path& path) const {
    std::string json = descriptionOf(model, bufferBytes_);
    json.resize(aligned(json.size()), ' ');
    const std::size_t total = kHeaderBytes + json.size() + bufferBytes_;
    if (total > std::numeric_limits<std::uint32_t>::max())
        throw Error({.code = "too_large",
                     .subject = path.string(),
                     .cause = "a GLB file holds at most 4 GB",
                     .remedy = "Write an OBJ, or lower mesh.max_faces or texture.max_pages.",
                     .fault = Fault::Job});
    AtomicFile file(path);
    file.write("glTF" + word(2) + word(total) + word(json.size()) + "JSON" + json + word(bufferBytes_) +
               std::string("BIN\0", 4));
    for (const std::string_view piece : pieces_) {
        file.write(piece);
        file.write(std::string(aligned(piece.size()) - piece.size(), '\0'));
    }
    file.commit();
}

}  // namespace maquette
