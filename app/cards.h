#pragma once

#include <optional>

// Choosing among NVIDIA cards. The others are hidden from CUDA, so that the chosen one is the first, and
// the default, of every thread. Choose before CUDA or any other thread starts.
namespace maquette {

/// Cards count from 0, as nvidia-smi lists them, or as CUDA_VISIBLE_DEVICES does if it is set. Throws the
/// Error `no_gpu` if there is no such card.
void useCard(int number);

/// Takes the card that the fewest other processes of this machine have taken so, and returns its number.
/// Where there is no choice it does nothing.
std::optional<int> useIdlestCard();

/// Whether this process is offered a card that a suitable build and driver could compute on.
[[nodiscard]] bool hasUsableCard();

}  // namespace maquette
