// The inner loops of the SVM's training and of the search for neighbours.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "lanes.hpp"

namespace termsift {

// Compressed sparse rows.
template <class Value>
struct RowsView {
    const Value* values;
    const u32* columns;
    const i64* starts;
    std::size_t size;
};

// Dual coordinate descent for the squared hinge loss (Hsieh and others, 2008), for some classes side by side.
// No class sways another, so they may be grouped in any way.
struct SvmLanes {
    static constexpr std::size_t cached_terms = 1 << 14;

    Floats* weights;  // a row for each term, and the bias after them
    Floats* duals;    // a row for each document
    std::size_t terms;
    // For each kind of document, as `kinds` numbers them: +1 in its classes and -1 in the others, and 1 / 2C.
    const Floats *signs, *slacks;
    const u16* kinds;

    // `pace` is 1, or 0 for a class that is done. Gives the largest projected gradient of each class.
    Floats pass(RowsView<float> rows, const u32* order, std::size_t size, const Floats& pace) const {
        Floats worst, bias = weights[terms];
        for (std::size_t place = 0; place < size; ++place) {
            const auto ahead = [&](std::size_t steps) { return order[std::min(place + steps, size - 1)]; };
            prefetch(rows.starts + ahead(16)), prefetch(duals + ahead(16)), prefetch(kinds + ahead(16));
            prefetch(rows.columns + rows.starts[ahead(8)]), prefetch(rows.values + rows.starts[ahead(8)]);
            if (terms > cached_terms) {
                for (i64 at = rows.starts[ahead(3)], end = rows.starts[ahead(3) + 1]; at < end; ++at) prefetch(weights + rows.columns[at]);
            }

            const u32 document = ahead(0);
            const i64 start = rows.starts[document], end = rows.starts[document + 1];
            Floats sums;
            float squares = 1;
            for (i64 at = start; at < end; ++at) {
                sums = sums + rows.values[at] * weights[rows.columns[at]];
                squares += rows.values[at] * rows.values[at];
            }
            const Floats &sign = signs[kinds[document]], &slack = slacks[kinds[document]], &dual = duals[document];
            const Floats curvature = squares + slack, gradient = sign * (sums + bias) - 1 + slack * dual;
            const Floats move = pace * larger(gradient * (-1 / curvature), 0 - dual), signed_move = sign * move;
            worst = larger(worst, larger(move, 0 - move) * curvature);
            duals[document] = dual + move;
            bias = bias + signed_move;
            for (i64 at = start; at < end; ++at) {
                Floats& row = weights[rows.columns[at]];
                row = row + rows.values[at] * signed_move;
            }
        }
        weights[terms] = bias;
        return worst;
    }
};

// The documents with the largest dot products. The postings of common terms are long and add little, so those terms
// are kept by document, and looked at only where they could still bring it among the best.
struct NeighbourIndex {
    RowsView<double> rare;    // terms by documents
    RowsView<double> common;  // documents by terms
    const double* common_lengths;

    // Writes k documents and their products for each query. If fewer have a positive product, the rest have 0.
    void search(RowsView<double> queries, std::size_t k, u32* documents, double* products) const {
        std::vector<double> sums(common.size, 0), query(rare.size, 0);
        std::vector<std::pair<double, u32>> best;
        const auto is_better = [](const auto& a, const auto& b) { return a.first > b.first || (a.first == b.first && a.second < b.second); };
        for (std::size_t row = 0; row < queries.size; ++row) {
            double squares = 0;
            for (i64 at = queries.starts[row]; at < queries.starts[row + 1]; ++at) {
                const u32 term = queries.columns[at];
                const double weight = query[term] = queries.values[at];
                const i64 start = rare.starts[term], end = rare.starts[term + 1];
                squares += start == end ? weight * weight : 0;
                for (i64 posting = start; posting < end; ++posting) sums[rare.columns[posting]] += weight * rare.values[posting];
            }
            const double length = std::sqrt(squares) * (1 + 1e-9);  // so that rounding loses no neighbour
            best.assign(k, {0.0, 0});
            double least = 0;
            for (u32 document = 0; document < common.size; ++document) {
                double sum = std::exchange(sums[document], 0);
                if (sum + length * common_lengths[document] <= least) continue;
                for (i64 at = common.starts[document]; at < common.starts[document + 1]; ++at) sum += query[common.columns[at]] * common.values[at];
                if (sum <= least) continue;
                std::pop_heap(best.begin(), best.end(), is_better);
                best.back() = {sum, document};
                std::push_heap(best.begin(), best.end(), is_better);
                least = best.front().first;
            }
            for (const auto& [product, document] : best) *products++ = product, *documents++ = document;
            for (i64 at = queries.starts[row]; at < queries.starts[row + 1]; ++at) query[queries.columns[at]] = 0;
        }
    }
};

}  // namespace termsift
