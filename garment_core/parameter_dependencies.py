"""Why a parameter is inactive, found by evaluating its declared condition on altered values."""

from garment_core.parameters import PARAMETERS, Parameter
from schemas.base import Value
from schemas.design.ask import ParameterValues

MAX_CHANGE_COUNT = 5  # left.sleeve.standing_shoulder_len on a skirt needs 4


class RecordingValues(dict[str, Value]):
    """Parameter values that record the names read from them, in order."""

    def __init__(self, values: ParameterValues) -> None:
        super().__init__(values)
        self.read_names: list[str] = []

    def __getitem__(self, name: str) -> Value:
        value = super().__getitem__(name)
        self.read_names.append(name)
        return value


def is_active(parameter: Parameter, values: ParameterValues) -> bool:
    return bool(parameter.spec.condition.predicate(values))


def find_enabling_changes(parameter: Parameter, values: ParameterValues) -> list[dict[str, Value]]:
    """Return every smallest set of changes to `values` that activates the inactive `parameter`.

    The search is breadth-first over the parameters that the condition reads. Sets that restore
    defaults come first. The list is empty if none is found within `MAX_CHANGE_COUNT` changes.
    """
    _, initial_names = _trace_condition(parameter, values)
    frontier: list[tuple[dict[str, Value], list[str]]] = [({}, initial_names)]
    for _ in range(MAX_CHANGE_COUNT):
        solutions = []
        next_frontier = []
        visited: set[frozenset[tuple[str, Value]]] = set()
        for changes, read_names in frontier:
            for name, value in _list_alternatives(read_names, values):
                candidate = changes | {name: value}
                if name in changes or frozenset(candidate.items()) in visited:
                    continue
                is_enabled, candidate_names = _trace_condition(parameter, {**values, **candidate})
                if is_enabled:
                    solutions.append(candidate)
                elif candidate_names != read_names:
                    next_frontier.append((candidate, candidate_names))
                else:  # The condition fails at the same point as without this change.
                    continue
                visited.add(frozenset(candidate.items()))
        if solutions:
            return sorted(solutions, key=_count_non_defaults)
        frontier = next_frontier
    return []


def _trace_condition(parameter: Parameter, values: ParameterValues) -> tuple[bool, list[str]]:
    """Return the result of the condition of `parameter`, and the names that it read."""
    recording = RecordingValues(values)
    return is_active(parameter, recording), recording.read_names


def _list_alternatives(names: list[str], values: ParameterValues) -> list[tuple[str, Value]]:
    """Return each other choice, or each end of the range, of the parameters in `names`."""
    parameters = [PARAMETERS[name] for name in dict.fromkeys(names)]
    return [
        (parameter.name, value)
        for parameter in parameters
        for value in parameter.choices or (parameter.low, parameter.high)
        if value != values[parameter.name]
    ]


def _count_non_defaults(changes: ParameterValues) -> int:
    return sum(value != PARAMETERS[name].default for name, value in changes.items())
