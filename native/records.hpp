// What the scanners of records give.
//
// They take only records that are plainly right. Any other is declined, and the Python parser
// either reads it or says what is wrong, so the rules for odd input live in one place.
#pragma once

#include "dictionary.hpp"
#include "unicode.hpp"

namespace termsift {

// A field such as the label: its distinct values as they are written, and the number of each record's.
struct KeyColumn {
    Dictionary values;
    Array<u32> codes;

    void push(std::string_view value) { codes.push_back(values.intern(value)); }
};

struct ScannedRecords {
    std::vector<Texts> fields;
    std::vector<KeyColumn> keys;
    u64 found = 0;        // bit i: some record has path i
    Array<i64> declined;  // number from 0, start and end of each

    // Calls `take(record)` on each piece of the block. `end_of(start)` says where a piece ends, before one parting byte.
    template <class End, class Take>
    void scan(std::string_view block, End end_of, Take take) {
        for (Texts& field : fields) field.data.reserve(block.size());
        i64 number = 0;
        for (std::size_t start = 0, stop; start < block.size(); start = stop + 1, ++number) {
            stop = std::min(end_of(start), block.size());
            if (take(block.substr(start, stop - start))) continue;
            for (Texts& field : fields) field.data.resize(static_cast<std::size_t>(field.offsets.back()));
            for (const i64 item : {number, static_cast<i64>(start), static_cast<i64>(stop)}) declined.push_back(item);
        }
    }
};

}  // namespace termsift
