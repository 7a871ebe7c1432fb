// The Python face of the classifiers' loops. Columns index their arrays unchecked: callers take both from one matrix.
#pragma once

#include "classifiers.hpp"
#include "lanes.hpp"
#include "numpy.hpp"

namespace termsift {

template <class Value>
using NumpyRows = std::tuple<Numpy<Value>, Numpy<u32>, Numpy<i64>>;

template <class Value>
RowsView<Value> view(const NumpyRows<Value>& rows) {
    const auto& [values, columns, starts] = rows;
    require(starts.size() > 0 && starts.data()[starts.size() - 1] <= std::min(values.size(), columns.size()), "starts do not fit the values");
    return {values.data(), columns.data(), starts.data(), size_of(starts) - 1};
}

inline Floats* floats_of(const Numpy<float>& array, std::size_t least_rows) {
    require(size_of(array) >= least_rows * Floats::width && reinterpret_cast<std::uintptr_t>(array.data()) % alignof(Floats) == 0, "aligned rows of lanes");
    return reinterpret_cast<Floats*>(const_cast<float*>(array.data()));
}

inline py::array svm_pass(const NumpyRows<float>& features, const Numpy<u32>& order, const Numpy<u16>& kinds, const Numpy<float>& signs,
                          const Numpy<float>& slacks, const Numpy<float>& pace, const Numpy<float>& weights, const Numpy<float>& duals) {
    const RowsView<float> rows = view(features);
    require(size_of(kinds) == rows.size, "a kind for each document");
    const SvmLanes lanes{floats_of(weights, 1), floats_of(duals, rows.size), size_of(weights) / Floats::width - 1,
                         floats_of(signs, 1), floats_of(slacks, 1), kinds.data()};
    const Floats& paces = *floats_of(pace, 1);
    const u32* const documents = order.data();
    const std::size_t size = size_of(order);
    const Floats worst = unlocked([&] { return lanes.pass(rows, documents, size, paces); });
    return Numpy<float>(Floats::width, reinterpret_cast<const float*>(&worst));
}

inline py::tuple nearest(const NumpyRows<double>& queries, const NumpyRows<double>& rare, const NumpyRows<double>& common,
                         const Numpy<double>& common_lengths, std::size_t k) {
    const NeighbourIndex index{view(rare), view(common), common_lengths.data()};
    const RowsView<double> rows = view(queries);
    require(k > 0 && size_of(common_lengths) == index.common.size, "a length for each document");
    Array<u32> documents(rows.size * k);
    Array<double> products(rows.size * k);
    unlocked([&] { index.search(rows, k, documents.data(), products.data()); });
    return py::make_tuple(to_numpy<u32>(std::move(documents)), to_numpy<double>(std::move(products)));
}

inline void bind_classifiers(py::module_& module) {
    module.attr("SVM_LANES") = Floats::width;
    module.def("svm_pass", svm_pass);
    module.def("nearest", nearest);
}

}  // namespace termsift
