#pragma once

#include <string>
#include <vector>

namespace maquette {

inline constexpr std::size_t kLargestMaskList = 64 << 20;

/// The paths of a photo and of its mask, from the list's folder.
using MaskPairs = std::vector<std::pair<std::string, std::string>>;

/// OpenSfM's mask_list.txt. Lines that are not "photo mask" are passed over.
[[nodiscard]] MaskPairs masksInList(const std::string& text);
/// Nerfstudio's transforms.json. One that is damaged has none.
[[nodiscard]] MaskPairs masksInTransforms(const std::string& text);

}  // namespace maquette
