// Partial tables: their buckets, and adding them up.
#pragma once

#include <array>

#include "dictionary.hpp"

namespace termsift {

template <class Count>
struct Cell {
    Count term, documents, occurrences;
};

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

// Adds up the cells of one class after another, at the end of some counts.
template <class Count>
class ClassSum {
public:
    ClassSum(Counts<Count>& counts, std::size_t term_count, std::size_t most_cells) : counts_(counts), scratch_(term_count, Cell<Count>{}) {
        counts_.cells.reserve(most_cells + 1);
        end_ = counts_.cells.data();
    }

    void add(u32 term, Count documents, Count occurrences) {
        Cell<Count>& total = scratch_[term];
        end_->term = term;
        end_ += total.occurrences == 0;
        total = {term, total.documents + documents, total.occurrences + occurrences};
    }

    void close(u32 number) {
        for (Cell<Count>* cell = counts_.cells.end(); cell != end_; ++cell) *cell = std::exchange(scratch_[cell->term], Cell<Count>{});
        counts_.cells.resize(static_cast<std::size_t>(end_ - counts_.cells.data()));
        counts_.classes.push_back(number);
        counts_.class_starts.push_back(static_cast<i64>(counts_.cells.size()));
    }

private:
    Counts<Count>& counts_;
    Array<Cell<Count>> scratch_;
    Cell<Count>* end_;
};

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

    ClassSum<Count> cells(sum, sum.terms.size(), cell_count);
    for (u32 number = 0; number < class_count; ++number) {
        for (const Run& run : runs[number]) {
            for (const Cell<Count>* cell = run.begin; cell != run.end; ++cell) {
                if (cell->term >= run.ids->size()) throw std::out_of_range("a cell of no term");
                cells.add((*run.ids)[cell->term], cell->documents, cell->occurrences);
            }
        }
        cells.close(number);
    }
    return sum;
}

}  // namespace termsift
