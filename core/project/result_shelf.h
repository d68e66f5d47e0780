#pragma once

#include <map>
#include <memory>

#include "core/project/archive.h"

namespace maquette {

/// Results that have no room on the card, unpacked in the memory of `Backend::allocateAside`. One comes back
/// from there by a copy, without reading and unpacking its file. Where there is no room either, the longest
/// unused go.
class ResultShelf {
public:
    struct Item {
        std::string checksum;
        std::shared_ptr<const char> bytes;
        std::size_t size = 0;
        std::function<void()> awaitBytes;
        std::uint64_t lastUse = 0;

        /// The item must outlive it.
        [[nodiscard]] Archive reader(Backend& backend, int format) const;
    };

    explicit ResultShelf(Backend& backend) : backend_(backend) {}

    /// These queue the copies and return. They do nothing if the name is on the shelf.
    void put(const std::string& name, const std::string& checksum, const Archive::Encode& encode);
    void put(const std::string& name, const std::string& checksum, std::string_view bytes);

    [[nodiscard]] std::optional<Item> find(const std::string& name);
    void remove(const std::string& name);
    void clear();

private:
    /// Null if it is there already, or cannot be.
    char* reserve(const std::string& name, const std::string& checksum, std::size_t size);

    Backend& backend_;
    std::map<std::string, Item> items_;
    std::map<std::uint64_t, std::string> byUse_;
    std::uint64_t clock_ = 0;
};

}  // namespace maquette
