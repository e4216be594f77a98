"""The manual stays true: its links lead somewhere, its commands exist, and its examples run."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest
import typer

import facecore
from calibrated import orbiting, write_model
from clips import filmed, write_video
from faceviewer.cli import app
from sitters import write_photo

ROOT = Path(__file__).parents[1]
DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md", *DOCS]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
GROUP = typer.main.get_command(app)


def text_of(page):
    return page.read_text(encoding="utf-8")


def title_of(page):
    return page.relative_to(ROOT).as_posix()


def links(page):
    """Each as the file and the anchor that it leads to."""
    for target in re.findall(r"\]\((?!https://)([^)]+)\)", FENCED.sub("", text_of(page))):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def command_lines(page):
    """The words after `faceviewer`, in blocks of code and in spans, up to a comment."""
    for line in re.findall(
        r"(?:^|^    |`|bin/)faceviewer ([^`\n]+)", re.sub(r"\\\n\s*", "", text_of(page)), re.M
    ):
        yield re.split(r"#|   ", line)[0].split()


def options_of(command):
    return {"--help", *(name for parameter in command.params for name in parameter.opts)}


def examples(page):
    return [code for language, code in FENCED.findall(text_of(page)) if language == "python"]


@pytest.mark.parametrize("page", PAGES, ids=title_of)
def test_links_lead_somewhere(page):
    dead = [(file, at) for file, at in links(page) if not file.exists() or (at and at not in anchors(file))]
    assert dead == []


def test_the_readme_leads_to_every_page_and_every_screenshot_is_shown():
    assert set(DOCS) - {file for file, _ in links(ROOT / "README.md")} == set()
    shown = {file for page in PAGES for file, _ in links(page)}
    assert set(ROOT.glob("resources/screenshots/*")) - shown == set()


def test_command_lines_name_real_commands_options_and_methods():
    lines, wrong = [words for page in PAGES for words in command_lines(page)], []
    for words in lines:
        command = GROUP.commands.get(words[0] if re.fullmatch("[a-z]+", words[0]) else "open")
        line = " ".join(words)
        options, methods = (
            set(re.findall(r"--[a-z-]+", line)),
            re.findall(r"--method ([a-z\d-]+)(?!\S)", line),
        )
        known = options_of(command) | options_of(GROUP) if command else set()
        if not command or options - known or set(methods) - set(facecore.METHODS.names()):
            wrong.append(line)
    assert wrong == []
    assert {words[0] for words in lines} >= set(GROUP.commands) - {"open"}


def test_the_manual_has_every_option_and_no_other():
    real = set().union(*map(options_of, [GROUP, *GROUP.commands.values()]))
    prose = "".join(text_of(page) for page in DOCS if page.name not in ("architecture.md", "figures.md"))
    assert set(re.findall(r"--[a-z][a-z-]*", prose)) == {name for name in real if name.startswith("--")}


def test_every_dependency_is_credited():
    project = tomllib.loads(text_of(ROOT / "pyproject.toml"))["project"]
    needs = [
        *project["dependencies"],
        *(n for extra in project["optional-dependencies"].values() for n in extra),
    ]
    credited = set(re.findall(r"`([\w-]+)`", text_of(ROOT / "docs/credits.md").lower()))
    assert {re.match(r"[\w-]+", need)[0].lower() for need in needs} - credited == set()


def test_the_benchmarks_page_has_every_script_and_no_other():
    named = set(re.findall(r"\w+\.py", text_of(ROOT / "benchmarks/README.md")))
    assert named <= {script.name for script in ROOT.glob("benchmarks/**/*.py")}
    assert named >= {script.name for script in ROOT.glob("benchmarks/*.py")}


def write_talk(folder):
    write_video(folder / "talk.mp4", filmed().frames)
    for picture in filmed().write(folder / "talk").glob("*.png"):
        picture.unlink()


INPUTS = {  # what a page's examples need besides the demo
    "photographs.md": lambda folder: write_photo(folder / "portrait.jpg"),
    "stereo.md": lambda folder: write_model(folder / "sitter", [orbiting(yaw) for yaw in (-7, 7)]),
    "video.md": write_talk,
}
OUTCOMES = {
    "extending.md": "mine.queries == 3 and [pose.verdict.status for pose in own_poses.values()] == ['ok']",
    "features.md": "len(rankings) == 3",
    "formats.md": "len(list(Path('copies').iterdir())) > 2",
    "photographs.md": "scan.texture is not None",
    "python.md": "scores.rr == 1 and best.name.startswith('simulated-01')",
    "radial-curves.md": "0 < pair.distance < 1 and Path('halfway.ply').exists()",
    "retrieving.md": "judgement.presence == 'probably in the gallery'",
    "salient-points.md": "len(daisies) > 0",
    "stereo.md": "len(scan.triangles) > 1000",
    "video.md": "not tracking.lost.any()",
}


@pytest.mark.parametrize("page", list(filter(examples, DOCS)), ids=title_of)
def test_examples_run(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))
    for registry in facecore.METHODS, facecore.INITIALISERS:
        monkeypatch.setattr(registry, "_parts", dict(registry._parts))
    if page.name in INPUTS:
        INPUTS[page.name](Path.cwd())
    names = {}
    for example in examples(page):
        exec(example, names)
    assert eval(OUTCOMES[page.name], names)
