#include "module.hpp"

namespace kiln::python {
namespace {

py::tuple fields_of(const Candidate& candidate) {
  return py::make_tuple(candidate.defines, candidate.group);
}

py::tuple fields_of(const Trial& trial) {
  return py::make_tuple(fields_of(trial.candidate),
                        trial.time ? py::cast(trial.time->count()) : py::none(),
                        text(trial.failure));
}

/// Calls into `kiln._tuner.Search`. A `kiln.Error` comes back as Kiln's own, which drops the
/// candidate; any other exception ends the search.
template <class Call>
auto call_back(py::handle search, const Call& call) {
  const py::gil_scoped_acquire locked;
  try {
    return call();
  } catch (const py::error_already_set& raised) {
    const py::object code = search.attr("code_of")(raised.value());
    if (code.is_none()) throw;
    throw Error(ErrorCode{code.cast<int>()}, py::str(raised.value()));
  }
}

py::object search_for_winner(const Device& device, TuningProblem problem,
                             const std::string& validation, py::handle search) {
  problem.constraint = [search](const Candidate& candidate) {
    return call_back(search,
                     [&] { return search.attr("allows")(fields_of(candidate)).cast<bool>(); });
  };
  problem.check = [search](const Candidate& candidate) {
    return call_back(search,
                     [&] { return search.attr("passes")(fields_of(candidate)).cast<bool>(); });
  };
  problem.launch = [search](const Queue& queue, const Program& program,
                            const Candidate& candidate) {
    call_back(search, [&] { search.attr("record")(queue, program, fields_of(candidate)); });
  };
  problem.progress = [search](const TuningProgress& at) {
    call_back(search, [&] {
      search.attr("report")(at.done, at.total, fields_of(at.latest),
                            at.best != nullptr ? py::object(fields_of(*at.best)) : py::none());
    });
  };
  const bool stored_only = search.attr("launch").is_none();
  const std::optional<TuningResult> result = call_unlocked([&] {
    return stored_only ? find_tuned(device, problem, validation)
                       : tune(device, problem, validation);
  });
  if (!result) return py::none();
  py::list trials;
  for (const Trial& trial : result->trials) trials.append(fields_of(trial));
  return py::make_tuple(fields_of(result->best), result->time.count(), result->stored,
                        result->untried, trials);
}

}  // namespace

void bind_tuner(py::module_& module) {
  module.def("tune",
             [](const Device& device, const std::string& name, const Source& source,
                const decltype(TuningProblem::defines)& defines, const std::vector<Size3>& groups,
                double budget, bool retune, const std::string& validation, py::handle search) {
               return search_for_winner(device,
                                        {.name = name,
                                         .source = source,
                                         .defines = defines,
                                         .groups = groups,
                                         .budget = Seconds(budget),
                                         .retune = retune},
                                        validation, search);
             });
}

}  // namespace kiln::python
