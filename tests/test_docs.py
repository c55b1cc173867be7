"""The manual's commands and examples run, and it covers every option and column."""

import doctest
import importlib
import re
import runpy
import shlex
import shutil
import typing
from pathlib import Path

import pandas as pd
import pytest
import typer.main
import yaml
from support_runner import crash_at, record, register, run

import facespace.analysis as api
from facespace.cli import app
from facespace.common.settings import Settings, YamlFile
from facespace.data.columns import all_columns
from facespace.data.importing.mapping import ImportMap
from facespace.data.recording.session import Header
from facespace.experiments import new_study
from facespace.protocols.image_formats import ImageFormat
from facespace.protocols.shipped_protocols import SHIPPED
from facespace.protocols.simulation_parameters import OBSERVER_FILE, Effect, ObserverParameters, load_observer
from facespace.protocols.study import Study, StudySettings
from facespace.protocols.tasks import all_tasks
from facespace.protocols.templates import all_templates
from support import edit, facespace

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
USERS_PAGES = sorted(PAGES.keys() - {"adding-a-task.md"})  # that one is run by test_new_task.py
TUTORIAL, RECIPES = "first-study.md", "recipes.md"
GENERATED = ("commands.md", "settings.md", "columns.md")
MANUAL = "\n".join(text for name, text in PAGES.items() if name not in GENERATED)
# These wait for a person or a cluster, or are run by tests of their own. Here their arguments are checked.
ELSEWHERE = re.compile(r"^(run|console|demo)\b|--display|--scheduler")


def blocks(page, language):
    return re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", PAGES[page])


def commands(page):
    return [
        shlex.split(line, comments=True)
        for line in re.findall(r"(?m)^ +(?:\S*/)?facespace (.*)", PAGES[page])
    ]


def steps(text):
    """Each is a command, or else a file and the lines to put in it."""
    return re.findall(r"(?ms)^    facespace ([^\n]*)|^```yaml\n# In (\S+)\n(.*?)^```", text)


def prepare_running(study, request):
    run(register(study, "recognition", "007"), crash_at(5))


def prepare_analysing(study, request):
    record(study, "recognition")


def prepare_importing(study, request):
    reference = request.getfixturevalue("reference")
    (study / "old").mkdir()
    shutil.copy(reference / "recognition/singmann2013.csv", study / "old/singmann.csv")
    shutil.copy(reference / "psychopy-builder/01_M_shortexp.csv", study / "old/01_M.csv")
    (study / "singmann-map.yaml").write_text(blocks("importing.md", "yaml")[0])


def prepare_stimuli(study, request):
    london = request.getfixturevalue("reference") / "london"
    shutil.copy(london / "london_info.csv", study)
    for smile in sorted(london.glob("smiling_front/*.jpg"))[:10]:  # a part of the set, for speed
        for file in london.glob(f"*/{smile.name[:3]}_*"):
            (study / "london" / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, study / "london" / file.parent.name)


def prepare_piloting(study, request):
    for name in "recognition", "naming":
        shutil.copy(request.getfixturevalue("full_study").protocol_files[name], study / "protocols")
    for file in (study / "protocols").iterdir():
        edit(file, sample=[3, 3] if file.stem == "recognition" else [3])
    facespace("simulate", "naming", "--n", 4, "--seed", 9, cwd=study)
    (study / "data/simulated").rename(study / "data/pilot")


def follow(words, folder):
    if ELSEWHERE.search(" ".join(words)):
        typer.main.get_command(app).commands[words[0]].make_context(words[0], words[1:])
        return ""
    return facespace(*words, *["--replicates", "20"] * (words[0] == "power"), cwd=folder, input="y\n").stdout


@pytest.fixture
def _papers_faces(full_study, monkeypatch):
    """They take seconds to draw, and are at hand."""
    monkeypatch.setattr(
        new_study, "generate_sets", lambda into, *_: shutil.copytree(full_study.stimuli, into)
    )


@pytest.mark.usefixtures("_papers_faces")
@pytest.mark.parametrize("page", [p for p in USERS_PAGES if commands(p) and p not in (TUTORIAL, RECIPES)])
def test_commands(page, study, request):
    globals().get(f"prepare_{Path(page).stem}", lambda *_: None)(study, request)
    for words in commands(page):
        follow(words, study)


