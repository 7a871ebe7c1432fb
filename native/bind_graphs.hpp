// The Python face of the kernels that read a graph and group its links.
#pragma once

#include "graph.hpp"
#include "lexicon.hpp"
#include "links.hpp"
#include "numpy.hpp"
#include "plain_links.hpp"

namespace termsift {

using NumpyLinks = std::tuple<Numpy<u32>, Numpy<u32>, std::optional<Numpy<double>>>;

inline py::tuple scan_links(std::string_view block, char delimiter, char comment, std::size_t width, std::size_t source,
                            std::size_t target, std::size_t weight) {
    ScannedLinks links = unlocked([&] { return LinkScanner({delimiter, comment, width, source, target, weight}).scan(block); });
    return py::make_tuple(to_python(std::move(links.sources)), to_python(std::move(links.targets)),
                          to_numpy<double>(std::move(links.weights)), to_python(std::move(links.nodes)), links.comments,
                          to_numpy<i64>(std::move(links.declined)));
}

inline py::tuple to_python(NumberedLinks&& links) {
    return py::make_tuple(to_numpy<u32>(std::move(links.sources)), to_numpy<u32>(std::move(links.run_lengths)), to_numpy<u32>(std::move(links.targets)));
}

inline py::object scan_numbered_links(std::string_view block, char delimiter) {
    NumberedLinks links;
    return unlocked([&] { return PlainLinkScanner(block, delimiter).scan_numbers(links); }) ? py::object(to_python(std::move(links))) : py::none();
}

inline py::object scan_named_links(std::string_view block, char delimiter, char comment) {
    NumberedLinks links;
    Dictionary ids(block.size() / 128);
    if (!unlocked([&] { return PlainLinkScanner(block, delimiter).scan_names(links, ids, comment); })) return py::none();
    return py::make_tuple(to_python(std::move(links)), to_python(ids.release()));
}

// None unless each id is a plain number.
inline py::object numbers_in(const NumpyTexts& texts) {
    const TextsView ids = view(texts);
    Array<u32> numbers(ids.size);
    const bool are_numbers = unlocked([&] {
        std::size_t i = 0;
        while (i < ids.size && (numbers[i] = number_in(ids[i])) != no_number) ++i;
        return i == ids.size;
    });
    return are_numbers ? py::object(to_numpy<u32>(std::move(numbers))) : py::none();
}

inline py::array number(Dictionary& dictionary, const NumpyTexts& texts) {
    const TextsView strings = view(texts);
    return to_numpy<u32>(unlocked([&] { return dictionary.intern_all(strings); }));
}

inline py::array number_together(Lexicon& lexicon, const NumpyTexts& texts) {
    const TextsView strings = view(texts);
    return to_numpy<u32>(unlocked([&] { return lexicon.number(strings); }));
}

// Threads may mark side by side.
inline void mark(const Numpy<u32>& ids, Numpy<u8>& marks) {
    const u32* const id = ids.data();
    u8* const marked = marks.mutable_data();
    const std::size_t size = size_of(ids), count = size_of(marks);
    py::gil_scoped_release released;
    for (std::size_t i = 0; i < size; ++i) {
        require(id[i] < count, "an id of another numbering");
        if (!atomic(marked[id[i]]).load(std::memory_order_relaxed)) atomic(marked[id[i]]).store(1, std::memory_order_relaxed);
    }
}

// Gives the next numbers to the ids that have none, and returns how many there are then.
inline u32 number_new(const Numpy<u32>& ids, Numpy<u32>& numbers, u32 count) {
    const u32* const id = ids.data();
    u32* const number = numbers.mutable_data();
    for (std::size_t i = 0, size = size_of(ids), known = size_of(numbers); i < size; ++i) {
        require(id[i] < known, "an id of another numbering");
        prefetch(number, id[std::min(i + 24, size - 1)]);
        if (number[id[i]] == no_number) number[id[i]] = count++;
    }
    return count;
}

inline py::tuple to_python(InLinks&& links, bool weighted) {
    return py::make_tuple(to_numpy<i64>(std::move(links.starts)), to_numpy<u32>(std::move(links.sources)),
                          weighted ? py::object(to_numpy<double>(std::move(links.weights))) : py::none());
}

inline py::tuple group_links(const std::vector<NumpyLinks>& lists, u32 count, bool weighted) {
    std::vector<LinkList> views;
    for (const auto& [sources, targets, weights] : lists) {
        require(sources.size() == targets.size() && (!weighted || (weights && weights->size() == sources.size())), "lengths differ");
        views.push_back({sources.data(), targets.data(), weighted ? weights->data() : nullptr, size_of(sources)});
    }
    return to_python(unlocked([&] { return group_by_target(views, count, weighted, [](u32) {}); }), weighted);
}

// Ids index `node_of` unchecked.
inline void deal_links(LinkShuffle& shuffle, std::size_t index, const Numpy<u32>& sources, const Numpy<u32>& run_lengths,
                       const Numpy<u32>& targets, const std::optional<Numpy<double>>& weights, const std::optional<Numpy<u32>>& node_of) {
    require(sources.size() == run_lengths.size() && size_of(targets) >> 32 == 0, "one length per run");
    require(shuffle.weighted() ? weights && weights->size() == targets.size() : true, "one weight per link");
    const LinkShuffle::Runs runs{sources.data(), run_lengths.data(), targets.data(), node_of ? node_of->data() : nullptr,
                                 weights ? weights->data() : nullptr, size_of(sources), size_of(targets)};
    unlocked([&] { shuffle.add(index, runs); });
}

inline void bind_graphs(py::module_& module) {
    module.def("scan_links", scan_links);
    module.attr("NO_NUMBER") = no_number;
    module.def("scan_numbered_links", scan_numbered_links);
    module.def("scan_named_links", scan_named_links);
    module.def("numbers_in", numbers_in);
    module.def("number_together", number_together);
    module.def("mark", mark);
    module.def("number_new", number_new);
    module.def("group_by_target", group_links);
    py::class_<LinkShuffle>(module, "LinkShuffle")
        .def(py::init<std::size_t, int, std::size_t, bool>())
        .def("add", deal_links)
        .def("links_into", [](LinkShuffle& shuffle, std::size_t range) {
            return to_python(unlocked([&] { return shuffle.links_into(range); }), shuffle.weighted());
        })
        .def("release_degrees", [](LinkShuffle& shuffle) { return to_numpy<u32>(shuffle.release_degrees()); });
    py::class_<Dictionary>(module, "Numbering")
        .def(py::init())
        .def("number", number)
        .def("__len__", &Dictionary::size)
        .def("find", [](const Dictionary& dictionary, const NumpyTexts& texts) {
            const TextsView strings = view(texts);
            return to_numpy<u32>(unlocked([&] { return dictionary.find_all(strings); }));
        })
        .def("release", [](Dictionary& dictionary) { return to_python(dictionary.release()); });
}

}  // namespace termsift
