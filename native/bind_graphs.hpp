// The Python face of the kernels for graphs. Sources index the arrays of shares unchecked:
// callers take both from one numbering.
#pragma once

#include "dictionary.hpp"
#include "graph.hpp"
#include "links.hpp"
#include "numpy.hpp"

namespace termsift {

using NumpyWeights = std::optional<Numpy<double>>;
using NumpyLinks = std::tuple<Numpy<u32>, Numpy<u32>, NumpyWeights>;
using NumpyInLinks = std::tuple<Numpy<i64>, Numpy<u32>, NumpyWeights>;

inline InLinksView view(const NumpyInLinks& links) {
    const auto& [starts, sources, weights] = links;
    require(starts.size() > 0 && starts.data()[starts.size() - 1] == sources.size(), "starts do not fit the sources");
    require(!weights || weights->size() == sources.size(), "one weight per link");
    return {starts.data(), sources.data(), weights ? weights->data() : nullptr, static_cast<std::size_t>(starts.size() - 1)};
}

inline py::tuple scan_links(std::string_view block, char delimiter, char comment, std::size_t width, std::size_t source,
                            std::size_t target, std::size_t weight) {
    ScannedLinks links = unlocked([&] { return LinkScanner({delimiter, comment, width, source, target, weight}).scan(block); });
    return py::make_tuple(to_python(std::move(links.sources)), to_python(std::move(links.targets)),
                          to_numpy<double>(std::move(links.weights)), to_python(std::move(links.nodes)), links.comments,
                          to_numpy<i64>(std::move(links.declined)));
}

inline py::array number(Dictionary& dictionary, const NumpyTexts& texts) {
    const TextsView strings = view(texts);
    return to_numpy<u32>(unlocked([&] { return dictionary.intern_all(strings); }));
}

// A number and a length for each run of equal strings. Most files list a node's links together.
inline py::tuple number_runs(Dictionary& dictionary, const NumpyTexts& texts) {
    const TextsView strings = view(texts);
    Array<u32> lengths;
    Array<u32> ids = unlocked([&] {
        Texts heads;
        for (std::size_t start = 0, end = 0; start < strings.size; start = end) {
            while (++end < strings.size && strings[end] == strings[start]) {}
            heads.push(strings[start]);
            lengths.push_back(static_cast<u32>(end - start));
        }
        return dictionary.intern_all(heads.view());
    });
    return py::make_tuple(to_numpy<u32>(std::move(ids)), to_numpy<u32>(std::move(lengths)));
}

inline py::tuple group_links(const std::vector<NumpyLinks>& lists, u32 first, u32 count, bool weighted) {
    std::vector<LinkList> views;
    for (const auto& [sources, targets, weights] : lists) {
        require(sources.size() == targets.size() && (!weighted || (weights && weights->size() == sources.size())), "lengths differ");
        views.push_back({sources.data(), targets.data(), weighted ? weights->data() : nullptr, static_cast<std::size_t>(sources.size())});
    }
    InLinks links = unlocked([&] { return group_by_target(views, first, count, weighted); });
    return py::make_tuple(to_numpy<i64>(std::move(links.starts)), to_numpy<u32>(std::move(links.sources)),
                          weighted ? py::object(to_numpy<double>(std::move(links.weights))) : py::none());
}

inline void add_outgoing(const NumpyInLinks& links, Numpy<double>& sums) {
    const InLinksView in = view(links);
    double* const sum = sums.mutable_data();
    py::gil_scoped_release released;
    for (i64 at = 0; at < in.starts[in.size]; ++at) sum[in.sources[at]] += in.weights ? in.weights[at] : 1;
}

inline py::array gather(const NumpyInLinks& links, const Numpy<double>& shares) {
    const InLinksView in = view(links);
    const double* const share = shares.data();
    Array<double> sums(in.size);
    unlocked([&] {
        sum_in_links(in, share, [&](std::size_t j, double sum) { sums[j] = sum; });
    });
    return to_numpy<double>(std::move(sums));
}

inline void prepare_sweeps(NumpyInLinks links, u32 first, u32 nodes) {
    const InLinksView in = view(links);
    u32* const sources = std::get<1>(links).mutable_data();
    unlocked([&] { point_at_new_shares(in.starts, sources, static_cast<u32>(in.size), first, nodes); });
}

inline py::tuple sweep(const NumpyInLinks& links, u32 first, double damping, const NumpyWeights& restart, double restart_mass,
                       const Numpy<double>& share_per_rank, Numpy<double>& shares, Numpy<double>& ranks, Numpy<double>& moves) {
    const InLinksView in = view(links);
    require(first + in.size <= static_cast<std::size_t>(ranks.size()), "the range lies past the last node");
    require(shares.size() == 2 * ranks.size(), "two shares per node");
    const Sweep run{first, damping, restart ? restart->data() : nullptr, restart_mass, share_per_rank.data(),
                    shares.data(), shares.mutable_data() + ranks.size(), ranks.mutable_data(), moves.mutable_data()};
    const Sweep::Sums sums = unlocked([&] { return run(in); });
    return py::make_tuple(sums.change, sums.total, sums.dead);
}

inline void bind_graphs(py::module_& module) {
    module.def("scan_links", scan_links);
    module.def("group_by_target", group_links);
    module.def("add_outgoing", add_outgoing);
    module.def("gather", gather);
    module.def("prepare_sweeps", prepare_sweeps);
    module.def("sweep", sweep);
    py::class_<Dictionary>(module, "Numbering")
        .def(py::init())
        .def("number", number)
        .def("number_runs", number_runs)
        .def("__len__", &Dictionary::size)
        .def("find", [](const Dictionary& dictionary, const NumpyTexts& texts) {
            const TextsView strings = view(texts);
            return to_numpy<u32>(unlocked([&] { return dictionary.find_all(strings); }));
        })
        .def("release", [](Dictionary& dictionary) { return to_python(dictionary.release()); });
}

}  // namespace termsift
