"""The parameter reference, as Markdown."""

from itertools import groupby

from garment_core.parameters import PARAMETERS, Parameter
from garment_core.questionnaire import GLOSSARY
from schemas.design.ask import format_value


def render_parameter_tables() -> str:
    """Return a section with a table for each group of parameters, followed by the glossary."""
    lines = []
    for group, parameters in groupby(PARAMETERS.values(), _get_group_name):
        lines += [f"## {group}", "", "| Parameter | Question | Answers | Default | Applies when |"]
        lines.append("|---|---|---|---|---|")
        lines += [_format_row(parameter) for parameter in parameters]
        lines.append("")
    lines += ["## Glossary", "", "| Choice | Name | What it looks like |", "|---|---|---|"]
    for choice, (display_name, description) in GLOSSARY.items():
        lines.append(f"| `{choice}` | {display_name} | {description} |")
    return "\n".join(lines)


def _get_group_name(parameter: Parameter) -> str:
    return parameter.name.split(".")[0]


def _format_row(parameter: Parameter) -> str:
    cells = [
        f"`{parameter.name}`",
        parameter.spec.question,
        _format_answers(parameter),
        format_value(parameter.default),
        parameter.spec.condition.text,
    ]
    return f"| {' | '.join(cells)} |"


def _format_answers(parameter: Parameter) -> str:
    """Return the choices of `parameter`, or its bounds with the labels in italics between them."""
    if parameter.choices:
        return ", ".join(map(format_value, parameter.choices))
    intervals = (f"{interval.low:g} *{interval.label}*" for interval in parameter.spec.intervals)
    return f"{' '.join(intervals)} {parameter.high:g}"
