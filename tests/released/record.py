"""Record a release for the tests in this directory: python -m tests.released.record COMMIT

It records the checkout from which `emlib` is imported, and writes to tests/released/COMMIT/. To
record an earlier commit, check it out elsewhere, put that checkout on PYTHONPATH, and run the
command in a temporary directory that holds only a link named `tests` to this repository's tests/.
"""

import ast
import contextlib
import doctest
import inspect
import io
import json
import re
import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import nbformat
import pandas as pd

import emlib
from emlib import datasets, views
from tests.released import fit_summaries, public_api
from tests.support.fit_calls import record_fit_calls

CHECKOUT = Path(emlib.__file__).parents[1]
STEPS = "e_step m_step loglik"
MIXTURE_METHODS = f"{STEPS} log_joint responsibilities sample"

# The attributes that the user docs and the lessons use, for each of `create_public_objects()`.
PUBLIC_NAMES = {
    "emlib": """BinomialMixture CoinHMM EMWarning GaussianMixture Linkage MissingNormal
        NoStandardErrors PoissonHMM PoissonMixture Sheet Table ThreeCoins TwoCoins columns compare
        datasets explore fit rate set_language standard_errors sweep""",
    "datasets": """FOLDER airquality carcinoma death_notices digits earthquakes faithful linkage
        maize murray peppered_moths three_coins two_coins""",
    "exercises": "Exercise check",
    "views": """ascent beside bound emerging encoder gradient_ascent histograms images maps
        mean_field more_tosses noisy picture race rival slider start_to_finish stepper two_answers
        your_tosses""",
    "TwoCoins": f"{MIXTURE_METHODS} expected_counts from_text heads tails",
    "ThreeCoins": f"{MIXTURE_METHODS} from_text y",
    "BinomialMixture": f"{MIXTURE_METHODS} log_prior",
    "PoissonMixture": f"{MIXTURE_METHODS} log_prior",
    "GaussianMixture": f"{MIXTURE_METHODS} log_prior names x",
    "MissingNormal": STEPS,
    "PoissonHMM": f"{STEPS} responsibilities",
    "CoinHMM": f"{STEPS} responsibilities",
    "Linkage": STEPS,
    "fit": """bic converged history iterations log_density loglik logliks message model outliers
        path responsibilities restarts theta""",
    "sweep": "converged iterations loglik theta",
    "comparison": "best outliers",
    "sheet": "data rows save table",
    "explorer": "covered paused save set",
    "picture": "save",
}

# For each lesson with a box for tosses: the model's name, and the text to type into the box.
TYPED_TOSSES = {
    "01": ("TwoCoins", "HHTHHHTH\n7H 3T\n3. TTHT\n"),
    "02": ("ThreeCoins", "1 0 0 1 1 1 0"),
    "zh01": ("TwoCoins", "正正反正\n7正 3反\n第3组：反反正反\n"),
}


def write_json(path, content):
    text = json.dumps(content, ensure_ascii=False, indent=1)
    path.write_text(text + "\n", encoding="utf-8")


def write_json_lines(path, records):
    lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in records]
    path.write_text("".join(lines), encoding="utf-8")


def read_lessons():
    """Map each notebook's path under notebooks/, without its suffix, to its code cells."""
    lessons = {}
    for path in sorted((CHECKOUT / "notebooks").glob("**/[0-9]*.ipynb")):
        name = path.relative_to(CHECKOUT / "notebooks").with_suffix("").as_posix()
        cells = nbformat.read(path, 4).cells
        lessons[name] = [cell.source for cell in cells if cell.cell_type == "code"]
    return lessons


def read_user_docs():
    paths = [*sorted(CHECKOUT.glob("README*.md")), *sorted(CHECKOUT.glob("docs/*.md"))]
    docs = {}
    for path in paths:
        if path.name != "contributing.md":
            docs[path.relative_to(CHECKOUT).as_posix()] = path.read_text(encoding="utf-8")
    return docs


def extract_examples(docs):
    sections = []
    for name, text in docs.items():
        for block in re.findall(r"```pycon\n(.*?)```", text, re.DOTALL):
            assert doctest.DocTestParser().get_examples(block)
            sections.append(f"From {name}:\n\n{block.strip()}\n")
    return "\n".join(sections)


def execute_cells(sources):
    """Return the final namespace, and a list of FitCall for each cell."""
    namespace = {}
    calls_by_cell = []
    for source in sources:
        with tempfile.NamedTemporaryFile(suffix=".py", dir=".", delete=False) as file:
            file.write(source.encode())  # `views.beside` reads a function's source from its file
        with record_fit_calls() as calls, contextlib.redirect_stdout(io.StringIO()):
            exec(compile(source, file.name, "exec"), namespace)
        calls_by_cell.append(calls)
    emlib.set_language("en")
    return namespace, calls_by_cell


