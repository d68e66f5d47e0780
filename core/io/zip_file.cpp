#include "core/io/zip_file.h"

#define ZLIB_CONST
#include <zip.h>
#include <zlib.h>

#include <memory>
#include <new>

#include "core/base/parallel.h"
#include "core/base/portable.h"
#include "core/io/file.h"

namespace maquette {
namespace {

/// In memory, the two libraries fail only for want of it.
void expect(bool hasWorked) {
    if (!hasWorked) throw std::bad_alloc();
}

/// Deflated on all threads, in pieces that join into one stream; libzip would use one thread.
class Deflated {
public:
    explicit Deflated(std::string_view bytes) : size_(bytes.size()) {
        constexpr std::size_t kPiece = 1 << 20;
        std::vector<std::string> pieces(maxOf<std::size_t>(ceilDiv(bytes.size(), kPiece), 1));
        parallelFor(pieces.size(), [&](std::size_t i) {
            pieces[i] = deflatePiece(bytes.substr(i * kPiece, kPiece), i + 1 == pieces.size());
        });
        for (const std::string& piece : pieces) stream_ += piece;
        checksum_ = zip_uint32_t(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
    }

    /// For `zip_source_function`. A source that says that it is deflated is copied as it is.
    static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        Deflated& source = *static_cast<Deflated*>(self);
        if (command == ZIP_SOURCE_OPEN) source.read_ = 0;
        if (command == ZIP_SOURCE_READ) {
            const std::size_t count = source.stream_.copy(static_cast<char*>(data), length, source.read_);
            source.read_ += count;
            return zip_int64_t(count);
        }
        if (command == ZIP_SOURCE_STAT) {
            zip_stat_t& facts = *static_cast<zip_stat_t*>(data);
            facts.valid |= ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
            facts.size = source.size_;
            facts.comp_size = source.stream_.size();
            facts.comp_method = ZIP_CM_DEFLATE;
            facts.crc = source.checksum_;
            return sizeof(facts);
        }
        return command == ZIP_SOURCE_SUPPORTS ? ZIP_SOURCE_SUPPORTS_READABLE : 0;
    }

private:
    static std::string deflatePiece(std::string_view bytes, bool isLast) {
        constexpr int kMemoryLevel = 8, kFlushBytes = 16;
        std::string piece(compressBound(bytes.size()) + kFlushBytes, '\0');
        z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                        .avail_in = uInt(bytes.size()),
                        .next_out = reinterpret_cast<Bytef*>(piece.data()),
                        .avail_out = uInt(piece.size())};
        expect(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, kMemoryLevel,
                            Z_DEFAULT_STRATEGY) == Z_OK);
        const int status = deflate(&stream, isLast ? Z_FINISH : Z_SYNC_FLUSH);
        deflateEnd(&stream);
        expect(status == (isLast ? Z_STREAM_END : Z_OK) && stream.avail_out > 0);
        piece.erase(stream.total_out);
        return piece;
    }

    std::string stream_;
    std::size_t size_, read_ = 0;
    zip_uint32_t checksum_ = 0;
};

}  // namespace

void writeZip(const std::filesystem::path& path, const std::vector<ZipEntry>& entries) {
    constexpr zip_uint16_t kFirstDay = 0x21;  // Of ZIP's calendar.
    std::vector<Deflated> contents;
    contents.reserve(entries.size());
    const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> memory(
        zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
    expect(memory != nullptr);
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
        zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
    expect(archive != nullptr);
    zip_source_keep(memory.get());
    for (const auto& [name, bytes] : entries) {
        zip_source_t* const source =
            zip_source_function(archive.get(), Deflated::serve, &contents.emplace_back(bytes));
        const zip_int64_t index = source != nullptr ? zip_file_add(archive.get(), name, source, 0) : -1;
        if (index < 0) zip_source_free(source);
        expect(index >= 0 && zip_file_set_dostime(archive.get(), index, 0, kFirstDay, 0) == 0);
    }
    expect(zip_close(archive.get()) == 0);
    static_cast<void>(archive.release());
    zip_stat_t facts;
    expect(zip_source_stat(memory.get(), &facts) == 0 && zip_source_open(memory.get()) == 0);
    std::string bytes(facts.size, '\0');
    expect(zip_source_read(memory.get(), bytes.data(), bytes.size()) == zip_int64_t(bytes.size()));
    zip_source_close(memory.get());
    writeFile(path, bytes);
}

}  // namespace maquette
