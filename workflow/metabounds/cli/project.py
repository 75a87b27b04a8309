"""`metabounds init` and `metabounds trace`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from metabounds.cli.output import JsonFlag, print_json, print_table, print_text
from metabounds.files import replacing
from metabounds.pipeline.provenance import read_record, verified_digest
from metabounds.project import ROOT

SNAKEFILE = b"""# The rules come from the installed metabounds. Settings are in config.yaml.
from metabounds.project import SNAKEFILE


configfile: "config.yaml"


include: SNAKEFILE
"""
IGNORED = b".snakemake/\nfigures/\nresults/*\n!results/reference/\n"


def init(folder: Annotated[Path, Argument(help="It is made if it does not exist.")]) -> None:
    """Start a project: a Snakefile, a commented config and the profiles."""
    copied = [ROOT / "config.yaml", *sorted(ROOT.glob("profiles/*/profile.yaml"))]
    contents = {Path("Snakefile"): SNAKEFILE, Path(".gitignore"): IGNORED}
    contents |= {path.relative_to(ROOT): path.read_bytes() for path in copied}
    for name, content in contents.items():
        path = folder / name
        if path.exists() or path.is_symlink():
            print_text(f"Kept your {path}")
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
        print_text(f"Wrote {path}")
    print_text("In that folder, try: snakemake figures/figure3.pdf")


def lineage(result: Path) -> dict[str, Any]:
    """The records of a result and of all that went into it, nearest first."""
    verified_digest(result)
    records, waiting = {}, [str(result)]
    for name in waiting:
        if name not in records and (record := read_record(Path(name))):
            records[name] = record
            waiting += records[name]["inputs"]
    if not records:
        raise ValueError(f"{result} has no record: the workflow did not make it here.")
    return records


def seed_of(settings: dict[str, Any]) -> str:
    """A step's seed may lie in one of its settings, such as a sampler."""
    nested = (seed_of(part) for part in settings.values() if isinstance(part, dict))
    return str(settings.get("seed", next(filter(None, nested), "")))


def trace(
    result: Annotated[Path, Argument(help="A figure or table. Run this where snakemake ran.")],
    as_json: JsonFlag = False,
) -> None:
    """Show the steps, seeds, code digests and package versions behind a result."""
    records = lineage(result)
    if as_json:
        print_json(records)
        return
    steps: dict[tuple[str, ...], int] = {}
    for record in records.values():
        versions = ", ".join(" ".join(pair) for pair in record["versions"].items())
        step = record["step"], seed_of(record["settings"]), record["code"], versions
        steps[step] = steps.get(step, 0) + 1
    rows = [[files, *step] for step, files in steps.items()]
    print_table(["Files", "Step", "Seed", "Code digest", "Versions"], rows)
    print_text("--json adds every file's settings and checksum.")
