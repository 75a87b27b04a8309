# snakemake --workflow-profile profiles/slurm. Set these two, or leave them to Slurm's defaults.
default-resources:
  # slurm_partition: batch
  # slurm_account: my_project
  mem_mb: 500
  runtime: 10

# With maml.device set to cuda, each training job asks for one GPU. To send those elsewhere:
# set-resources:
#   meta_train: {slurm_partition: gpu}

executor: slurm
jobs: 100
retries: 2  # each with more memory and time
show-failed-logs: true  # a job's own terminal is on another machine
latency-wait: 60
# slurm-status-command: squeue  # only for a cluster without an accounting database

# Jobs of a few seconds share a Slurm job. Still shorter ones run locally.
cores: 1  # for each Slurm job: the plugin runs a group's members one after another
local-cores: 2
groups: {evaluate: scores, exact_risk: risks, monte_carlo_risk: risks}
group-components: {scores: 6, risks: 10}

rerun-incomplete: true
scheduler: greedy
