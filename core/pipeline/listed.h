#pragma once

/// An entry of a table: declares `Type function(Parameters...)`, which a file of its own defines, and gives
/// its address. It must stand in the namespace `maquette` itself, not in one within it.
#define MAQUETTE_LISTED(Type, function, ...) \
    [] {                                     \
        extern Type function(__VA_ARGS__);   \
        return &function;                    \
    }()
