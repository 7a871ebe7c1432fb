// Splits a run of word bytes into tokens, where it holds more than ASCII letters and digits.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "unicode.hpp"

namespace termsift {

class Splitter {
public:
    // The values of `termsift.analysis.characters.Kind`.
    enum Kind : u8 { separator, spaced, unspaced, mark, sigil, underscore, apostrophe, emoji, flag_half, unknown };
    static constexpr u32 page_size = 256;
    // Gives the kind of each code point in [first, last).
    using Classify = std::function<std::string(u32 first, u32 last)>;

    Splitter(Classify classify, std::size_t longest) : classify_(std::move(classify)), longest_(longest) {}

    // Calls emit(start, end) for each token of the run, and for each overlapping pair of unspaced characters.
    template <class Emit>
    void split(const u8* at, const u8* const end, Emit emit) {
        const u8 *next = at, *word_end = nullptr;
        Kind kind = separator;
        u32 code = 0;
        std::size_t length = 0;
        const auto advance = [&] {
            at = std::min(next, end);
            kind = at < end ? kind_of(code = read_utf8(next)) : separator;
            ++length;
        };
        const auto following = [&] {
            const u8* ahead = next;
            return ahead < end ? kind_of(read_utf8(ahead)) : separator;
        };
        const auto in_tag = [](Kind each) { return each == spaced || each == unspaced || each == underscore; };
        advance();
        while (at < end) {
            const u8* start = at;
            length = 0;
            if (kind == spaced) {
                do advance(); while (kind == spaced || kind == mark || (kind == apostrophe && following() == spaced));
                word_end = at;
            } else if (kind == unspaced) {
                do advance(); while (kind == mark);
                if (kind != unspaced) emit(start, at);
                while (kind == unspaced) {
                    const u8* const second = at;
                    do advance(); while (kind == mark);
                    emit(start, at);
                    start = second;
                }
                continue;
            } else if (kind == sigil && at != word_end && in_tag(following())) {
                // Chinese closes a tag with a second sigil, and elsewhere one tag may follow on another.
                bool is_unspaced = false;
                for (advance(); in_tag(kind) || kind == mark; advance()) is_unspaced |= kind == unspaced;
                if (is_unspaced) word_end = at;
            } else if (kind == emoji) {
                for (bool joined = true; kind == mark || (kind == emoji && joined); advance()) joined = code == zero_width_joiner;
            } else if (kind == flag_half) {
                advance();
                if (kind == flag_half) advance();
            } else {
                advance();
                continue;
            }
            if (length <= longest_) emit(start, at);
        }
    }

    Kind kind_of(u32 code) {
        if (code >= kinds_.size()) return separator;
        if (kinds_[code] == unknown) learn(code - code % page_size);
        return static_cast<Kind>(kinds_[code]);
    }

private:
    static constexpr u32 zero_width_joiner = 0x200D;

    // Asking about all of Unicode would take longer than a small corpus does.
    void learn(u32 first) {
        const std::string page = classify_(first, first + page_size);
        if (page.size() != page_size) throw std::invalid_argument("classify must give one byte per code point");
        std::memcpy(&kinds_[first], page.data(), page_size);
    }

    Classify classify_;
    std::size_t longest_;
    std::vector<u8> kinds_ = std::vector<u8>(0x110000, unknown);
};

}  // namespace termsift
