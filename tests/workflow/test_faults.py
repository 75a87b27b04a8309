import os
import resource
import signal
import time
from functools import partial

import psutil
import pytest
from workflow.project import FIGURES, TABLES

from metabounds.pipeline import recovery

MODEL = "results/maml/paper/models/n6/runs1-1.npz"
TRAINING_LOG = "results/logs/meta_train/paper/n6_runs1-1.log"
SCORES = "results/maml/paper/scores.csv"
TABLE = TABLES[1]


def lose_a_run(project):
    """Make one training job due. Return the date of the other run, which is finished work."""
    for name in MODEL, TRAINING_LOG, SCORES, TABLE:
        (project.folder / name).unlink()
    for path in project.folder.glob("results/maml/paper/scores/*.json"):
        path.unlink()
    return finished_work(project)


def finished_work(project):
    return (project.folder / MODEL.replace("1-1", "0-0")).stat().st_mtime_ns


def running_job(project, snakemake):
    while not (project.folder / TRAINING_LOG).exists():
        assert snakemake.poll() is None, snakemake.communicate()[0]
        time.sleep(0.005)
    children = psutil.Process(snakemake.pid).children(recursive=True)
    return [child for child in children if "python" in child.name()][-1]


@pytest.mark.parametrize("fault", ["job killed", "all killed", "snakemake killed", "ctrl-c"])
def test_a_second_run_finishes_an_interrupted_one(built, project, fault):
    before = lose_a_run(project)
    # A test run in the background would pass its deafness to Ctrl-C on.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    snakemake = project.start(TABLE, start_new_session=True, preexec_fn=listen)
    job = running_job(project, snakemake)
    if fault == "job killed":
        job.kill()
    elif fault == "snakemake killed":
        snakemake.kill()
    else:
        os.killpg(snakemake.pid, signal.SIGINT if fault == "ctrl-c" else signal.SIGKILL)
    snakemake.communicate()
    assert not (project.folder / TABLE).exists()
    project.run(TABLE)
    assert (project.read(TABLE), finished_work(project)) == (built.read(TABLE), before)


def test_a_failed_write_shows_its_cause_and_leaves_no_file(built, project):
    lose_a_run(project)

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    output = project.run(TABLE, fails=True, preexec_fn=fill_the_disk)
    assert f"Could not make {MODEL}. OSError: [Errno 27] File too large" in output
    assert [path.name for path in (project.folder / MODEL).parent.glob("*.npz")] == ["runs0-0.npz"]
    project.run(TABLE)
    assert project.read(TABLE) == built.read(TABLE)


def test_a_truncated_intermediate_is_named_and_a_deleted_one_is_rebuilt(built, project):
    os.truncate(project.folder / SCORES, 120)
    assert f"{SCORES} is damaged" in project.run(TABLE, fails=True)
    (project.folder / SCORES).unlink()
    project.run(TABLE)
    assert project.read(TABLE) == built.read(TABLE)


def test_a_truncated_figure_is_named(project):
    os.truncate(project.folder / FIGURES[0], 120)
    assert f"{FIGURES[0]} is damaged" in project.run(*FIGURES)


def test_only_a_run_of_this_host_without_its_lock_counts_as_dead(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recovery.release_stale_locks()
    (marker,) = tmp_path.glob(".snakemake/metabounds-runs/[!.]*")
    assert not recovery.has_died(marker)
    assert recovery.has_died(marker.with_suffix(".0"))
    assert not recovery.has_died(marker.with_name("another-host.0"))


def test_bad_config_is_refused_before_any_job(fresh):
    output = fresh.run("--config", "maml={training: {batch: 9}}", fails=True)
    assert "training.batch (9) is larger than source_tasks (4)" in output
    assert "Traceback" not in output
    assert not (fresh.folder / "results").exists()


def test_a_diverged_run_is_reported_in_the_table(fresh):
    output = fresh.run(TABLE, "--config", "maml={runs: 1, inner: {learning_rate: 1000}}")
    assert "Run 0 diverged in training" in output
    assert fresh.read(TABLE)[0].splitlines()[1] == b"4,6,5,0.1,1,1,,,,"
