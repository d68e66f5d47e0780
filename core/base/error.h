#pragma once

#include <stdexcept>
#include <string>

namespace maquette {

/// Who can mend an error. It decides the command line's exit status.
enum class Fault {
    Input,  ///< Wrong usage or unusable input: status 2.
    Job,    ///< The work itself failed: status 1.
};

struct ErrorInfo {
    std::string code;     ///< Stable, in snake_case: scripts test it.
    std::string subject;  ///< The file, setting or photo concerned.
    std::string cause;    ///< Lower case, with no full stop.
    std::string remedy;   ///< A sentence.
    Fault fault = Fault::Input;
};

/// The one exception type. `what()` reads "subject: cause. Remedy."
class Error : public std::runtime_error {
public:
    explicit Error(ErrorInfo info);
    [[nodiscard]] const ErrorInfo& info() const { return info_; }

private:
    ErrorInfo info_;
};

/// Something the user should know that does not stop the work.
struct Warning {
    std::string code;
    std::string message;
    bool operator==(const Warning&) const = default;
};

/// Throws for a programmer's mistake; never use it to check input.
void require(bool condition, const char* expectation);

}  // namespace maquette
