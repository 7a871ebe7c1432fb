// The Python face of the kernels that count terms.
#pragma once

#include "counts.hpp"
#include "encoder.hpp"
#include "hashes.hpp"
#include "jsonl.hpp"
#include "numpy.hpp"
#include "quotes.hpp"

namespace termsift {

template <class Count>
using NumpyCounts = std::tuple<NumpyTexts, Numpy<Count>, std::vector<u32>, Numpy<i64>, Numpy<Count>>;

template <class Count>
py::tuple to_python(Counts<Count>&& counts) {
    return py::make_tuple(to_python(std::move(counts.terms)), to_numpy<Count>(std::move(counts.corpus)),
                          to_numpy<u32>(std::move(counts.classes)), to_numpy<i64>(std::move(counts.class_starts)),
                          to_numpy<Count>(std::move(counts.cells)));
}

inline Encoder make_encoder(py::function classify, py::function normalise, std::size_t longest, const std::string& instructions,
                            std::pair<std::size_t, std::size_t> ngrams, std::vector<std::string> prefixes, bool ask_about_ascii,
                            bool count_spellings) {
    const auto finders = edge_finders();
    const auto chosen = std::find_if(finders.begin(), finders.end(), [&](const auto& finder) { return finder.first == instructions; });
    require(chosen != finders.end(), "this processor lacks those instructions");
    require(longest >= 16, "short ASCII tokens are never dropped");
    const auto call_classify = [classify](u32 first, u32 last) {
        py::gil_scoped_acquire locked;
        return classify(first, last).cast<std::string>();
    };
    const auto call_normalise = [normalise](const std::string& lines) {
        py::gil_scoped_acquire locked;
        return normalise(py::str(lines)).cast<std::string>();
    };
    return {Tokeniser(Splitter(call_classify, longest), chosen->second), Phrases(ngrams.first, ngrams.second, std::move(prefixes)),
            call_normalise, {ask_about_ascii, count_spellings}};
}

template <TermIds (Encoder::*method)(const std::vector<TextsView>&)>
py::tuple encode(Encoder& encoder, const std::vector<NumpyTexts>& fields) {
    std::vector<TextsView> views;
    for (const auto& field : fields) require(views.emplace_back(view(field)).size == views[0].size, "fields differ in length");
    require(!views.empty(), "no fields");
    TermIds result = unlocked([&] { return (encoder.*method)(views); });
    return py::make_tuple(to_numpy<u32>(std::move(result.ids)), to_numpy<i64>(std::move(result.offsets)));
}

inline void tally_documents(Tally& tally, const Encoder& encoder, const Numpy<u32>& ids, const Numpy<i64>& offsets,
                     const Numpy<u32>& label_codes, const std::vector<std::vector<u32>>& classes) {
    const std::size_t documents = ranges(offsets, ids.size());
    require(documents == static_cast<std::size_t>(label_codes.size()), "one label code per document");
    const u32 *id = ids.data(), *code = label_codes.data();
    const i64* start = offsets.data();
    py::gil_scoped_release released;
    u32 largest = 0;
    for (i64 i = 0; i < start[documents]; ++i) largest = std::max(largest, id[i]);
    require(start[documents] == 0 || largest < encoder.size(), "an id from another encoder");
    tally.allow_terms(encoder.size());
    for (std::size_t d = 0; d < documents; ++d) {
        tally.add(id + start[d], static_cast<std::size_t>(start[d + 1] - start[d]), classes.at(code[d]));
    }
}

inline py::list flush(Tally& tally, Encoder& encoder, u16 bucket_count) {
    require(bucket_count > 0, "no buckets");
    auto buckets = unlocked([&] {
        Ledgers ledgers = tally.finish();
        Texts spellings = encoder.release();
        require(ledgers.term_count <= spellings.size(), "another encoder");
        return split(std::move(ledgers), std::move(spellings), bucket_count);
    });
    py::list result;
    for (auto& counts : buckets) result.append(to_python(std::move(counts)));
    return result;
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

inline py::tuple scan_lines(std::string_view block, std::vector<std::string> paths, std::size_t text_count) {
    ScannedLines lines = unlocked([&] { return LineScanner(std::move(paths), text_count).scan(block); });
    py::list fields, labels;
    for (Texts& field : lines.fields) fields.append(to_python(std::move(field)));
    for (std::size_t i = 0; i < lines.labels.size(); ++i) labels.append(py::bytes(lines.labels.texts()[i]));
    return py::make_tuple(fields, labels, to_numpy<u32>(std::move(lines.label_codes)), lines.found, to_numpy<i64>(std::move(lines.declined)));
}

inline py::array hashes(const NumpyTexts& texts, const Numpy<u64>& seeds) {
    const TextsView strings = view(texts);
    require(strings.size == static_cast<std::size_t>(seeds.size()), "one seed per text");
    const u64* const seed = seeds.data();
    return to_numpy<u64>(unlocked([&] {
        Array<u64> result(strings.size);
        for (std::size_t i = 0; i < strings.size; ++i) result[i] = stable_hash(strings[i], seed[i]);
        return result;
    }));
}

inline std::size_t count_newlines(std::string_view block) {
    std::size_t count = 0;
    for (std::size_t start = 0; start < block.size(); start += 240) {
        u8 few = 0;  // a byte-wide sum vectorises far better
        for (const char byte : block.substr(start, 240)) few += byte == '\n';
        count += few;
    }
    return count;
}

inline std::vector<std::string> instruction_sets() {
    std::vector<std::string> names;
    for (const auto& finder : edge_finders()) names.push_back(finder.first);
    return names;
}

inline void bind_terms(py::module_& module) {
    module.def("instruction_sets", instruction_sets);
    module.def("count_newlines", count_newlines, py::call_guard<py::gil_scoped_release>());
    module.def("scan_quotes", [](std::string_view block, char delimiter, char quote, std::size_t width) {
        const QuoteScan scan = unlocked([&] { return scan_quotes(block, delimiter, quote, width); });
        return std::tuple(scan.whole, scan.malformed, scan.row_like);
    });
    module.def("are_utf8", [](const NumpyTexts& texts) {
        const TextsView strings = view(texts);
        py::gil_scoped_release released;
        for (std::size_t i = 0; i < strings.size; ++i) {
            if (!is_utf8(strings[i])) return false;
        }
        return true;
    });
    module.def("hashes", hashes);
    module.def("scan_lines", scan_lines);
    module.def("add_narrow", add_counts<u32>);
    module.def("add_wide", add_counts<u64>);
    py::class_<Encoder>(module, "Encoder")
        .def(py::init(&make_encoder))
        .def("encode", encode<&Encoder::encode>)
        .def("words_of", encode<&Encoder::words_of>)
        .def("bytes", &Encoder::bytes)
        .def("texts", [](const Encoder& encoder, std::size_t first, bool prefixed) {
            return to_python(unlocked([&] { return encoder.texts(first, prefixed); }));
        })
        .def("spelling_counts", [](const Encoder& encoder) {
            const auto size = static_cast<py::ssize_t>(std::min(encoder.occurrences().size(), encoder.terms().size()));
            return py::make_tuple(Numpy<u32>(size, encoder.occurrences().data()), Numpy<u32>(size, encoder.terms().data()));
        });
    py::class_<Tally>(module, "Tally").def(py::init()).def("add", tally_documents).def("bytes", &Tally::bytes).def("flush", flush);
}

}  // namespace termsift
