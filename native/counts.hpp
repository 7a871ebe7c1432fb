// Partial tables: splitting a tally into buckets of terms, and adding buckets up.
#pragma once

#include <array>

#include "dictionary.hpp"
#include "tally.hpp"

namespace termsift {

// The cells of class classes[c] are cells[class_starts[c] : class_starts[c + 1]].
template <class Count>
struct Counts {
    Texts terms;
    Array<Count> corpus;  // documents and occurrences of each term
    Array<u32> classes;
    Array<i64> class_starts = Array<i64>(1, 0);
    Array<Cell<Count>> cells;
};

template <class Count>
struct CountsView {
    TextsView terms;
    const Count* corpus;
    std::vector<u32> classes;  // the number that each of its classes has in the sum
    const i64* class_starts;
    const Cell<Count>* cells;
};

// The CRC-32 of zlib, so that any language can tell a term's bucket.
inline u32 crc32(std::string_view text) {
    static const auto table = [] {
        std::array<u32, 256> entries{};
        for (u32 byte = 0; byte < 256; ++byte) {
            u32 value = byte;
            for (int bit = 0; bit < 8; ++bit) value = value >> 1 ^ (value & 1 ? 0xEDB88320 : 0);
            entries[byte] = value;
        }
        return entries;
    }();
    u32 value = 0xFFFFFFFF;
    for (const char byte : text) value = value >> 8 ^ table[(value ^ static_cast<u8>(byte)) & 0xFF];
    return ~value;
}

inline u16 bucket(std::string_view text, u16 count) { return static_cast<u16>(u64{crc32(text)} * count >> 32); }

// The caller takes a tally out before 2^32 tokens have gone in. A pair may have several cells, which `add` joins.
inline std::vector<Counts<u32>> split(Ledgers ledgers, Texts spellings, u16 bucket_count) {
    std::vector<Counts<u32>> buckets(bucket_count);
    Array<u16> bucket_of(ledgers.term_count, bucket_count);
    Array<u32> id_in_bucket(ledgers.term_count);
    std::size_t cell_count = 0;
    ledgers.each([&](const Ledger& ledger) {
        cell_count += ledger.cell_count();
        for (const u32 term : ledger.terms) bucket_of[term] = 0;
    });
    for (std::size_t id = 0; id < ledgers.term_count; ++id) {
        if (bucket_of[id] == bucket_count) continue;  // a spelling that is not a term
        bucket_of[id] = bucket(spellings[id], bucket_count);
        Texts& terms = buckets[bucket_of[id]].terms;
        id_in_bucket[id] = static_cast<u32>(terms.size());
        terms.push(spellings[id]);
    }
    spellings = {};
    for (auto& counts : buckets) {
        counts.corpus.resize(counts.terms.size() * 2, 0);
        counts.cells.reserve(cell_count / bucket_count * 17 / 16);
    }

    const auto move_cells = [&](Ledger& ledger) {
        const auto move = [&](u32 term, u32 documents, u32 occurrences) {
            buckets[bucket_of[term]].cells.push_back({id_in_bucket[term], documents, occurrences});
        };
        for (std::size_t i = 0, size = ledger.terms.size(); i < size; ++i) {
            const u32 ahead = ledger.terms[std::min(i + 24, size - 1)];
            prefetch(&bucket_of[ahead]);
            prefetch(&id_in_bucket[ahead]);
            move(ledger.terms[i], ledger.counts[i] >> 8, ledger.counts[i] & 0xFF);
        }
        for (const auto& cell : ledger.carried) move(cell.term, cell.documents, cell.occurrences);
        ledger = {};
    };
    const auto add_to_corpus = [&] {
        for (auto& counts : buckets) {
            for (const auto* cell = counts.cells.begin() + counts.class_starts.back(); cell != counts.cells.end(); ++cell) {
                counts.corpus[cell->term * std::size_t{2}] += cell->documents;
                counts.corpus[cell->term * std::size_t{2} + 1] += cell->occurrences;
            }
        }
    };
    move_cells(ledgers.classless);
    add_to_corpus();
    for (auto& counts : buckets) counts.cells.clear();
    for (u32 number = 0; number < ledgers.classes.size(); ++number) {
        Ledgers::Class& own = ledgers.classes[number];
        move_cells(own.first);
        add_to_corpus();
        move_cells(own.further);
        for (auto& counts : buckets) {
            if (static_cast<i64>(counts.cells.size()) == counts.class_starts.back()) continue;
            counts.classes.push_back(number);
            counts.class_starts.push_back(static_cast<i64>(counts.cells.size()));
        }
    }
    return buckets;
}

// The caller picks a `Count` that holds the sums.
template <class Count>
Counts<Count> add(const std::vector<CountsView<Count>>& tables, std::size_t class_count) {
    struct Run {
        const Cell<Count>*begin, *end;
        const Array<u32>* ids;
    };
    Counts<Count> sum;
    std::size_t term_count = 0;
    for (const CountsView<Count>& table : tables) term_count += table.terms.size;
    Dictionary dictionary(term_count / 2);  // growing costs more than spare room
    std::vector<Array<u32>> ids(tables.size());
    std::vector<std::vector<Run>> runs(class_count);
    std::size_t cell_count = 0;
    for (std::size_t t = 0; t < tables.size(); ++t) {
        const CountsView<Count>& table = tables[t];
        ids[t] = dictionary.intern_all(table.terms);
        sum.corpus.resize(dictionary.size() * 2, 0);
        for (std::size_t term = 0; term < table.terms.size; ++term) {
            sum.corpus[ids[t][term] * std::size_t{2}] += table.corpus[term * 2];
            sum.corpus[ids[t][term] * std::size_t{2} + 1] += table.corpus[term * 2 + 1];
        }
        for (std::size_t c = 0; c < table.classes.size(); ++c) {
            const Run run{table.cells + table.class_starts[c], table.cells + table.class_starts[c + 1], &ids[t]};
            if (run.begin != run.end) runs.at(table.classes[c]).push_back(run);
            cell_count += static_cast<std::size_t>(run.end - run.begin);
        }
    }
    sum.terms = dictionary.release();

    Array<Cell<Count>> scratch(sum.terms.size(), Cell<Count>{});
    sum.cells.resize(cell_count + 1);
    std::size_t size = 0;
    for (const auto& class_runs : runs) {
        const std::size_t start = size;
        for (const Run& run : class_runs) {
            for (const Cell<Count>* cell = run.begin; cell != run.end; ++cell) {
                if (cell->term >= run.ids->size()) throw std::out_of_range("a cell of no term");
                const u32 id = (*run.ids)[cell->term];
                Cell<Count>& total = scratch[id];
                sum.cells[size].term = id;
                size += total.occurrences == 0;
                total = {id, total.documents + cell->documents, total.occurrences + cell->occurrences};
            }
        }
        for (std::size_t i = start; i < size; ++i) sum.cells[i] = std::exchange(scratch[sum.cells[i].term], Cell<Count>{});
        sum.classes.push_back(static_cast<u32>(sum.classes.size()));
        sum.class_starts.push_back(static_cast<i64>(size));
    }
    sum.cells.resize(size);
    return sum;
}

}  // namespace termsift
