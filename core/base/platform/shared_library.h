#pragma once

#include <string>

namespace maquette {

/// A system library whose licence keeps it from being linked. It is loaded at its first use, and stays
/// loaded.
class SharedLibrary {
public:
    /// `purpose` completes "it is needed for". Throws the Error `missing_library`.
    SharedLibrary(std::string fileName, const char* purpose,
                  const char* remedy = "Install the package of your system that has it.");

    /// Throws the Error `missing_library`.
    [[nodiscard]] void* find(const char* symbol) const;

private:
    [[noreturn]] void refuse(const char* problem) const;

    std::string fileName_;
    const char* purpose_;
    const char* remedy_;
    void* handle_;
};

}  // namespace maquette

/// The library's version of a function that its header declares.
#define MAQUETTE_LOADED(library, function) reinterpret_cast<decltype(&(function))>((library).find(#function))