def test_the_first_study_from_an_empty_folder(reference, tmp_path):
    people = pd.read_csv(shutil.copy(reference / "london/london_info.csv", tmp_path), dtype=str)
    (tmp_path / "london").mkdir()
    for face in (
        people.groupby(["face_eth", "face_gender"]).head(5).query("face_eth in ['white', 'black']")["face_id"]
    ):
        for file in reference.glob(f"london/neutral_front/{face:0>3}_*"):  # a part of the set, for speed
            shutil.copy(file, tmp_path / "london")
    said = ""
    for command, file, lines in steps(PAGES[TUTORIAL]):
        if file:
            edit(tmp_path / "mystudy" / file, **yaml.safe_load(lines))
        elif command.startswith("run") and "--pilot" not in command:
            record(tmp_path / "mystudy", "recognition", group="White")
        else:
            said += follow(shlex.split(command), tmp_path)
    for promised in (
        "All is in order",
        "round is 8 people",
        "80 simulated",
        "too small",
        "sessions analysed: 1",
    ):
        assert promised in said
    named = re.findall(r"`mystudy/([^`]+)`", PAGES[TUTORIAL])
    assert [name for name in named if not (tmp_path / "mystudy" / name).exists()] == []


@pytest.fixture(scope="module")
def few_faces(tmp_path_factory):
    """Enough for any template's short protocols."""
    folder = tmp_path_factory.mktemp("few") / "faces"
    new_study.generate_set(folder, ("A", "B"), 1, 6, ("neutral", "smiling", "day2"))
    return folder


@pytest.mark.usefixtures("_papers_faces")
@pytest.mark.parametrize("template", all_templates())
def test_a_recipe_leads_to_the_part_of_the_report_that_it_names(template, few_faces, tmp_path, monkeypatch):
    monkeypatch.setattr(new_study, "generate_set", lambda into, *_: shutil.copytree(few_faces, into))
    (recipe,) = re.findall(rf"(?ms)^## {template}\n(.*?)(?=^## |\Z)", PAGES[RECIPES])
    (start, _, _), *rest = steps(recipe)
    assert start.startswith(f"init --template {template} ")
    follow([*start.split(), "--short", "--seed", "1"], tmp_path)
    study = tmp_path / start.split()[-1]
    for command, file, lines in rest:
        if file:
            edit(study / file, **yaml.safe_load(lines))
        else:
            follow(words := command.split(), tmp_path)
            if words[0] == "run":  # which waits for a person
                opened = Study.open(tmp_path / words[-1])
                assert words[1] in (opened.settings.visits or opened.protocol_files)
    follow(["check"], study)
    follow(["simulate", *["recognition"] * (template == "papers"), "--n", "4"], study)
    follow(["analyze"], study)
    report = (study / "results/report.html").read_text("utf-8")
    *_, heading = re.findall(r"under\s+\*\*(.*?)\*\*", recipe)  # as it is after the recipe's change
    assert f">{heading}<" in report


def test_python_examples(full_study, tmp_path, monkeypatch):
    monkeypatch.chdir(study := shutil.copytree(full_study.root, tmp_path / "study"))
    for protocol in "recognition", "typicality", "familiarity", "memorability":
        facespace("simulate", protocol, "--n", 4, "--group", "A", cwd=study)
    facespace("analyze", cwd=study)
    for example in (example for page in USERS_PAGES for example in blocks(page, "python")):
        exec(example, {})


def example_of(task):
    texts = (text for template in all_templates().values() for text in template.protocols(False).values())
    return next(text for text in texts if f"\ntask: {task.name}\n" in text)


