#include "core/io/splat_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "core/io/geometry/writing.h"
#include "core/io/output_format.h"

namespace maquette {
namespace {

using geometry_io::put;

constexpr std::size_t kChunkBytes = 1 << 20;

/// The terms of a channel beside the constant one.
int higherTermsOf(const SplatList& list) {
    return square(list.degree + 1) - 1;
}

void writePly(AtomicFile& file, const SplatList& list) {
    std::string bytes = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment {}\ncomment SplatRenderMode: mip\nelement vertex {}\n",
        geometry_io::kMadeMark, list.splats.size());
    const auto declare = [&](const char* stem, int count) {
        for (int i = 0; i < count; ++i) bytes += fmt::format("property float {}_{}\n", stem, i);
    };
    for (const char* name : {"x", "y", "z", "nx", "ny", "nz"})
        bytes += fmt::format("property float {}\n", name);
    declare("f_dc", 3);
    declare("f_rest", 3 * higherTermsOf(list));
    bytes += "property float opacity\n";
    declare("scale", 3);
    declare("rot", 4);
    bytes += "end_header\n";
    for (std::size_t i = 0; i < list.splats.size(); ++i) {
        const Splat& one = list.splats[i];
        put(bytes, one.position);
        put(bytes, Vec3f{});
        for (const auto& channel : list.colors[i].terms) put(bytes, channel[0]);
        for (const auto& channel : list.colors[i].terms)
            bytes.append(reinterpret_cast<const char*>(channel + 1), higherTermsOf(list) * sizeof(float));
        put(bytes, one.logit);
        put(bytes, one.logScale);
        put(bytes, one.rotation.w);
        put(bytes, one.rotation.xyz());
        if (bytes.size() < kChunkBytes) continue;
        file.write(bytes);
        bytes.clear();
    }
    file.write(bytes);
}

class GzipWriter {
public:
    explicit GzipWriter(AtomicFile& file) : file_(file) {
        constexpr int kLevel = 2, kWindowWithGzipHeader = MAX_WBITS + 16;
        if (deflateInit2(&stream_, kLevel, Z_DEFLATED, kWindowWithGzipHeader, MAX_MEM_LEVEL,
                         Z_DEFAULT_STRATEGY) != Z_OK)
            throw std::bad_alloc();
    }
    GzipWriter(const GzipWriter&) = delete;
    GzipWriter& operator=(const GzipWriter&) = delete;
    ~GzipWriter() { deflateEnd(&stream_); }

    /// The low `bytes` of a number.
    void add(std::uint32_t number, std::size_t bytes) {
        put(waiting_, number, bytes);
        if (waiting_.size() > kChunkBytes) compress(Z_NO_FLUSH);
    }
    void addByte(float value) { add(std::uint32_t(std::lrint(clampTo(value, 0.0f, 255.0f))), 1); }
    void finish() { compress(Z_FINISH); }

private:
    void compress(int flush) {
        stream_.next_in = reinterpret_cast<Bytef*>(waiting_.data());
        stream_.avail_in = uInt(waiting_.size());
        std::string packed(kChunkBytes, 0);
        do {
            stream_.next_out = reinterpret_cast<Bytef*>(packed.data());
            stream_.avail_out = uInt(packed.size());
            deflate(&stream_, flush);
            file_.write({packed.data(), packed.size() - stream_.avail_out});
        } while (stream_.avail_out == 0);
        waiting_.clear();
    }

    AtomicFile& file_;
    z_stream stream_{};
    std::string waiting_;
};

/// The index of the largest component, then the other three in ten bits each, with the largest made positive.
std::uint32_t packedRotation(Vec4f rotation) {
    constexpr float kSteps = 511, kRootOfTwo = 1.41421356f;
    const std::array parts{rotation.x, rotation.y, rotation.z, rotation.w};
    const auto* const largest =
        std::ranges::max_element(parts, {}, [](float part) { return std::abs(part); });
    auto bits = std::uint32_t(largest - parts.begin());
    for (const float& part : parts)
        if (&part != largest)
            bits = bits << 10 | ((part < 0) != (*largest < 0) ? 1U << 9 : 0) |
                   std::uint32_t(std::lrint(minOf(std::abs(part) * kRootOfTwo, 1.0f) * kSteps));
    return bits;
}

/// As many as leave room for the farthest splat in 24 bits.
int fractionalBitsFor(const SplatList& list) {
    float farthest = 1;
    for (const Splat& one : list.splats)
        for (int axis = 0; axis < 3; ++axis) farthest = maxOf(farthest, std::abs(one.position[axis]) + 1);
    return maxOf(0, 22 - std::ilogb(farthest));
}

void writeSpz(AtomicFile& file, const SplatList& list) {
    constexpr std::uint32_t kMagic = 0x5053474e, kVersion = 3, kAntialiased = 1;
    constexpr float kTermStep = 4;  // In 128ths. Coarser terms pack better.
    const int fractionalBits = fractionalBitsFor(list);
    GzipWriter out(file);
    for (const std::uint32_t word : {kMagic, kVersion, std::uint32_t(list.splats.size())}) out.add(word, 4);
    for (const std::uint32_t byte :
         {std::uint32_t(list.degree), std::uint32_t(fractionalBits), kAntialiased, 0U})
        out.add(byte, 1);
    for (const Splat& one : list.splats)
        for (int axis = 0; axis < 3; ++axis)
            out.add(std::uint32_t(std::lrint(std::ldexp(one.position[axis], fractionalBits))), 3);
    for (const Splat& one : list.splats) out.addByte(one.opacity() * 255);
    for (const SplatColor& color : list.colors)
        for (const auto& channel : color.terms) out.addByte((channel[0] * 0.15f + 0.5f) * 255);
    for (const Splat& one : list.splats)
        for (int axis = 0; axis < 3; ++axis) out.addByte((one.logScale[axis] + 10) * 16);
    for (const Splat& one : list.splats) out.add(packedRotation(one.rotation), 4);
    for (const SplatColor& color : list.colors)
        for (int term = 1; term <= higherTermsOf(list); ++term)
            for (const auto& channel : color.terms)
                out.addByte(128 + kTermStep * std::rint(channel[term] * (128 / kTermStep)));
    out.finish();
}

}  // namespace

void checkSplatOutput(const std::filesystem::path& path) {
    requireExtension(path, {".ply", ".spz"}, "splats cannot be written in this format");
}

void writeSplats(const std::filesystem::path& path, const SplatList& list) {
    checkSplatOutput(path);
    AtomicFile file(path);
    extensionOf(path) == ".spz" ? writeSpz(file, list) : writePly(file, list);
    file.commit();
}

}  // namespace maquette