def find_keywords(lessons):
    """Return (function name, keyword) for each keyword argument in the lessons."""
    keywords = set()
    for sources in lessons.values():
        for node in ast.walk(ast.parse("\n".join(sources))):
            if isinstance(node, ast.Call):
                function_name = ast.unparse(node.func).split(".")[-1]
                keywords.update((function_name, keyword.arg) for keyword in node.keywords)
    return keywords


def describe_attribute(name, value, docs_text, keywords):
    """Describe a callable by the parameters that the docs or the lessons name; else return {}."""
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return {}
    documented_calls = " ".join(re.findall(rf"\b{name}\(([^`]*)\)", docs_text))
    parameters = {}
    for parameter, description in public_api.describe_parameters(value).items():
        is_in_documented_call = re.search(rf"\b{parameter}\b", documented_calls)
        is_documented_option = "position" not in description and f"`{parameter}`" in docs_text
        if is_in_documented_call or is_documented_option or (name, parameter) in keywords:
            parameters[parameter] = description
    return {"required_count": public_api.count_required_parameters(value), "parameters": parameters}


def describe_public_api(docs, lessons):
    docs_text = "\n".join(docs.values())
    keywords = find_keywords(lessons)
    records = []
    for owner_name, owner in public_api.create_public_objects().items():
        if hasattr(owner, "e_step"):
            theta_fields = public_api.get_theta_fields(owner)
            records.append({"owner": owner_name, "theta_fields": theta_fields})
        for name in PUBLIC_NAMES[owner_name].split():
            description = describe_attribute(name, getattr(owner, name), docs_text, keywords)
            records.append({"owner": owner_name, "name": name, **description})
    return records


def record_typed_tosses(model_name, default_text, typed_text):
    """Type into the box, and return the name and content of the file that it writes by default."""
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        views.your_tosses(getattr(emlib, model_name), default_text).set(text=typed_text)
        (path,) = Path().iterdir()
        return {
            "model": model_name,
            "default_text": default_text,
            "file_name": path.name,
            "content": path.read_bytes().decode("utf-8"),
        }


def record_results(lesson_sources, output_directory):
    """Run lesson 09 on Old Faithful as a workbook and as text, and keep both result files."""
    pd.read_csv(datasets.FOLDER / "faithful.csv").to_excel("faithful.xlsx", index=False)
    shutil.copy(datasets.FOLDER / "faithful.csv", ".")
    save_index = next(i for i, source in enumerate(lesson_sources) if "sheet.save" in source)
    for suffix in ("xlsx", "csv"):
        sources = [
            source.replace('datasets.FOLDER / "faithful.csv"', f'"faithful.{suffix}"')
            for source in lesson_sources[: save_index + 1]
        ]
        execute_cells(sources)
        shutil.copy(f"faithful-responsibilities.{suffix}", output_directory)


def record_release(output_directory):
    lessons = read_lessons()
    docs = read_user_docs()
    write_json(output_directory / "lessons.json", lessons)
    (output_directory / "examples.txt").write_text(extract_examples(docs), encoding="utf-8")
    write_json_lines(output_directory / "public-api.jsonl", describe_public_api(docs, lessons))
    record_results(lessons["09-your-own-data"], output_directory)

    fit_records = []
    typed_tosses = []
    for name, sources in lessons.items():
        number = name.replace("zh/", "zh").split("-")[0]
        namespace, calls_by_cell = execute_cells(sources)
        for cell_index, calls in enumerate(calls_by_cell):
            if calls:
                summaries = fit_summaries.summarize_cell(calls)
                fit_records.append({"lesson": name, "cell": cell_index, "calls": summaries})
        if number in TYPED_TOSSES:
            model_name, typed_text = TYPED_TOSSES[number]
            default_text = namespace["data"].strip()
            typed_tosses.append(record_typed_tosses(model_name, default_text, typed_text))
    write_json_lines(output_directory / "fit-calls.jsonl", fit_records)
    write_json(output_directory / "typed-tosses.json", typed_tosses)


def main():
    output_directory = Path(__file__).resolve().parent / sys.argv[1]
    output_directory.mkdir(exist_ok=True)
    warnings.simplefilter("ignore", emlib.EMWarning)
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        record_release(output_directory)


if __name__ == "__main__":
    main()