def test_yaml_examples(tmp_path):
    least = {"title": "T", "seed": "1", "face_groups": ["A", "B"], "observer_groups": {"A": "A"}}
    for example in (example for page in USERS_PAGES for example in blocks(page, "yaml")):
        file = YamlFile(tmp_path, example)
        if "task" in file.values and "stimuli" not in file.values:
            file.validate(ImportMap)
        elif example.startswith("# In protocols/"):
            continue  # the tests of the tutorial and the recipes put it in that file, and run `check`
        elif "preset" in file.values:
            assert yaml.safe_load(example).keys() <= {"preset", *ImageFormat.model_fields}
        elif task := next(
            (t for t in all_tasks().values() if file.values.keys() <= t.protocol.model_fields.keys()), None
        ):
            task.protocol.model_validate(YamlFile(tmp_path, example_of(task)).values | file.values)
        elif file.values.keys() <= ObserverParameters.model_fields.keys():
            ObserverParameters.model_validate(load_observer().model_dump() | file.values)
        else:
            StudySettings.model_validate(least | file.values)


def test_docstring_examples():
    files = [
        file
        for package in ("analysis", "common", "data", "experiments", "protocols", "stimuli")
        for file in (ROOT / package).rglob("*.py")
    ]
    names = [
        ".".join(file.relative_to(ROOT).with_suffix("").parts)
        for file in files
        if ">>>" in file.read_text("utf-8")
    ]
    results = [doctest.testmod(importlib.import_module(f"facespace.{name}")) for name in names]
    assert results and all(result.attempted and not result.failed for result in results)


def options_of(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        for name, field in annotation.model_fields.items():
            yield name
            yield from options_of(field.annotation)
    for part in typing.get_args(annotation):
        yield from options_of(part)


@pytest.mark.parametrize(
    ("models", "pages"),
    [
        ([task.protocol for task in all_tasks().values()], "protocols|designs|choice-and-matching"),
        ([StudySettings], "protocols|visits|display|analysing|report|models|methods-.*"),
        ([Effect], "piloting"),
        ([ImportMap], "importing"),
        ([ImageFormat], "stimuli"),
    ],
)
def test_every_setting_has_a_row_or_a_sentence_on_its_own_page(models, pages):
    assert {option for model in models for option in options_of(model)} - named_in(pages) == set()


def test_every_setting_of_the_observer_is_explained_in_its_file():
    text = (SHIPPED / OBSERVER_FILE).read_text("utf-8")
    explained = {*re.findall(r"(?m)^ *(\w+):.*  # \S", text), *re.findall(r"(?m)^#   (\w+)", text)}
    parts = ObserverParameters.model_fields.values()
    # The medians are written under the tasks' names, and the effects are in piloting.md.
    settings = {option for part in parts for option in options_of(part.annotation)}
    assert settings - explained - {*options_of(Effect)} == {"medians"}


def named_in(pages):
    """The names that stand alone in code font, as one that is explained does."""
    text = "\n".join(text for name, text in PAGES.items() if re.fullmatch(rf"({pages})\.md", name))
    return {part for name in re.findall(r"`([\w.]+):?`", text) for part in name.split(".")}


def test_every_key_and_function_is_documented():
    assert Header.model_fields.keys() - named_in("data-format") == set()
    assert {*api.__all__} - named_in("analysing") == set()


def test_the_generated_pages_are_current():
    """`python docs/generate.py` writes them again."""
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    assert pages == {name: PAGES[name] for name in GENERATED}
    assert all_columns().keys() <= named_in("columns")


def test_every_command_is_in_the_manual_and_every_option_has_a_meaning():
    def walk(group):
        for name, command in group.commands.items():
            yield from walk(command) if hasattr(command, "commands") else [(name, command)]

    opening = PAGES["commands.md"].partition("\n## ")[0]  # explains what all commands share
    for name, command in walk(typer.main.get_command(app)):
        assert re.search(rf"facespace (\w+ )?{name}\b", MANUAL), name
        (section,) = re.findall(rf"(?ms)^## (?:\w+ )?{name}\n(.*?)(?=^## |\Z)", PAGES["commands.md"])
        for option in (word for parameter in command.params for word in parameter.opts if word[:2] == "--"):
            assert f"`{option} " in opening or re.search(rf"`{option}\b.*?` \| \w", section), (name, option)


def test_links_lead_somewhere():
    for name, text in PAGES.items():
        page = ROOT / name if name == "README.md" else ROOT / "docs" / name
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            file = page.parent / target if target else page
            assert file.exists(), (name, target)
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ], (
                name,
                anchor,
            )
