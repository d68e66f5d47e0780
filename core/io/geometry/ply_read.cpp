#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {
namespace {

struct Property {
    std::string name;
    Scalar type = Scalar::Float;
    std::optional<Scalar> lengthType;  ///< Of a list.
    Role role = kNoRole;
    bool isHarmonic = false;  ///< A splat's colour, as the first coefficient of its spherical harmonics.
};

struct Element {
    std::string name;
    std::size_t count = 0;
    std::vector<Property> properties;

    [[nodiscard]] const Property* find(Role role) const {
        const auto found = std::ranges::find(properties, role, &Property::role);
        return found == properties.end() ? nullptr : &*found;
    }
};

struct Header {
    std::string format;
    std::vector<Element> elements;
    std::string_view data;
};

Scalar typeOf(const Source& source, std::string_view word) {
    constexpr std::string_view kOld[] = {"char", "uchar", "short", "ushort", "int",
                                         "uint", "long",  "ulong", "float",  "double"};
    constexpr std::string_view kSized[] = {"int8",   "uint8", "int16",  "uint16",  "int32",
                                           "uint32", "int64", "uint64", "float32", "float64"};
    for (std::size_t i = 0; i < std::size(kOld); ++i)
        if (word == kOld[i] || word == kSized[i]) return Scalar(i);
    source.refuseLine(word, "names a type that PLY does not have");
}

Property propertyOf(const Source& source, const std::vector<std::string_view>& words,
                    const Element& element) {
    if (words.size() >= 5 && words[1] == "list")
        return {std::string(words[4]), typeOf(source, words[3]), typeOf(source, words[2])};
    if (words.size() < 3) source.refuseLine(words[0], "is not a whole property");
    Property property{std::string(words[2]), typeOf(source, words[1])};
    // The first of two names for one thing wins, unless the second is a plain letter.
    property.isHarmonic = words[2] == "f_dc_0" || words[2] == "f_dc_1" || words[2] == "f_dc_2";
    const Role role = property.isHarmonic ? Role(kRed + (words[2].back() - '0')) : roleOf(words[2]);
    if (element.name == "vertex" && (element.find(role) == nullptr || words[2].size() == 1) &&
        (role > kZ || words[2].size() == 1))
        property.role = role;
    return property;
}

Header headerOf(const Source& source) {
    Header header{.data = source.bytes};
    if (lowerCase(takeWord(header.data)) != "ply") source.refuse("it does not start like a PLY file");
    while (!header.data.empty()) {
        const std::vector<std::string_view> words = wordsOf(takeLine(header.data));
        if (words.empty()) continue;
        if (words[0] == "end_header") {
            if (header.format != "ascii" && header.format != "binary_little_endian" &&
                header.format != "binary_big_endian")
                source.refuse("its header names no known format");
            return header;
        }
        if (words[0] == "format" && words.size() > 1) {
            header.format = words[1];
        } else if (words[0] == "element") {
            const std::optional<std::size_t> count = words.size() > 2 ? parseCount(words[2]) : std::nullopt;
            if (!count) source.refuseLine(words[0], "does not give the number of elements");
            header.elements.push_back({lowerCase(words[1]), *count});
        } else if (words[0] == "property" && !header.elements.empty()) {
            header.elements.back().properties.push_back(propertyOf(source, words, header.elements.back()));
        }
    }
    source.refuseCutOff("in its header");
}

class Body {
public:
    Body(const Source& source, const Header& header)
        : source_(source),
          rest_(header.data),
          rows_(source, header.data),
          text_(header.format == "ascii"),
          bigEndian_(header.format == "binary_big_endian") {}

    void read(const Element& element, Content& content) {
        if (element.properties.empty()) return;
        element_ = &element;
        const bool vertices = element.name == "vertex";
        Roles roles;
        for (const Property& property : element.properties) roles.set(property.role);
        if (vertices)
            content.positions.reserve(minOf(element.count, rest_.size() / element.properties.size()));
        VertexValues values{};
        for (index_ = 0; index_ < element.count; ++index_) {
            for (const Property& property : element.properties) {
                if (property.lengthType) {
                    readList(property, content);
                    continue;
                }
                values[property.role] = meaningOf(property, next(property.type));
            }
            if (text_) rows_.endRow();
            if (vertices) content.add(source_, values, roles);
        }
    }

