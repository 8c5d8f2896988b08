"""Writes a run's report as one HTML page that needs no other file: its warnings, a picture, its plots, timings and scene."""
import argparse
import base64
import io
from html import escape
from pathlib import Path

from talus.results.errors import RunError
from talus.results.report import headline, report
from talus.results.run import Run

STYLE = """body { font: 16px/1.5 system-ui, sans-serif; color: #2b2f33; max-width: 75em; margin: 2em auto; padding: 0 1em }
img { max-width: 100% } td { padding: 0 1.5em 0 0 } pre { overflow-x: auto } .warning { color: #9c3d22 }"""
WARNINGS = {
    "unconverged_steps": "Steps that missed the tolerance: {:,}. Raise solver.max_iterations, or shorten the step.",
    "outrun_steps": "Steps that may have missed a contact: {:,}. Shorten the step.",
    "energy_gain_steps": "Steps that gained energy from nowhere: {:,}.",
    "deep_overlap_steps": "Steps that left a deep overlap: {:,}. Look for bodies that start in each other, or are crushed.",
    "escaped": "Particles that left the domain, and were removed: {:,}."}
FACTS = ("version", "status", "time", "steps", "particles", "contacts", "max_overlap", "sweeps", "ranks", "solver",
         "device", "state_hash")
# A scene may hold long tables.
MOST_SCENE_CHARACTERS = 100_000


def image(png: bytes, meaning: str) -> str:
    return f'<img alt="{meaning}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def table(rows: dict[str, object]) -> str:
    return "<table>" + "".join(f"<tr><td>{escape(key.replace('_', ' '))}<td>{escape(str(value))}"
                               for key, value in rows.items()) + "</table>"


def warnings(run: Run) -> str:
    found = [text.format(run.summary[key]) for key, text in WARNINGS.items() if run.summary.get(key)]
    found += ["The run has failed. Its own output says why."] * (run.summary["status"] == "failed")
    return "".join(f'<p class="warning">{text}</p>' for text in found) or "<p>None.</p>"


def picture(run: Run) -> str:
    try:
        return image(run.picture(colour="speed", size=(1100, 650)).png, "the last frame")
    except RunError as problem:
        return f"<p>There is none: {escape(str(problem))}.</p>"


def plots(run: Run) -> str:
    png = io.BytesIO()
    report(run).savefig(png, dpi=90, format="png")
    return image(png.getvalue(), "plots of the run's logs")


def timings(run: Run) -> str:
    total = run.summary["seconds"]["total"]
    return table({
        stage: f"{seconds:.3g} s, {seconds / (total or 1):.0%}" for stage, seconds in (run.summary["stage_seconds"] | {
            "total": total}).items()})


def scene(run: Run) -> str:
    text = run.path("scene.yaml").read_text(encoding="utf-8")
    shown = text[:MOST_SCENE_CHARACTERS] + "\n# scene.yaml has the rest" * (len(text) > MOST_SCENE_CHARACTERS)
    return f"<details><summary>With every default</summary><pre>{escape(shown)}</pre></details>"


def page(run: Run) -> str:
    sections = {"Warnings": warnings(run), "Picture": picture(run), "Plots": plots(run), "Timings of the last job": timings(run),
                "Summary": table({key: run.summary[key] for key in FACTS if key in run.summary}), "Scene": scene(run)}
    name = escape(run.folder.resolve().name)
    return (f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><title>{name}</title><style>{STYLE}</style>\n'
            f"<h1>{name}</h1><p>{escape(headline(run))}</p>\n" + "".join(f"<h2>{title}</h2>{text}\n"
                                                                         for title, text in sections.items()))


def main() -> None:
    parser = argparse.ArgumentParser("talus report", description=__doc__)
    parser.add_argument("run", type=Path, help="a run's directory")
    parser.add_argument("-o", "--output", type=Path, help="by default report.html, in that directory")
    options = parser.parse_args()
    output = options.output or options.run / "report.html"
    try:
        output.write_text(page(Run(options.run)), encoding="utf-8")
    except (RunError, OSError, ValueError) as problem:
        parser.exit(2, f"talus report: {problem}\n")
    print(f"wrote {output}")
