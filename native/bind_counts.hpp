// The Python face of the kernels that count terms.
#pragma once

#include "numpy.hpp"
#include "partition.hpp"
#include "rows.hpp"
#include "shuffle.hpp"
#include "sieve.hpp"

namespace termsift {

template <class Count>
using NumpyCounts = std::tuple<NumpyTexts, Numpy<Count>, std::vector<u32>, Numpy<i64>, Numpy<Count>>;

template <class Count>
py::tuple to_python(Counts<Count>&& counts) {
    return py::make_tuple(to_python(std::move(counts.terms)), to_numpy<Count>(std::move(counts.corpus)),
                          to_numpy<u32>(std::move(counts.classes)), to_numpy<i64>(std::move(counts.class_starts)),
                          to_numpy<Count>(std::move(counts.cells)));
}

template <class Count>
py::tuple add_counts(const std::vector<NumpyCounts<Count>>& tables, std::size_t class_count) {
    std::vector<CountsView<Count>> views;
    for (const auto& [terms, corpus, classes, class_starts, cells] : tables) {
        views.push_back({view(terms), corpus.data(), classes, class_starts.data(), reinterpret_cast<const Cell<Count>*>(cells.data())});
        require(static_cast<std::size_t>(corpus.size()) == views.back().terms.size * 2, "two counts per term");
        require(ranges(class_starts, cells.size() / 3) == classes.size(), "one range per class");
    }
    return to_python(unlocked([&] { return add(views, class_count); }));
}

inline void tally_documents(Tally& tally, const NumpyIds& terms, std::size_t term_count, const Numpy<u32>& label_codes,
                            const std::vector<std::vector<u32>>& classes) {
    const IdsView documents = view(terms);
    require(documents.size == size_of(label_codes), "one label code per document");
    unlocked([&] { require_below(documents, term_count), tally.add(documents, term_count, label_codes.data(), classes); });
}

// `seen` has a row for each spelling: how often it occurred, and its term.
inline void count_spellings(const NumpyIds& spellings, const Numpy<u32>& terms, Numpy<u32>& seen) {
    const IdsView spelled = view(spellings);
    require(terms.size() == spellings.first.size(), "one term per spelling");
    const std::size_t count = size_of(terms), rows = size_of(seen) / 2;
    const u32* const term = terms.data();
    u32* const row = seen.mutable_data();
    py::gil_scoped_release released;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t id = spelled.ids[i];
        require(id < rows, "an id of another numbering");
        prefetch(row, spelled.ids[std::min(i + 48, count - 1)] * std::size_t{2});
        ++row[id * 2];
        row[id * 2 + 1] = term[i];
    }
}

inline py::array buckets_of(const NumpyTexts& texts, u16 count) {
    const TextsView strings = view(texts);
    Array<u16> buckets(strings.size);
    unlocked([&] {
        for (std::size_t i = 0; i < strings.size; ++i) buckets[i] = bucket(strings[i], count);
    });
    return to_numpy<u16>(std::move(buckets));
}

template <class Count>
py::tuple bucket_counts(const Shuffle& shuffle, std::size_t bucket, const NumpyTexts& terms) {
    // The terms were checked once, when they were given their buckets.
    require(size_of(terms.second) == shuffle.term_count() + 1, "other terms");
    const TextsView texts{terms.first.data(), terms.second.data(), shuffle.term_count()};
    return to_python(unlocked([&] { return shuffle.counts<Count>(bucket, texts); }));
}

inline void add_to_sieve(const NumpyIds& ids, const Numpy<u32>& hashes, std::pair<std::size_t, std::size_t> ngrams, const Numpy<u32>& weights,
                         const std::optional<Numpy<u8>>& allowed, u32 counter_count, u32 first, Numpy<u16>& counters) {
    const IdsView words = view(ids);
    require(words.size == size_of(weights) && counters.size() > 0, "one weight per piece");
    require(!allowed || allowed->size() == ids.first.size(), "one byte per word");
    const Sieve sieve{ngrams.first, ngrams.second, hashes.data(), counter_count};
    u16* const counter = counters.mutable_data();
    const auto size = static_cast<u32>(counters.size() - 1);
    unlocked([&] { require_below(words, size_of(hashes)), sieve.add(words, weights.data(), allowed ? allowed->data() : nullptr, first, counter, size); });
}

inline py::array pass_sieve(const NumpyIds& ids, const Numpy<u32>& hashes, std::pair<std::size_t, std::size_t> ngrams, const Numpy<u8>& is_full) {
    const IdsView words = view(ids);
    require(is_full.size() > 0, "no counters");
    const Sieve sieve{ngrams.first, ngrams.second, hashes.data(), size_of(is_full) * 8};
    return to_numpy<u8>(unlocked([&] { return require_below(words, size_of(hashes)), sieve.passing(words, is_full.data()); }));
}

inline py::tuple rows_of(const NumpyIds& ids, const Numpy<u32>& column_of, std::size_t width) {
    const IdsView documents = view(ids);
    Rows rows = unlocked([&] { return require_below(documents, size_of(column_of)), count_rows(documents, column_of.data(), width); });
    return py::make_tuple(to_numpy<int>(std::move(rows.counts)), to_numpy<int>(std::move(rows.columns.ids)), to_numpy<i64>(std::move(rows.columns.offsets)));
}

inline py::tuple partition_rows(const Numpy<u16>& bucket_of, std::size_t buckets) {
    Partition result = unlocked([&] { return partition(bucket_of.data(), size_of(bucket_of), buckets); });
    return py::make_tuple(to_numpy<i64>(std::move(result.places)), to_numpy<i64>(std::move(result.starts)));
}

inline py::tuple take_texts(const NumpyTexts& texts, const Numpy<i64>& rows) {
    return map_texts(texts, [&](TextsView each) { return take(each, rows.data(), size_of(rows)); });
}

inline void bind_counts(py::module_& module) {
    module.attr("FULL_COUNTER") = Sieve::full;
    module.def("return_freed_memory", return_freed_memory, py::call_guard<py::gil_scoped_release>());
    module.def("add_narrow", add_counts<u32>);
    module.def("add_wide", add_counts<u64>);
    module.def("buckets_of", buckets_of);
    module.def("count_spellings", count_spellings);
    module.def("add_to_sieve", add_to_sieve);
    module.def("pass_sieve", pass_sieve);
    module.def("rows_of", rows_of);
    module.def("partition", partition_rows);
    module.def("take_texts", take_texts);
    py::class_<Tally>(module, "Tally").def(py::init()).def("add", tally_documents).def("bytes", &Tally::bytes);
    py::class_<Shuffle>(module, "Shuffle")
        .def(py::init([](const Numpy<u16>& bucket_of, u16 count) {
            return unlocked([&] { return std::make_unique<Shuffle>(bucket_of.data(), size_of(bucket_of), count); });
        }))
        .def("add", [](Shuffle& shuffle, Tally& tally, const std::vector<u32>& numbers) {
            require(tally.term_count() <= shuffle.term_count(), "a tally of other terms");
            unlocked([&] { shuffle.add(tally, numbers); });
        })
        .def("narrow_counts", bucket_counts<u32>)
        .def("wide_counts", bucket_counts<u64>);
}

}  // namespace termsift
