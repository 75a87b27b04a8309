"""Run one step: launch.py [input.NAME=PATH...] [output.NAME=PATH...] JOB LOG"""

import gc
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    # Load the copy of the package whose digest the job carries, also in a conda environment.
    spec = spec_from_file_location("metabounds", Path(__file__).parents[1] / "__init__.py")
    assert spec
    assert spec.loader
    sys.modules["metabounds"] = package = module_from_spec(spec)
    spec.loader.exec_module(package)

    from metabounds.pipeline.runner import main

    status = main(sys.argv[1:])
    gc.freeze()  # spares the last collection, a fifth of a short job
    sys.exit(status)
