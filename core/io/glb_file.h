#pragma once

#include <tiny_gltf.h>

#include <filesystem>
#include <string_view>
#include <vector>

namespace maquette {

/// A tinygltf model whose one buffer stays where its pieces lie. tinygltf's own binary writer would hold two
/// more copies of it.
class GlbFile {
public:
    tinygltf::Model model;

    /// Returns the buffer view's index. The bytes must outlive this object.
    int addView(std::string_view bytes, int target = 0);
    /// Throws the Errors `too_large` and `unwritable`.
    void write(const std::filesystem::path& path) const;

private:
    std::vector<std::string_view> pieces_;
    std::size_t bufferBytes_ = 0;
};

/// Returns the new item's index, by which glTF refers to it.
template <class T>
int append(std::vector<T>& items, T item) {
    items.push_back(std::move(item));
    return int(items.size()) - 1;
}

}  // namespace maquette
