#pragma once

#include <map>
#include <string>

#include "core/base/buffer.h"

namespace maquette {

/// One array of a snapshot: `width × height` packed elements in the back end's memory.
struct SnapshotArray {
    int elementBytes = 0;
    int width = 0, height = 1;
    Buffer<std::byte> bytes;

    [[nodiscard]] int count() const { return width * height; }
    template <class T>
    [[nodiscard]] std::vector<T> download() const {
        std::vector<T> values(bytes.size() / sizeof(T));
        if (!values.empty())
            bytes.backend()->download(values.data(), bytes.span().data, values.size() * sizeof(T));
        return values;
    }
};

/// What a solver looked like after one step: named copies that never change once they are published.
/// docs/snapshots.md lists the kinds and their arrays.
struct Snapshot {
    std::string kind;
    std::map<std::string, SnapshotArray> arrays;

    /// Copies within the back end's memory. With a `height` above 1 the array is an image.
    template <class T>
    void add(Backend& backend, const std::string& name, Span<T> source, int height = 1) {
        SnapshotArray& array = makeArray(backend, name, sizeof(T), source.size, height);
        backend.copy(array.bytes.span().data, source.data, array.bytes.size());
    }
    template <class T>
    void add(Backend& backend, const std::string& name, const std::vector<T>& host, int height = 1) {
        SnapshotArray& array = makeArray(backend, name, sizeof(T), host.size(), height);
        backend.upload(array.bytes.span().data, host.data(), array.bytes.size());
    }
    /// An array for a kernel to fill.
    template <class T>
    [[nodiscard]] Span<T> reserve(Backend& backend, const std::string& name, std::size_t count,
                                  int height = 1) {
        return {reinterpret_cast<T*>(makeArray(backend, name, sizeof(T), count, height).bytes.span().data),
                count};
    }

    /// Null if there is no such array.
    [[nodiscard]] const SnapshotArray* find(const std::string& name) const;
    [[nodiscard]] std::size_t bytes() const;

private:
    SnapshotArray& makeArray(Backend& backend, const std::string& name, int elementBytes, std::size_t count,
                             int height);
};

}  // namespace maquette
