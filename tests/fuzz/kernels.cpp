// A libFuzzer target for the scanners and the tokeniser; `make fuzz` runs it under ASan and UBSan.
// The macro KERNEL names the function to try. tests/kernel/test_kernel_fuzz.py holds the same inputs to Python's answers.
#include <cassert>
#include <cctype>

#include "encoder.hpp"
#include "excerpts.hpp"
#include "html.hpp"
#include "json.hpp"
#include "links.hpp"
#include "phrases.hpp"
#include "plain_links.hpp"
#include "quotes.hpp"
#include "shuffle.hpp"
#include "warc.hpp"

using namespace termsift;

void check_declined(const Array<i64>& declined, std::string_view block) {
    for (std::size_t i = 0; i < declined.size(); i += 3) {
        assert(declined[i + 1] <= declined[i + 2] && declined[i + 2] <= static_cast<i64>(block.size()));
    }
}

void check_records(const ScannedRecords& records, std::string_view block) {
    for (const Texts& field : records.fields) assert(field.size() == records.keys[0].codes.size());
    check_declined(records.declined, block);
}

void records(std::string_view block) {
    const std::vector<std::string> paths{"text", "a.b", "label", "a.label"};
    check_records(JsonScanner(paths, 2).lines(block), block);
    check_records(JsonScanner(paths, 2).items(block), block);
    for (const char* marker : {"", "__label__"}) check_records(scan_text_lines(block, marker), block);
}

void pages(std::string_view block) {
    Frames frames = frame_records(block);
    for (i64& bound : frames.bounds) bound = std::min(bound, static_cast<i64>(block.size()));
    const TextsView messages{reinterpret_cast<const u8*>(block.data()), frames.bounds.data(), std::max<std::size_t>(frames.bounds.size(), 1) - 1};
    assert(read_headers(messages, {"", "warc-type"}).body_starts.size() == frames.bounds.size() / 2);

    HtmlRules rules{{}, {{"amp", "&"}, {"lt;", "<"}, {"#128", "E"}}, {}};
    for (u8 role = 1; role <= HtmlRules::literal; ++role) rules.roles[std::string(1, static_cast<char>('a' + role - 1))] = role;
    for (int code = 0; code < 300; ++code) rules.letters.push_back(static_cast<char>(code % 5));
    const i64 offsets[] = {0, static_cast<i64>(block.size() / 2), static_cast<i64>(block.size())};
    assert(HtmlReader(rules).visible_texts({messages.data, offsets, 2}).size() == 2);
}

void links(std::string_view block) {
    for (const char delimiter : {' ', '\t', ','}) {
        for (const std::size_t width : {0, 2, 3}) {
            const ScannedLinks found = LinkScanner({delimiter, '#', width, 0, 1, 2}).scan(block);
            assert(found.sources.size() == found.targets.size());
            assert(found.weights.size() == (width == 3 ? found.sources.size() : 0));
            check_declined(found.declined, block);
        }
        NumberedLinks numbers, names;
        Dictionary ids;
        const PlainLinkScanner plain(block, delimiter);
        if (plain.scan_numbers(numbers)) assert(plain.scan_names(names, ids, '#') && names.targets.size() == numbers.targets.size());
    }
}

void quotes(std::string_view block) { assert(scan_quotes(block, ',', '"', 2).whole <= block.size()); }

// Every kind of character lies a small mutation away from every other.
std::string classify(u32 first, u32 last) {
    std::string kinds;
    for (u32 code = first; code < last; ++code) {
        const bool is_sign = code == '#' || code == '\'';
        kinds.push_back(static_cast<char>(code < 128 && !is_sign ? std::isalnum(code) != 0 : code % Splitter::unknown));
    }
    return kinds;
}

// Drops some spellings and joins others, as stop words and stems do.
Texts spell(TextsView spellings) {
    Texts terms;
    for (std::size_t i = 0; i < spellings.size; ++i) {
        const std::size_t size = spellings[i].size();
        terms.push(spellings[i].substr(0, size == 2 ? 0 : size - size / 4));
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
        Lexicon lexicon(options & 8);
        Encoder encoder(lexicon, Splitter(classify, 20), finder, spell);
        const Words words = encoder.words({field.view(), field.view()}, options & 16);
        const Array<i64> spans = encoder.spans(field.view()).first;
        assert(spans.size() == 2 * encoder.words({field.view()}, false, true).terms.ids.size());
        Texts excerpts;
        for (std::size_t i = 0; i < spans.size(); i += 2) push_excerpt(field.data.data() + spans[i] / 2, field.data.data() + spans[i + 1], excerpts);
        Phrases phrases(1, 1 + options % 4, std::vector<std::string>(options & 4 ? 2 : 0, "field:"));
        const Ids found = phrases.number(words.terms.view(), 2, nullptr);
        if (expected.empty()) expected.assign(found.ids.begin(), found.ids.end());
        assert(std::equal(expected.begin(), expected.end(), found.ids.begin(), found.ids.end()));

        Tally tally;
        const u32 codes[] = {0, 1, 0, 1};
        tally.add(found.view(), phrases.size(), codes, {{0}, {1}});
        const Texts texts = phrases.texts(0, lexicon.words(), true);
        Array<u16> buckets(texts.size());
        for (std::size_t id = 0; id < texts.size(); ++id) buckets[id] = bucket(texts[id], 3);
        Shuffle shuffle(buckets.data(), texts.size(), 3);
        shuffle.add(tally, {1, 0});
        std::size_t occurrences = 0;
        for (std::size_t each = 0; each < 3; ++each) {
            const Counts<u32> counts = shuffle.counts<u32>(each, texts.view());
            for (const Cell<u32>& cell : counts.cells) occurrences += cell.occurrences;
        }
        assert(occurrences == found.ids.size());
    }
}

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
    KERNEL({reinterpret_cast<const char*>(data), size});
    return 0;
}
