#!/usr/bin/env bash
# Install a built wheel in a clean environment, and use it far from the checkout.
# Start it as: envs/run --all tests/deployment/wheel.sh
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
python -m build --outdir "$scratch/dist" "$root" >/dev/null
python -m venv --without-pip "$scratch/an env"
python "$root/envs/install.py" "$scratch/an env" \
    --constraint "$root/envs/requirements.txt" "$scratch"/dist/*.whl
export PATH="$scratch/an env/bin:$PATH"

metabounds init "$scratch/my study"
cd "$scratch/my study"
snakemake figures/figure1.pdf results/tables/notation.tex --logger metabounds --quiet rules
metabounds trace figures/figure1.pdf --json | grep '"step": "linear\.'
python - "$root/results/reference/figure1.csv" <<'PYTHON'
import sys

import pandas as pd
from metabounds.project import ROOT

assert ROOT.name == "bundle" and (ROOT / "results/reference/settings.json").is_file()
pd.testing.assert_frame_equal(pd.read_csv("results/tables/figure1.csv"), pd.read_csv(sys.argv[1]))
PYTHON
echo "The wheel works."
