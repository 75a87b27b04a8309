# Snakemake lays this profile over any other, so it describes this machine only if none is named.
__use_yte__: true
__definitions__:
  - import os, sys
  - from importlib.util import find_spec
  - flags = [word for word in sys.argv if word.startswith(("--profile", "--jobs", "-j"))]
?if not flags and "SNAKEMAKE_PROFILE" not in os.environ:
  cores: all
  resources: {gpu: 1}  # without a total, one training for each core would start on the first GPU
  ?if find_spec("snakemake_logger_plugin_metabounds"):
    logger: metabounds  # a progress bar, on a terminal
rerun-incomplete: true
scheduler: greedy
