import subprocess

import pytest
from filelock import FileLock
from workflow.project import FIGURES, Project, command, environment


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left alone with one at the end."""
    longest = "test_targets.py", "test_campaign.py", "test_faults.py"
    items.sort(key=lambda item: item.path.name not in longest)


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """Figures 3 and 4, built once for all workers, under a path with a space.

    This is no fork, so its sets have another order than those of every later run.
    """
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "built project"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            Project.clone(folder)
            build = command("--cores", "2", *FIGURES)
            subprocess.run(build, cwd=folder, env=environment(), check=True)
    return Project(folder)


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "a copy")


@pytest.fixture
def fresh(built, tmp_path):
    """Nothing is built here, but the modules are compiled."""
    return Project.clone(tmp_path / "a clone", built.folder)
