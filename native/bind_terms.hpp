// The Python face of the kernels that turn text into terms.
#pragma once

#include "encoder.hpp"
#include "excerpts.hpp"
#include "numpy.hpp"
#include "phrases.hpp"
#include "runs.hpp"
#include "stems.hpp"

namespace termsift {

inline Texts copy_of(TextsView texts, std::size_t first = 0) {
    Texts copy;
    if (first >= texts.size) return copy;
    copy.data.append(texts.data + texts.offsets[first], static_cast<std::size_t>(texts.offsets[texts.size] - texts.offsets[first]));
    for (std::size_t i = first; i < texts.size; ++i) copy.offsets.push_back(texts.offsets[i + 1] - texts.offsets[first]);
    return copy;
}

inline std::unique_ptr<Encoder> make_encoder(Lexicon& lexicon, py::function classify, py::function spell, std::size_t longest,
                                             const std::string& instructions) {
    const auto finders = edge_finders();
    const auto chosen = std::find_if(finders.begin(), finders.end(), [&](const auto& finder) { return finder.first == instructions; });
    require(chosen != finders.end(), "this processor lacks those instructions");
    require(longest >= 16, "short ASCII tokens are never dropped");
    const auto call_classify = [classify](u32 first, u32 last) {
        py::gil_scoped_acquire locked;
        return classify(first, last).cast<std::string>();
    };
    const auto call_spell = [spell](TextsView spellings) {
        Texts asked = copy_of(spellings);
        py::gil_scoped_acquire locked;
        const auto terms = spell(*to_python(std::move(asked))).cast<NumpyTexts>();
        const TextsView answers = view(terms);
        return unlocked([&] { return copy_of(answers); });
    };
    return std::make_unique<Encoder>(lexicon, Splitter(call_classify, longest), chosen->second, call_spell);
}

inline std::vector<TextsView> views_of(const std::vector<NumpyTexts>& fields) {
    std::vector<TextsView> views;
    for (const auto& field : fields) require(views.emplace_back(view(field)).size == views[0].size, "fields differ in length");
    require(!views.empty(), "no fields");
    return views;
}

inline py::tuple hashes_of(Encoder& encoder, const std::vector<NumpyTexts>& fields) {
    const std::vector<TextsView> views = views_of(fields);
    Hashes hashes = unlocked([&] { return encoder.hashes(views); });
    return py::make_tuple(to_numpy<u64>(std::move(hashes.values)), to_numpy<i64>(std::move(hashes.offsets)));
}

inline py::tuple words_of(Encoder& encoder, const std::vector<NumpyTexts>& fields, bool with_spellings, bool keep_dropped) {
    const std::vector<TextsView> views = views_of(fields);
    Words words = unlocked([&] { return encoder.words(views, with_spellings, keep_dropped); });
    return py::make_tuple(to_python(std::move(words.terms)), with_spellings ? py::object(to_numpy<u32>(std::move(words.spellings))) : py::none());
}

inline py::tuple spans_of(Encoder& encoder, const NumpyTexts& texts) {
    const TextsView each = view(texts);
    auto found = unlocked([&] { return encoder.spans(each); });
    return py::make_tuple(to_numpy<i64>(std::move(found.first)), to_numpy<i64>(std::move(found.second)));
}

inline py::tuple number_phrases(Phrases& phrases, const NumpyIds& ids, std::size_t fields, const std::optional<Numpy<u8>>& wanted) {
    const IdsView words = view(ids);
    require(fields > 0 && (!wanted || wanted->size() == ids.first.size()), "one byte per word");
    return to_python(unlocked([&] { return phrases.number(words, fields, wanted ? wanted->data() : nullptr); }));
}

inline WordHashes word_hashes(const Numpy<u64>& hashes, const Numpy<i64>& offsets, std::size_t fields) {
    const std::size_t pieces = ranges(offsets, hashes.size());
    require(fields > 0 && pieces % fields == 0, "whole documents");
    return {hashes.data(), offsets.data(), pieces, fields};
}

inline py::array hash_documents(const Numpy<u64>& hashes, const Numpy<i64>& offsets, std::size_t fields) {
    const WordHashes words = word_hashes(hashes, offsets, fields);
    return to_numpy<u64>(unlocked([&] { return words.of_documents(); }));
}

inline py::tuple hash_runs(const Numpy<u64>& hashes, const Numpy<i64>& offsets, std::size_t fields, std::size_t length) {
    require(length > 0, "a run has words");
    const WordHashes words = word_hashes(hashes, offsets, fields);
    WordHashes::Runs runs = unlocked([&] { return words.runs(length); });
    return py::make_tuple(to_numpy<u64>(std::move(runs.hashes)), to_numpy<u32>(std::move(runs.places)), to_numpy<i64>(std::move(runs.offsets)));
}

inline py::tuple stems_of(const std::array<std::uintptr_t, 4>& functions, const std::string& language, const NumpyTexts& words) {
    static_assert(sizeof(Snowball) == sizeof functions);
    return map_texts(words, [&](TextsView each) { return load<Snowball>(functions.data()).stems(language, each); });
}

// A stretch between two bytes 0xFF, which UTF-8 never has, keeps its bytes as `table` changes them. All else becomes newlines.
inline py::tuple keep_marked(const NumpyTexts& texts, const std::string& table) {
    require(table.size() == 256, "one byte for each byte");
    return map_texts(texts, [&](TextsView marked) {
        Texts kept = copy_of(marked);
        bool inside = false;
        for (u8& byte : kept.data) {
            inside ^= byte == 0xFF;
            byte = inside ? static_cast<u8>(table[byte]) : '\n';
        }
        return kept;
    });
}

inline py::tuple excerpts(const Numpy<u8>& data, const Numpy<i64>& starts, const Numpy<i64>& ends) {
    const std::size_t count = size_of(starts);
    require(size_of(ends) == count, "an end for each start");
    for (std::size_t i = 0; i < count; ++i) {
        require(0 <= starts.data()[i] && starts.data()[i] <= ends.data()[i] && ends.data()[i] <= data.size(), "a range outside the text");
    }
    return to_python(unlocked([&] {
        Texts result;
        for (std::size_t i = 0; i < count; ++i) push_excerpt(data.data() + starts.data()[i], data.data() + ends.data()[i], result);
        return result;
    }));
}

inline std::vector<std::string> instruction_sets() {
    std::vector<std::string> names;
    for (const auto& finder : edge_finders()) names.push_back(finder.first);
    return names;
}

inline void bind_terms(py::module_& module) {
    module.def("instruction_sets", instruction_sets);
    module.attr("DROPPED") = Lexicon::dropped;
    module.def("hash_documents", hash_documents);
    module.def("hash_runs", hash_runs);
    module.def("excerpts", excerpts);
    module.def("keep_marked", keep_marked);
    module.def("stems_of", stems_of);
    py::class_<Lexicon>(module, "Lexicon")
        .def(py::init<bool>())
        .def("__len__", &Lexicon::size)
        .def("bytes", &Lexicon::bytes)
        .def("texts", [](const Lexicon& lexicon, std::size_t first) { return to_python(copy_of(lexicon.words(), first)); })
        .def("release", [](Lexicon& lexicon) { return to_python(lexicon.release()); });
    py::class_<Encoder>(module, "Encoder")
        .def(py::init(&make_encoder), py::keep_alive<1, 2>())
        .def("words_of", words_of)
        .def("hashes_of", hashes_of)
        .def("spans_of", spans_of);
    py::class_<Phrases>(module, "Phrases")
        .def(py::init<std::size_t, std::size_t, std::vector<std::string>>())
        .def("__len__", &Phrases::size)
        .def("bytes", &Phrases::bytes)
        .def("number", number_phrases)
        .def("stop_numbering", &Phrases::stop_numbering)
        .def("texts", [](const Phrases& phrases, const Lexicon& lexicon, std::size_t first, bool prefixed) {
            return to_python(unlocked([&] { return phrases.texts(first, lexicon.words(), prefixed); }));
        })
        .def("texts", [](const Phrases& phrases, const NumpyTexts& words, std::size_t first, bool prefixed) {
            return map_texts(words, [&](TextsView each) { return phrases.texts(first, each, prefixed); });
        });
}

}  // namespace termsift
