# Snakemake lays this profile over any other, so it sets the cores only if nobody else might.
__use_yte__: true
__definitions__:
  - import os, sys
  - flags = [word for word in sys.argv if word.startswith(("--profile", "--jobs", "-j"))]
?if not flags and "SNAKEMAKE_PROFILE" not in os.environ:
  cores: all
# Snakemake judges a larger input by its date alone, so touching it would rerun jobs.
max-checksum-file-size: 4000000000
rerun-incomplete: true
scheduler: greedy
