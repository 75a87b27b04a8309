#!/usr/bin/env bash
# Install a built wheel in a clean environment, and use it far from the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
builder=$scratch/builder/bin/python
"${PYTHON:-python3}" -m venv "$scratch/builder"
"$builder" -m pip install --quiet --constraint "$root/envs/requirements-all.txt" build
"$builder" -m build --outdir "$scratch/dist" "$root" >/dev/null
"$builder" -m venv "$scratch/an env"
export PATH="$scratch/an env/bin:$PATH"
python -m pip install --quiet --constraint "$root/envs/requirements.txt" "$scratch"/dist/*.whl

metabounds init "$scratch/my study"
cd "$scratch/my study"
snakemake figures/figure3.pdf results/tables/notation.tex --quiet rules
metabounds trace figures/figure3.pdf | grep linear.simulate
python - "$root/results/reference/figure3.csv" <<'PYTHON'
import sys

import pandas as pd
from metabounds.project import ROOT

assert ROOT.name == "bundle" and (ROOT / "results/reference/settings.json").is_file()
pd.testing.assert_frame_equal(pd.read_csv("results/tables/figure3.csv"), pd.read_csv(sys.argv[1]))
PYTHON
echo "The wheel works."
