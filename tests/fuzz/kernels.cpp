// A libFuzzer target for the scanners and the tokeniser; `make fuzz` runs it under ASan and UBSan.
// The macro KERNEL names the function to try. tests/kernel/test_kernel_fuzz.py holds the same inputs to Python's answers.
#include <cassert>
#include <cctype>

#include "counts.hpp"
#include "encoder.hpp"
#include "jsonl.hpp"
#include "links.hpp"
#include "quotes.hpp"

using namespace termsift;

void check_declined(const Array<i64>& declined, std::string_view block) {
    for (std::size_t i = 0; i < declined.size(); i += 3) {
        assert(declined[i + 1] <= declined[i + 2] && declined[i + 2] <= static_cast<i64>(block.size()));
    }
}

void json_lines(std::string_view block) {
    const ScannedLines lines = LineScanner({"text", "a.b", "label", "a.label"}, 2).scan(block);
    for (const Texts& field : lines.fields) assert(field.size() == lines.label_codes.size());
    check_declined(lines.declined, block);
}

void links(std::string_view block) {
    for (const char delimiter : {' ', '\t', ','}) {
        for (const std::size_t width : {0, 2, 3}) {
            const ScannedLinks found = LinkScanner({delimiter, '#', width, 0, 1, 2}).scan(block);
            assert(found.sources.size() == found.targets.size());
            assert(found.weights.size() == (width == 3 ? found.sources.size() : 0));
            check_declined(found.declined, block);
        }
    }
}

void quotes(std::string_view block) { assert(scan_quotes(block, ',', '"', 2).whole <= block.size()); }

// Every kind of character lies a small mutation away from every other.
std::string classify(u32 first, u32 last) {
    std::string kinds;
    for (u32 code = first; code < last; ++code) kinds.push_back(static_cast<char>(code < 128 ? std::isalnum(code) != 0 : code % 4));
    return kinds;
}

// Drops some spellings and joins others, as stop words and stems do.
std::string normalise(const std::string& lines) {
    std::string terms;
    for (std::size_t start = 0, stop; (stop = lines.find('\n', start)) != lines.npos; start = stop + 1) {
        const std::size_t size = stop - start;
        terms.append(lines, start, size == 2 ? 0 : size - size / 4).push_back('\n');
    }
    return terms;
}

// Takes any bytes, though users' text is valid UTF-8 by now. The last byte picks the options.
void terms(std::string_view text) {
    const u8 options = text.empty() ? 0 : static_cast<u8>(text.back());
    Texts field;
    for (const std::string_view half : {text.substr(0, text.size() / 2), text}) field.push(half);
    std::vector<u32> expected;
    for (const auto& [name, finder] : edge_finders()) {
        Encoder encoder(Tokeniser(Splitter(classify, 20), finder),
                        Phrases(1, 1 + options % 4, std::vector<std::string>(options & 4 ? 2 : 0, "field:")), normalise,
                        {(options & 8) != 0, (options & 16) != 0});
        const TermIds found = encoder.encode({field.view(), field.view()});
        if (expected.empty()) expected.assign(found.ids.begin(), found.ids.end());
        assert(std::equal(expected.begin(), expected.end(), found.ids.begin(), found.ids.end()));

        Tally tally;
        tally.allow_terms(encoder.size());
        for (u32 piece = 0; piece < 4; ++piece) {
            tally.add(found.ids.data() + found.offsets[piece], found.offsets[piece + 1] - found.offsets[piece], {piece % 2});
        }
        std::size_t occurrences = 0;
        for (const Counts<u32>& counts : split(tally.finish(), encoder.release(), 3)) {
            for (const Cell<u32>& cell : counts.cells) occurrences += cell.occurrences;
        }
        assert(occurrences == found.ids.size());
    }
}

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
    KERNEL({reinterpret_cast<const char*>(data), size});
    return 0;
}
