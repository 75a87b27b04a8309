"""Run one step: launch.py JOB LOG [INPUT...] --to OUTPUT..."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    # Load the copy of the package whose digest the job carries, also in a conda environment.
    spec = spec_from_file_location("metabounds", Path(__file__).parents[1] / "__init__.py")
    assert spec
    assert spec.loader
    sys.modules["metabounds"] = package = module_from_spec(spec)
    spec.loader.exec_module(package)

    from metabounds.steps.runner import main

    sys.exit(main(sys.argv[1:]))
