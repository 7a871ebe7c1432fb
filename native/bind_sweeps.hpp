// The Python face of PageRank's sums. Sources index the arrays of shares unchecked: callers take both from one numbering.
#pragma once

#include "lanes.hpp"
#include "numpy.hpp"
#include "sweeps.hpp"

namespace termsift {

using NumpyWeights = std::optional<Numpy<double>>;
using NumpyInLinks = std::tuple<Numpy<i64>, Numpy<u32>, NumpyWeights>;

// The starts may be those of only some of the nodes.
inline InLinksView view(const NumpyInLinks& links) {
    const auto& [starts, sources, weights] = links;
    require(starts.size() > 0 && starts.data()[starts.size() - 1] <= sources.size(), "starts do not fit the sources");
    require(!weights || weights->size() == sources.size(), "one weight per link");
    return {starts.data(), sources.data(), weights ? weights->data() : nullptr, size_of(starts) - 1};
}

// Calls a function with the length of an array's last axis, as a constant.
template <class Function>
py::array with_width(const Numpy<double>& array, Function function) {
    switch (array.ndim() ? array.shape(array.ndim() - 1) : 0) {
        case 1: return function(std::integral_constant<std::size_t, 1>());
        case 2: return function(std::integral_constant<std::size_t, 2>());
        case 4: return function(std::integral_constant<std::size_t, 4>());
        case 8: return function(std::integral_constant<std::size_t, 8>());
        case 16: return function(std::integral_constant<std::size_t, 16>());
        default: throw std::invalid_argument("1, 2, 4, 8 or 16 vectors");
    }
}

template <std::size_t width, class Function>
auto in_lanes(Function function) {
    py::gil_scoped_release released;
    if constexpr (width >= 4) return in_wide_registers(function);
    else return function();
}

template <std::size_t width>
Lanes<width>* lanes_of(const Numpy<double>& array, std::size_t least_rows) {
    require(size_of(array) >= least_rows * width, "too few rows");
    return reinterpret_cast<Lanes<width>*>(const_cast<double*>(array.data()));
}

template <std::size_t width, class Rows>
py::array rows_to_numpy(const Rows& rows) {
    return Numpy<double>({sizeof rows / sizeof(Lanes<width>), width}, reinterpret_cast<const double*>(&rows));
}

template <std::size_t width>
NodeRange<width> node_range(std::size_t first, std::size_t size, const Numpy<double>& out_weights) {
    require(first + size <= size_of(out_weights), "the range lies past the last node");
    return {first, size, out_weights.data()};
}

inline py::array gather(const NumpyInLinks& links, const Numpy<double>& shares) {
    return with_width(shares, [&](auto width) -> py::array {
        const InLinksView in = view(links);
        const auto* const share = lanes_of<width>(shares, 0);
        Array<Lanes<width>> sums(in.size);
        in_lanes<width>([&] { sum_in_links(in, share, [&](std::size_t j, const auto& sum) { sums[j] = sum; }); });
        return to_numpy<double>(std::move(sums)).reshape({in.size, width()});
    });
}

inline void prepare_sweeps(NumpyInLinks links, u32 first, u32 nodes) {
    const InLinksView in = view(links);
    u32* const sources = std::get<1>(links).mutable_data();
    unlocked([&] { point_at_new_shares(in.starts, sources, static_cast<u32>(in.size), first, nodes); });
}

// It reads the first two of `states`, and writes the one at `into`.
inline py::array sweep(const NumpyInLinks& links, std::size_t first, const Numpy<double>& out_weights, double damping,
                       const Numpy<double>& for_all, const Numpy<i64>& some, const Numpy<double>& for_some, const Numpy<double>& states, std::size_t into) {
    return with_width(states, [&](auto width) {
        const InLinksView in = view(links);
        const std::size_t nodes = size_of(out_weights);
        const auto range = node_range<width>(first, in.size, out_weights);
        require(some.size() && static_cast<std::size_t>(some.data()[some.size() - 1]) == nodes, "the nodes end with their number");
        const i64* const own = std::lower_bound(some.data(), some.data() + some.size(), static_cast<i64>(first));
        const auto *const row = lanes_of<width>(for_all, 1), *const rows = lanes_of<width>(for_some, size_of(some) - 1);
        auto* const shares = lanes_of<width>(states, (std::max<std::size_t>(into, 1) + 1) * nodes);
        return rows_to_numpy<width>(in_lanes<width>([&] {
            return range.sweep(in, {damping, *row, own, rows + (own - some.data())}, shares, shares + into * nodes);
        }));
    });
}

inline py::array products_of_moves(std::size_t first, std::size_t size, const Numpy<double>& out_weights, const Numpy<double>& states) {
    return with_width(states, [&](auto width) {
        const auto range = node_range<width>(first, size, out_weights);
        const std::size_t nodes = size_of(out_weights);
        const auto* const shares = lanes_of<width>(states, (range.moves + 1) * nodes);
        return rows_to_numpy<width>(in_lanes<width>([&] { return range.products(shares, nodes); }));
    });
}

inline py::array mix_states(std::size_t first, std::size_t size, const Numpy<double>& out_weights, const Numpy<double>& states,
                     const Numpy<double>& weights) {
    return with_width(states, [&](auto width) {
        const auto range = node_range<width>(first, size, out_weights);
        const std::size_t nodes = size_of(out_weights);
        auto* const shares = lanes_of<width>(states, (range.moves + 1) * nodes);
        const auto own = load<std::array<Lanes<width>, NodeRange<width>::moves>>(lanes_of<width>(weights, range.moves));
        return rows_to_numpy<width>(in_lanes<width>([&] { return range.mix(shares, nodes, own); }));
    });
}

inline void add_outgoing(const NumpyInLinks& links, Numpy<double>& sums) {
    const InLinksView in = view(links);
    double* const sum = sums.mutable_data();
    py::gil_scoped_release released;
    for (i64 at = in.starts[0]; at < in.starts[in.size]; ++at) sum[in.sources[at]] += in.weights ? in.weights[at] : 1;
}

inline void bind_sweeps(py::module_& module) {
    module.attr("MOVES") = NodeRange<1>::moves;
    module.def("add_outgoing", add_outgoing);
    module.def("gather", gather);
    module.def("prepare_sweeps", prepare_sweeps);
    module.def("sweep", sweep);
    module.def("products_of_moves", products_of_moves);
    module.def("mix_states", mix_states);
}

}  // namespace termsift
