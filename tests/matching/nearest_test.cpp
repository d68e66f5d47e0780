#include "core/matching/nearest.h"

#include <algorithm>
#include <bit>

#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/matching/pair_solver.h"
#include "tests/support/test.h"

namespace maquette {
namespace {

using Words = std::vector<std::uint32_t>;
enum class Texture { Even, Ties, Extremes };

Words makeDescriptors(int count, int words, Texture texture, Random& random) {
    Words result;
    for (int i = 0; i < count; ++i) {
        const int kind = random.below(4);
        for (int word = 0; word < words; ++word) {
            const std::uint32_t bits = random.bits();
            const std::uint32_t extremes[] = {0, ~0U, bits & random.bits(), bits | random.bits()};
            const std::uint32_t tied = word % (words - 1) == 0 ? bits & 0x80000103U : 0x0f0f0f0fU;
            result.push_back(texture == Texture::Even ? bits
                                                      : (texture == Texture::Ties ? tied : extremes[kind]));
        }
    }
    return result;
}

std::vector<BestTwo> bruteForce(const Words& queries, const Words& targets, int words) {
    std::vector<BestTwo> results;
    for (std::size_t query = 0; query < queries.size(); query += words) {
        std::vector<std::pair<int, int>> ranking(2, {Neighbour::kFar, -1});
        for (std::size_t target = 0; target < targets.size(); target += words) {
            int distance = 0;
            for (int k = 0; k < words; ++k)
                distance += std::popcount(queries[query + k] ^ targets[target + k]);
            ranking.emplace_back(distance, int(target / words));
        }
        std::partial_sort(ranking.begin(), ranking.begin() + 2, ranking.end());
        results.push_back({{ranking[0].second, ranking[0].first}, {ranking[1].second, ranking[1].first}});
    }
    return results;
}

std::vector<Match> bruteForceMatches(const Words& first, const Words& second, int words,
                                     const MatchOptions& options) {
    const std::vector<BestTwo> forth = bruteForce(first, second, words),
                               back = bruteForce(second, first, words);
    std::vector<Match> matches;
    for (int i = 0; i < int(forth.size()); ++i) {
        const auto [best, rival] = forth[i];
        const bool distinct = options.acceptance == Acceptance::Ratio
                                  ? 5 * best.distance < 4 * rival.distance
                                  : rival.distance - best.distance >= options.marginBits;
        if (best.index >= 0 && distinct && (!options.crossCheck || back[best.index].best.index == i))
            matches.push_back({i, best.index});
    }
    return matches;
}

Features featuresOf(Backend& backend, const Words& descriptors, int words) {
    return {100, 100,        std::vector<Keypoint>(descriptors.size() / words),
            {},  32 * words, {backend, descriptors}};
}

}  // namespace

class NearestTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void equalsBruteForce_data() {
        QTest::addColumn<int>("words");
        QTest::addColumn<Texture>("texture");
        for (const int words : {8, 16, 32, 64})
            for (const Texture texture : {Texture::Even, Texture::Ties, Texture::Extremes})
                QTest::addRow("%d bits, texture %d", 32 * words, int(texture)) << words << texture;
    }
    void equalsBruteForce() {
        FETCH_BACKEND();
        QFETCH(int, words);
        QFETCH(Texture, texture);
        const Vec2i sizes[] = {{0, 0},     {0, 5},     {40, 0},    {1, 1},    {33, 1},
                               {17, 2},    {64, 9},    {1, 700},   {129, 31}, {255, 257},
                               {256, 256}, {257, 513}, {1061, 65}, {37, 1543}};
        Random random(words, int(texture));
        std::vector<Buffer<std::uint32_t>> inputs;
        std::vector<Buffer<BestTwo>> outputs;
        std::vector<std::vector<BestTwo>> expected;
        std::vector<Search> searches;
        for (const auto [queryCount, targetCount] : sizes) {
            const Words queries = makeDescriptors(queryCount, words, texture, random);
            const Words targets = makeDescriptors(targetCount, words, texture, random);
            expected.push_back(bruteForce(queries, targets, words));
            searches.push_back({inputs.emplace_back(backend, queries).span().data, nullptr,
                                inputs.emplace_back(backend, targets).span().data,
                                outputs.emplace_back(backend, queryCount).span().data, queryCount,
                                targetCount});
        }
        const Buffer<Search> onDevice(backend, searches);
        for (const HammingPath path : {HammingPath::Fastest, HammingPath::Popcount}) {
            for (Buffer<BestTwo>& output : outputs) output.fillBytes(0x55);
            runTuned(backend, FindNearest{onDevice, 32 * words, 1061, path});
            for (std::size_t i = 0; i < outputs.size(); ++i)
                QVERIFY2(outputs[i].download() == expected[i], qPrintable(QString("search %1").arg(i)));
        }
    }

    void acceptsAndCrossChecksAsBruteForceDoes() {
        FETCH_BACKEND();
        constexpr int kWords = 16;
        std::size_t total = 0;
        for (const auto [firstCount, secondCount] :
             {Vec2i{0, 0}, {0, 3}, {3, 0}, {1, 1}, {9, 1}, {300, 40}, {290, 333}}) {
            Random random(firstCount, secondCount);
            Words first = makeDescriptors(firstCount, kWords, Texture::Ties, random);
            Words second = makeDescriptors(secondCount, kWords, Texture::Ties, random);
            for (Words* side : {&first, &second})
                for (std::size_t i = 3; i < side->size(); i += kWords) (*side)[i] = random.bits() & 0xfff;
            const Features a = featuresOf(backend, first, kWords), b = featuresOf(backend, second, kWords);
            for (int mode = 0; mode < 8; ++mode) {
                const MatchOptions options{.acceptance = Acceptance(mode % 2),
                                           .marginBits = firstCount % 3,
                                           .crossCheck = mode / 2 % 2 == 0,
                                           .verify = false,
                                           .path = HammingPath(mode / 4)};
                PairSolver solver(backend, {&a}, {&b}, options);
                solver.runToEnd();
                QVERIFY(solver.pair().inliers == bruteForceMatches(first, second, kWords, options));
                total += solver.distances().size();
            }
        }
        QVERIFY(total > 1000);
    }

    void refusesMixedDescriptors() {
        FETCH_BACKEND();
        const Features a = featuresOf(backend, Words(16), 8), b = featuresOf(backend, Words(16), 16);
        QCOMPARE(test::errorCodeOf([&] { PairSolver(backend, {&a}, {&b}, {}); }), "mixed_descriptors");
    }
};
MAQUETTE_TEST(NearestTest)

}  // namespace maquette

#include "nearest_test.moc"