    void finish(Content& content) const {
        if (text_) rows_.finish(content);
    }

private:
    static double meaningOf(const Property& property, double value) {
        constexpr double kFirstHarmonic = 0.28209479177387814;  // One over twice the root of pi.
        if (property.isHarmonic) return clampTo(0.5 + kFirstHarmonic * value, 0.0, 1.0);
        const bool isColor = property.role >= kRed && property.role <= kBlue;
        return isColor && value < 0 && property.type == Scalar::Int8 ? value + 256 : value;
    }

    double next(Scalar type) {
        if (text_) {
            const std::string_view word = rows_.takeWord();
            if (const std::optional<double> number = parseReal(word)) return *number;
            if (rows_.rest().empty()) refuseCutOff();
            source_.refuseLine(word, "holds something that is not a number");
        }
        if (rest_.size() < sizeOf(type)) refuseCutOff();
        const double value = loadScalar(rest_.data(), type, bigEndian_);
        rest_.remove_prefix(sizeOf(type));
        return value;
    }

    void readList(const Property& property, Content& content) {
        const double length = next(*property.lengthType);
        if (!(length >= 0))
            source_.refuse(fmt::format("{} {} has a negative length", element_->name, index_ + 1));
        if (length > double(rest_.size())) refuseCutOff();
        const bool indices = property.name.starts_with("vertex_ind");
        const bool polygon = indices && element_->name == "face",
                   strips = indices && element_->name == "tristrips";
        std::int64_t older = -1, old = -1;
        for (std::size_t i = 0, inStrip = 0; i < std::size_t(length); ++i) {
            const double value = next(property.type);
            const std::int64_t corner = value >= 0 && value < 1e18 ? std::int64_t(value) : -1;
            if (polygon) content.corners.push_back(corner);
            inStrip = corner < 0 ? 0 : inStrip + 1;
            if (strips && inStrip >= 3 && older != old && old != corner && older != corner) {
                const bool turned = inStrip % 2 == 0;
                content.corners.insert(content.corners.end(),
                                       {turned ? old : older, turned ? older : old, corner});
                content.endPolygon();
            }
            older = old;
            old = corner;
        }
        if (polygon) content.endPolygon();
    }

    [[noreturn]] void refuseCutOff() const {
        rows_.refuseIfUneven();
        const std::string& name = element_->name;
        source_.refuseCutOff(index_, element_->count,
                             name == "vertex" ? "vertices" : (name == "face" ? "faces" : name + " elements"));
    }

    const Source& source_;
    std::string_view rest_;  ///< Of a binary file.
    TextRows rows_;
    bool text_, bigEndian_;
    const Element* element_ = nullptr;
    std::size_t index_ = 0;
};

}  // namespace

Content readPly(const Source& source) {
    const Header header = headerOf(source);
    if (std::ranges::count(header.elements, "vertex", &Element::name) != 1)
        source.refuse("it does not have exactly one list of vertices");
    const Element& vertices = *std::ranges::find(header.elements, "vertex", &Element::name);
    if (vertices.find(kX) == nullptr || vertices.find(kY) == nullptr)
        source.refuse("its vertices have no x and y");

    Content content;
    content.wholeColors = vertices.find(kBlue) != nullptr && vertices.find(kBlue)->type < Scalar::Float;
    if (vertices.find(kZ) == nullptr)
        content.extras.warnings.push_back(
            {"no_z", source.path.filename().string() + ": the vertices have no z, so it is taken as 0."});
    Body body(source, header);
    for (const Element& element : header.elements) body.read(element, content);
    body.finish(content);
    return content;
}

}  // namespace maquette::geometry_io
