#!/usr/bin/env bash
# slurm.sh [KEY=VALUE...]  builds Figure 3 and the MAML preview through the Slurm profile, and
# compares them with a local run. The arguments change the config of both.
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# The cluster has its own network, mounts and processes, so all of it ends with this script.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
if [ "${1:-}" != --inside ]; then
    scratch=$(mktemp -d)
    unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" --inside "$scratch" "$@" &
    trap 'kill -KILL $! 2>/dev/null || true; rm -rf "$scratch"' EXIT
    wait $!
    exit
fi
cd "$2"
settings=("${@:3}")
export XDG_CACHE_HOME=$PWD/cache
ip link set lo up
ip address add 127.0.0.2/8 dev lo # without a second address, name look-up fails
mkdir -p /etc/slurm /run/munge state spool local cluster
mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs -o mode=755 tmpfs /run/munge
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=debug Nodes=ALL Default=YES State=UP
CONF
# Slurm 23.11 starts a cgroup plugin even if nothing uses it, and the one for v2 needs systemd.
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
mungekey --create --keyfile=munge.key
munged --force --key-file="$PWD/munge.key" --log-file="$PWD/munge.log" --seed-file="$PWD/seed"
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
timeout 60 srun true || { cat slurmctld.log slurmd.log && exit 1; }

ln -s "$VIRTUAL_ENV" env # Snakemake's jobs need a Python without a space in its path
build() {
    "$PWD/env/bin/python" -m snakemake --snakefile "$root/Snakefile" "$@" --config "${settings[@]}"
}
submit() {
    build "$@" --directory cluster --workflow-profile "$root/profiles/slurm" \
        --slurm-status-command squeue \
        --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2 >terminal 2>&1
}
build figures/figure3.pdf preview --directory local --quiet rules
submit figures/figure3.pdf preview || { cat terminal && exit 1; }
for table in figure3.csv preview/figure4.csv; do
    cmp {local,cluster}/results/tables/$table
done
jobs=$(squeue --noheader --states=completed | wc -l)
[ "$jobs" -ge 9 ] # the probe, six trainings, and at least two groups
[ "$(squeue --noheader --states=completed --format=%C | sort -u)" = 1 ] # none holds an idle CPU

# A job that fails on the cluster shows its cause where Snakemake was started.
model=results/maml/preview/models/n20/runs1-1.npz
truncate --size 100 "cluster/${model/models/training_tasks}"
if submit $model --force --retries 0; then exit 1; fi
grep "is damaged" terminal || { cat terminal && exit 1; }
echo "Slurm ran $jobs jobs, and its tables equal the local ones."
