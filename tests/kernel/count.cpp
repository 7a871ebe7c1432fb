// Counts JSON Lines with the kernels alone, so that they can be run where Python is not: on another processor, or
// under ThreadSanitizer. Usage: KINDS INSTRUCTIONS THREADS, with labels from "0" to "9" on standard input.
#include <fstream>
#include <iostream>
#include <iterator>

#include "encoder.hpp"
#include "json.hpp"
#include "shuffle.hpp"

using namespace termsift;

Texts unchanged(TextsView spellings) {
    Texts terms;
    for (std::size_t i = 0; i < spellings.size; ++i) terms.push(spellings[i]);
    return terms;
}

void count(std::string_view lines, Encoder& encoder, const Lexicon& lexicon, Tally& tally) {
    const ScannedRecords records = JsonScanner({"text", "label"}, 1).lines(lines);
    const Texts& labels = records.keys[0].values.texts();
    std::vector<std::vector<u32>> classes;
    for (std::size_t i = 0; i < labels.size(); ++i) classes.push_back({static_cast<u32>(labels[i][1] - '0')});
    const Words words = encoder.words({records.fields[0].view()}, false);
    tally.add(words.terms.view(), lexicon.size(), records.keys[0].codes.data(), classes);
}

template <class Work>
void together(int count, Work work) {
    std::vector<std::thread> threads;
    while (count--) threads.emplace_back(work);
    for (std::thread& thread : threads) thread.join();
}

int main(int, char** arguments) {
    std::ifstream file(arguments[1], std::ios::binary);
    const std::string kinds(std::istreambuf_iterator<char>(file), {});
    const auto classify = [&](u32 first, u32 last) { return kinds.substr(first, last - first); };
    const auto finders = edge_finders();
    const auto chosen = std::find_if(finders.begin(), finders.end(), [&](const auto& each) { return each.first == arguments[2]; });
    if (chosen == finders.end()) return 2;
    std::vector<std::string> blocks(1);
    for (std::string line; std::getline(std::cin, line);) {
        if (blocks.back().size() > 20000) blocks.emplace_back();
        blocks.back() += line + "\n";
    }

    Lexicon lexicon(false);
    Tally tally;
    std::atomic<std::size_t> next{0};
    together(std::atoi(arguments[3]), [&] {
        Encoder encoder(lexicon, Splitter(classify, 255), chosen->second, unchanged);
        for (std::size_t block; (block = next++) < blocks.size();) count(blocks[block], encoder, lexicon, tally);
    });
    const Texts terms = lexicon.release();
    Shuffle shuffle(Array<u16>(terms.size(), 0).data(), terms.size(), 1);
    together(std::atoi(arguments[3]), [&] { shuffle.add(tally, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}); });
    const Counts<u32> counts = shuffle.counts<u32>(0, terms.view());
    for (std::size_t c = 0; c < counts.classes.size(); ++c) {
        for (i64 at = counts.class_starts[c]; at < counts.class_starts[c + 1]; ++at) {
            const Cell<u32> cell = counts.cells[static_cast<std::size_t>(at)];
            std::cout << counts.terms[cell.term] << ' ' << counts.classes[c] << ' ' << cell.documents << ' ' << cell.occurrences << '\n';
        }
    }
}
