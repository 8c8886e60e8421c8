"""The encoder's corpus: the drafting source code, paired with its docstrings and questions."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

import garment_core
from garment_core.decoder.vocabulary import (
    KIND_QUESTION,
    STYLE_QUESTION,
    format_answer_key,
    list_answers,
)
from garment_core.parameters import PARAMETERS, Parameter
from garment_core.questionnaire import GLOSSARY
from schemas.design import LEFT_PREFIX
from schemas.design.ask import format_value

# Relative to the `garment_core` package.
SOURCE_GLOBS = ("parts/*.py", "trims/*.py", "drafting.py", "notions.py", "brief.py")
MAX_EXCERPT_LINES = 6
GROUP_PSEUDOCOUNT = 0.1  # A source that never names a parameter's group can still be chosen.
OTHER_QUESTIONS = {
    KIND_QUESTION: "What kind of garment is it?",
    STYLE_QUESTION: "What would one call it?",
}


class TrainingPair(NamedTuple):
    prompt: str
    reply: str


def build_training_pairs() -> list[TrainingPair]:
    """Return (docstring, code) for each function, then (code, question) for each parameter."""
    sources = _read_sources()
    pairs = [pair for source in sources for pair in _pair_docstrings_with_code(source)]
    for parameter in PARAMETERS.values():
        if parameter.name.startswith(LEFT_PREFIX):
            continue
        if excerpt := _find_excerpt(parameter, sources):
            _mask, *answers = list_answers(parameter)
            reply = _format_question(parameter.spec.question, "; ".join(map(format_value, answers)))
            pairs.append(TrainingPair(f"Code for {parameter.name}:\n{excerpt}\n", reply))
    return pairs


def _read_sources() -> list[str]:
    package_directory = Path(garment_core.__file__).parent
    return [
        path.read_text(encoding="utf-8")
        for pattern in SOURCE_GLOBS
        for path in sorted(package_directory.glob(pattern))
    ]


def build_answer_sentences(keys: tuple[str, ...]) -> list[str]:
    """Return the text to embed for each of a vocabulary's `keys`: its question and its answer."""
    sentences = {}
    for parameter in PARAMETERS.values():
        question = f"{parameter.name}. {parameter.spec.question}"
        for answer in list_answers(parameter):
            text = format_value(answer)
            description = ". ".join(GLOSSARY.get(text, [text]))
            key = format_answer_key(parameter.name, answer)
            sentences[key] = _format_question(question, description)
    for key in keys:
        if key not in sentences:
            name, _, answer = key.partition("=")
            sentences[key] = _format_question(OTHER_QUESTIONS.get(name, ""), answer)
    return [sentences[key] for key in keys]


def _format_question(question: str, answer: str) -> str:
    return f"Question: {question}\nAnswer: {answer}"


def _pair_docstrings_with_code(source: str) -> list[TrainingPair]:
    """Pair the module's and each function's docstring in `source` with that function's code."""
    module = ast.parse(source)
    pairs = []
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef) and (docstring := ast.get_docstring(node)):
            node.body = node.body[1:] or node.body  # removes the docstring
            prompt = f"{ast.get_docstring(module)}\n{docstring}\nCode:\n"
            pairs.append(TrainingPair(prompt, ast.unparse(node)))
    return pairs


def _find_excerpt(parameter: Parameter, sources: list[str]) -> str:
    """Return the lines that read `parameter`, from the source that most uses it and its group."""
    *_, group, attribute = parameter.name.replace("-", "_").split(".")
    attribute_pattern = re.compile(rf"\.{attribute}\b")

    def score_source(source: str) -> float:
        read_count = len(attribute_pattern.findall(source))
        return read_count**0.5 * (GROUP_PSEUDOCOUNT + source.lower().count(group))

    best_source = max(sources, key=score_source)
    lines = [line.strip() for line in best_source.splitlines() if attribute_pattern.search(line)]
    return "\n".join(lines[:MAX_EXCERPT_LINES])
