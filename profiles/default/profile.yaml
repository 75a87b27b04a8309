cores: all
# Snakemake judges a larger input by its date alone, so touching it would rerun jobs.
max-checksum-file-size: 4000000000
rerun-incomplete: true
scheduler: greedy
