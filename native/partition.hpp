// Moves rows for a shuffle.
#pragma once

#include <stdexcept>

#include "support.hpp"

namespace termsift {

struct Partition {
    Array<i64> places;  // of each row, once all are in the order of their buckets
    Array<i64> starts;  // of each bucket, and the end of the last
};

inline Partition partition(const u16* bucket_of, std::size_t size, std::size_t buckets) {
    Partition result{Array<i64>(size), Array<i64>(buckets + 1, 0)};
    for (std::size_t i = 0; i < size; ++i) {
        if (bucket_of[i] >= buckets) throw std::out_of_range("no such bucket");
        ++result.starts[bucket_of[i] + 1];
    }
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) result.starts[bucket + 1] += result.starts[bucket];
    std::vector<i64> next(result.starts.begin(), result.starts.end());
    for (std::size_t i = 0; i < size; ++i) result.places[i] = next[bucket_of[i]]++;
    return result;
}

// Arrow's own grows its result step by step in small pages, which takes several times as long as the copying.
inline Texts take(TextsView texts, const i64* rows, std::size_t count) {
    Texts taken;
    taken.offsets.resize(count + 1);
    for (std::size_t i = 0; i < count; ++i) {
        if (static_cast<std::size_t>(rows[i]) >= texts.size) throw std::out_of_range("no such text");
        taken.offsets[i + 1] = taken.offsets[i] + static_cast<i64>(texts[rows[i]].size());
    }
    taken.data.resize(static_cast<std::size_t>(taken.offsets.back()));
    for (std::size_t i = 0; i < count; ++i) {
        texts[rows[i]].copy(reinterpret_cast<char*>(taken.data.data()) + taken.offsets[i], std::string_view::npos);
    }
    return taken;
}

}  // namespace termsift
