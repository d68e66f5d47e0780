#include "app/cards.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "core/base/error.h"
#include "core/base/platform/child_process.h"
#include "core/base/platform/process.h"
#include "core/base/text.h"

namespace maquette {
namespace {

constexpr const char* kVisibleCards = "CUDA_VISIBLE_DEVICES";
/// That of the oldest cards that the kernels are built for.
constexpr double kLeastCapability = 7.5;

struct Card {
    std::string id;  ///< As `kVisibleCards` takes it.
    std::string name;
    double capability = kLeastCapability;

    [[nodiscard]] bool isUsable() const { return capability >= kLeastCapability; }
};

std::vector<std::string> fieldsOf(const std::string& line) {
    std::vector<std::string> fields;
    std::istringstream text(line);
    for (std::string field; std::getline(text, field, ',');) fields.emplace_back(trimmed(field));
    return fields;
}

/// Nothing if the driver's program cannot be asked. CUDA cannot: once started, it keeps the cards it saw.
std::optional<std::vector<Card>> cardsOfMachine() {
    ChildProcess program({"nvidia-smi", "--query-gpu=uuid,compute_cap,name", "--format=csv,noheader"});
    std::istringstream lines(program.started() ? program.readAll() : "");
    if (!program.succeeded()) return std::nullopt;
    std::vector<Card> cards;
    for (std::string line; std::getline(lines, line);)
        if (const std::vector<std::string> fields = fieldsOf(line); fields.size() >= 3)
            cards.push_back({fields[0], fields[2], parseNumber(fields[1]).value_or(kLeastCapability)});
    return cards;
}

/// Those that the user or a scheduler has given this process; nothing if neither has.
std::optional<std::vector<Card>> cardsGiven() {
    const char* const list = std::getenv(kVisibleCards);
    if (list == nullptr) return std::nullopt;
    std::vector<Card> cards;
    for (const std::string& id : fieldsOf(list)) {
        // CUDA reads the list up to the first entry that names no card, such as -1.
        if (parseNumber(id).value_or(-1) < 0 && !id.starts_with("GPU-") && !id.starts_with("MIG-")) break;
        cards.push_back({id, fmt::format("{} in {}", id, kVisibleCards)});
    }
    return cards;
}

std::optional<std::vector<Card>> visibleCards() {
    const std::optional<std::vector<Card>> given = cardsGiven();
    return given ? given : cardsOfMachine();
}

[[noreturn]] void refuseCard(int number, const std::string& cause, const std::vector<Card>& cards) {
    std::vector<std::string> usable;
    for (int i = 0; i < std::ssize(cards); ++i)
        if (cards[i].isUsable()) usable.push_back(fmt::format("{} ({})", i, cards[i].name));
    throw Error({.code = "no_gpu",
                 .subject = fmt::format("--device {}", number),
                 .cause = cause,
                 .remedy = usable.empty() ? "Leave it out, to compute on the processor."
                                          : "Give " + joined(usable, " or ") + '.'});
}

}  // namespace

void useCard(int number) {
    const std::optional<std::vector<Card>> cards = visibleCards();
    if (!cards) {  // CUDA will say if there is none.
        setVariable("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        return setVariable(kVisibleCards, std::to_string(number).c_str());
    }
    if (number >= std::ssize(*cards))
        refuseCard(number, "there is no such card among the " + std::to_string(cards->size()) + " in sight",
                   *cards);
    const Card& card = (*cards)[number];
    if (!card.isUsable())
        refuseCard(number,
                   fmt::format("the {} has compute capability {:.1f}, and {} is needed", card.name,
                               card.capability, kLeastCapability),
                   *cards);
    setVariable(kVisibleCards, card.id.c_str());
}

std::optional<int> useIdlestCard() {
    constexpr int kMostSharers = 64;  // More would not fit into a card's memory.
    const std::vector<Card> cards = visibleCards().value_or(std::vector<Card>());
    if (cards.size() < 2) return std::nullopt;
    for (int sharer = 0; sharer < kMostSharers; ++sharer) {
        for (int i = 0; i < std::ssize(cards); ++i) {
            if (!cards[i].isUsable() || !claimName(fmt::format("maquette/{}/{}", sharer, cards[i].id)))
                continue;
            setVariable(kVisibleCards, cards[i].id.c_str());
            return i;
        }
    }
    return std::nullopt;
}

bool hasUsableCard() {
    const std::optional<std::vector<Card>> given = cardsGiven();
    return (!given || !given->empty()) &&
           std::ranges::any_of(cardsOfMachine().value_or(std::vector<Card>()), &Card::isUsable);
}

}  // namespace maquette
