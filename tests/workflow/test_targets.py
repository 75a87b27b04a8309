import json
import re

import pandas as pd
import pytest
from maml.cases import needs_learn2learn
from workflow.project import TABLES

from metabounds.pipeline.digest import reachable_code


def test_every_target_builds_and_its_digest_covers_the_code_that_it_loaded(project):
    targets = "all", "studies", "datasets", "results/tables/calibration.csv"
    project.run(*targets)
    records = [json.loads(path.read_bytes()) for path in project.folder.rglob(".provenance/*.json")]
    assert len({record["step"] for record in records}) > 25
    for record in records:
        step = f"metabounds.pipeline.{record['step']}"
        digested = reachable_code("metabounds.pipeline.launch", step, *record["imports"])
        assert set(record["modules"]) <= set(digested), record["step"]
        assert "torch" not in record["versions"]
    project.run(*targets, "--report", "report.html")
    page = (project.folder / "report.html").read_text()
    assert all(name in page for name in ["claims.csv", "grunfeld.png", "Against the publication"])


@needs_learn2learn
def test_learn2learn_runs_the_same_workflow_in_blocks(built, project):
    project.run(TABLES[1], "--config", "maml={engine: learn2learn, runs_per_job: 2}")
    record = project.read("results/maml/paper/models/n6/.provenance/runs0-1.npz.json")[0]
    assert json.loads(record)["versions"]["learn2learn"] == "0.2.0"
    native, theirs = (pd.read_csv(each.folder / TABLES[1]) for each in (built, project))
    pd.testing.assert_frame_equal(native, theirs, rtol=1e-4)


def test_the_bare_command_says_how_long_the_grid_takes(fresh):
    process = fresh.start(
        "--config", "maml={runs: 1, training: {epochs: 1000000}, source_points: [500]}"
    )
    notice = next(line for line in process.stdout if re.match("The MAML grid|(local)?rule", line))
    process.kill()
    process.communicate()
    assert re.search(r"roughly \d+ minutes.*snakemake preview", notice)


@pytest.mark.parametrize("flags", [("--profile", "site"), ("-j", "7")])
def test_the_default_profile_leaves_the_cores_to_others(fresh, flags):
    (fresh.folder / "site").mkdir()
    (fresh.folder / "site" / "config.yaml").write_text("cores: 7\n")
    assert "Provided cores: 7" in fresh.run("results/tables/notation.csv", *flags)


def test_another_workflow_imports_ours_under_a_prefix(built, fresh):
    (fresh.folder / "Theirs").write_text(
        'module ours:\n    snakefile: "Snakefile"\n    config: config\n    prefix: "meta"\n\n'
        "use rule * from ours as meta_*\n"
    )
    fresh.run("--snakefile", "Theirs", *(f"meta/{table}" for table in TABLES))
    assert fresh.read(*(f"meta/{table}" for table in TABLES)) == built.read(*TABLES)
    assert not (fresh.folder / "results").exists()
