// Reads a block whose every line is two bare ids, as nearly all large graphs have them. It declines any other
// block whole, and the scanner in links.hpp takes that.
#pragma once

#include "dictionary.hpp"
#include "unicode.hpp"

namespace termsift {

// Links between numbers. Most files list a node's links together, so sources are kept as runs.
struct NumberedLinks {
    Array<u32> sources, run_lengths, targets;

    void add_source(u32 source) {
        if (sources.size() && sources.back() == source) return void(++run_lengths.back());
        sources.push_back(source);
        run_lengths.push_back(1);
    }
};

constexpr u32 no_number = 0xFFFFFFFF;

// Of up to nine digits without a leading zero, so that the number gives the id again. It reads 8 bytes before the end.
inline u32 number_in(const char* start, const char* end) {
    constexpr u64 ones = 0x0101010101010101;
    const auto size = static_cast<std::size_t>(end - start);
    if (size - 1 > 8 || (*start == '0' && size > 1)) return no_number;
    u64 digits = (load<u64>(end - 8) ^ ones * '0') & ~u64{0} << 8 * (8 - std::min<std::size_t>(size, 8));
    const u32 ninth = size == 9 ? static_cast<u8>(*start - '0') : 0;
    if (((digits | (digits + ones * 0x76)) & ones * 0x80) || ninth > 9) return no_number;
    digits = (digits * 2561 >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * 6553601 >> 16) & 0x0000FFFF0000FFFF;
    return ninth * 100000000 + static_cast<u32>(digits * 42949672960001 >> 32);
}

inline u32 number_in(std::string_view id) {
    char padded[24] = {};
    return number_in(padded + 8, padded + 8 + id.copy(padded + 8, 16));
}

class PlainLinkScanner {
public:
    // A space stands for a tab too.
    PlainLinkScanner(std::string_view block, char delimiter) : block_(block), delimiter_(delimiter) {}

    bool scan_numbers(NumberedLinks& links) const {
        const auto number = [&](std::string_view id) {
            return id.data() < block_.data() + 8 ? number_in(id) : number_in(id.data(), id.data() + id.size());
        };
        return scan(links, number, number);
    }

    // The numbers are those of `ids`.
    bool scan_names(NumberedLinks& links, Dictionary& ids, char comment) const {
        std::string_view last_source;
        u32 last_number = no_number;
        const auto target = [&](std::string_view id) { return id.empty() || id[0] == '"' ? no_number : ids.intern(id); };
        const auto source = [&](std::string_view id) {
            if (id == last_source) return last_number;
            const bool is_odd = id.empty() || id[0] == comment || id.substr(0, 3) == "\xEF\xBB\xBF";
            return last_number = is_odd ? no_number : target(last_source = id);
        };
        return is_utf8(block_) && scan(links, source, target);
    }

private:
    static constexpr std::size_t window = 4096;

    // A bit for each of 64 bytes that is the delimiter, a space or a control character.
    u64 breaks_in(const char* bytes) const {
        constexpr u64 ones = 0x0101010101010101, low_bits = ones * 0x7F;
        const bool is_visible = delimiter_ > ' ';
        u64 bits = 0;
        for (int at = 0; at < 64; at += 8) {
            const u64 word = load<u64>(bytes + at), unlike = word ^ ones * static_cast<u8>(delimiter_);
            u64 within_ids = ((word & low_bits) + ones * (0x80 - 0x21)) | word;
            if (is_visible) within_ids &= ((unlike & low_bits) + low_bits) | unlike;
            bits |= ((~within_ids & ~low_bits) * 0x0002040810204081 >> 56) << at;
        }
        return bits;
    }

    // The places of the breaks in a window. A last line without its end is left to the other scanner.
    u32* find_breaks(std::size_t start, u32* places) const {
        for (std::size_t at = start; at < std::min(start + window, block_.size()); at += 64) {
            char last[64];
            const bool is_whole = at + 64 <= block_.size();
            if (!is_whole) std::memset(last, 0xFF, 64), block_.copy(last, 64, at);
            for (u64 bits = breaks_in(is_whole ? block_.data() + at : last); bits; bits &= bits - 1) {
                *places++ = static_cast<u32>(at) + lowest_bit(bits);
            }
        }
        return places;
    }

    template <class Source, class Target>
    bool scan(NumberedLinks& links, Source source_of, Target target_of) const {
        if (block_.empty() || block_.back() != '\n' || block_.size() >> 31) return false;
        const char* const text = block_.data();
        const char other_delimiter = delimiter_ == ' ' ? '\t' : delimiter_;
        const std::size_t per_line = 2 + (block_.size() > 1 && block_[block_.size() - 2] == '\r');
        u32 places[window + 3], *end = places, line = 0;
        for (std::size_t start = 0; start < block_.size(); start += window) {
            end = find_breaks(start, end);
            const std::size_t lines = static_cast<std::size_t>(end - places) / per_line;
            links.targets.resize(links.targets.size() + lines);
            const u32* place = places;
            for (u32* target = links.targets.end() - lines; target != links.targets.end(); ++target, place += per_line) {
                const u32 middle = place[0], stop = place[1], last = place[per_line - 1];
                if ((text[middle] != delimiter_ && text[middle] != other_delimiter) || text[last] != '\n') return false;
                if (per_line == 3 && (text[stop] != '\r' || last != stop + 1)) return false;
                const u32 source = source_of({text + line, middle - line});
                *target = target_of({text + middle + 1, stop - middle - 1});
                if (source == no_number || *target == no_number) return false;
                links.add_source(source);
                line = last + 1;
            }
            end = std::copy(place, static_cast<const u32*>(end), places);
        }
        return line == block_.size();
    }

    std::string_view block_;
    char delimiter_;
};

}  // namespace termsift
