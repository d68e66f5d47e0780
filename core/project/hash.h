#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace maquette {

/// A 128-bit hash of the pieces joined together, as 32 hexadecimal digits.
[[nodiscard]] std::string hashOf(const std::vector<std::string_view>& pieces);

/// Collects all that a result depends on, and names it.
class Key {
public:
    /// The prefix stays readable in the name, so that people can tell a store's files apart.
    explicit Key(std::string prefix) : prefix_(std::move(prefix)) {}

    Key& add(std::string_view text);
    Key& add(double number);
    [[nodiscard]] std::string name() const { return prefix_ + '-' + hashOf({material_}); }

private:
    std::string prefix_;
    std::string material_;
};

}  // namespace maquette
