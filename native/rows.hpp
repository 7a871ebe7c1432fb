// Turns term ids into the rows of a sparse matrix.
#pragma once

#include "support.hpp"

namespace termsift {

struct Rows {
    Array<u32> counts;
    Ids columns;
};

// Each row's columns are in order. A term whose column is `width` or more has none.
inline Rows count_rows(IdsView documents, const u32* column_of, std::size_t width) {
    Rows rows;
    Array<u32> counts(width + 1, 0);
    Array<u32>& columns = rows.columns.ids;
    for (std::size_t row = 0; row < documents.size; ++row) {
        const std::size_t first = columns.size();
        columns.resize(first + static_cast<std::size_t>(documents.offsets[row + 1] - documents.offsets[row]));
        u32* end = columns.data() + first;
        counts[width] = 1;
        for (i64 at = documents.offsets[row]; at < documents.offsets[row + 1]; ++at) {
            const u32 column = *end = std::min(column_of[documents.ids[at]], static_cast<u32>(width));
            end += counts[column]++ == 0;
        }
        columns.resize(static_cast<std::size_t>(end - columns.data()));
        std::sort(columns.data() + first, end);
        for (const u32* column = columns.data() + first; column < end; ++column) rows.counts.push_back(std::exchange(counts[*column], 0));
        rows.columns.offsets.push_back(static_cast<i64>(columns.size()));
    }
    return rows;
}

}  // namespace termsift
