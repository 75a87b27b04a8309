import pytest
from filelock import FileLock
from workflow.project import FIGURES, Project


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """Figures 3 and 4, built once for all workers, under a path with a space."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "built project"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            Project.clone(folder).run("--cores", "2", *FIGURES)
    return Project(folder)


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "a copy")


@pytest.fixture
def fresh(tmp_path):
    return Project.clone(tmp_path / "a clone")
