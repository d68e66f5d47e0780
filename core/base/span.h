#pragma once

#include <cstddef>
#include <type_traits>

#include "core/base/portable.h"

namespace maquette {

/// A run of elements in a back end's memory. Only kernels may read or write through it: on CUDA the
/// host cannot. Host memory is passed as `std::span` or `std::vector`, so the two never mix.
template <class T>
struct Span {
    T* data = nullptr;
    std::size_t size = 0;

    MAQUETTE_HD T& operator[](std::size_t index) const { return data[index]; }
    MAQUETTE_HD bool empty() const { return size == 0; }
    MAQUETTE_HD int count() const { return static_cast<int>(size); }
    MAQUETTE_HD Span subspan(std::size_t first, std::size_t length) const { return {data + first, length}; }

    template <class U, class = std::enable_if_t<std::is_same_v<U, const T> && !std::is_const_v<T>>>
    MAQUETTE_HD operator Span<U>() const {
        return {data, size};
    }
};

}  // namespace maquette
