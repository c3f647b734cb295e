#!/usr/bin/env bash
# Runs slurm/submit against a real Slurm of one node, and requeues a task on the way.
# It needs root, for a network namespace of its own, and Debian's slurm-wlm, munge and iproute2.
#
#   FLIPMIX=target/debug/flipmix tests/slurm.sh
set -euo pipefail
[[ ${1:-} == --isolated ]] || exec unshare --net "$0" --isolated
FLIPMIX=$(realpath "$FLIPMIX")
submit=$(realpath "$(dirname "$0")/../slurm/submit")
work=$(mktemp -d)
cd "$work"

finish() {
  local status=$?
  [[ $status == 0 ]] || tail -n 15 ./*.log ./*/logs/*.log >&2 || true
  jobs -p | xargs -r kill
  wait
  rm -rf "$work"
  exit "$status"
}
trap finish EXIT

eventually() {
  for _ in {1..900}; do
    "$@" && return
    sleep 0.2
  done
  echo "never happened: $*" >&2
  return 1
}

start_cluster() {
  local node
  node=$(hostname --short)
  # Slurm's name lookups need an address besides 127.0.0.1.
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo
  chmod 755 .
  mkdir state spool
  export SLURM_CONF=$work/slurm.conf
  printf '%s\n' >"$SLURM_CONF" ClusterName=flipmix SlurmUser=root "SlurmctldHost=$node(127.0.0.1)" \
    "AuthInfo=socket=$work/munge.socket,cred_expire=5" CommunicationParameters=NoCtldInAddrAny,NoInAddrAny \
    "StateSaveLocation=$work/state" "SlurmdSpoolDir=$work/spool" \
    "SlurmctldPidFile=$work/controller.pid" "SlurmdPidFile=$work/node.pid" \
    ProctrackType=proctrack/linuxproc SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
    SchedulerParameters=sched_interval=1,batch_sched_delay=0 SlurmdParameters=config_overrides \
    "NodeName=$node NodeAddr=127.0.0.1 CPUs=2" "PartitionName=all Nodes=ALL"
  mungekey --keyfile munge.key
  munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" &>munge.log &
  eventually test -S munge.socket
  slurmctld -D &>controller.log &
  slurmd -D &>node.log &
  eventually is_idle
}

is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
is_queue_empty() { [[ -z $(squeue --noheader) ]]; }
digest() { grep '"digest"'; }

start_cluster
folder="my 100% run"
command=(run --n 1024 --steps 1e5 --chains 3e5 --seed 1)
ids=$("$submit" 3 "$folder" --cpus-per-task=1 --partition all -- "${command[@]}")
eventually grep -qs '"backend"' "$folder/shards/0/result.json"
scontrol requeue "${ids% *}_0"
eventually is_queue_empty
grep -q 'resuming with [1-9]' "$folder/logs/shard-0.log"
grep -q ', 1 thread)' "$folder/logs/shard-1.log"
[[ $(digest <"$folder/merged/summary.json") == $("$FLIPMIX" "${command[@]}" --json 2>/dev/null | digest) ]]

# This cluster has no GPU, so stand-ins show which card a task would ask for.
mkdir bin
printf '#!/bin/sh\necho "address-of$''1"\n' >bin/nvidia-smi
chmod +x bin/nvidia-smi
asked=$(PATH=$work/bin:$PATH SLURM_JOB_GPUS=3 CUDA_VISIBLE_DEVICES=1 SLURM_ARRAY_TASK_ID=0 \
  bash "$(dirname "$submit")/shard.sbatch" echo 2 out run)
[[ $asked == "run --device address-of--id=1 --shard 0/2 --out out/shards/0" ]]
SLURM_JOB_GPUS=3 CUDA_VISIBLE_DEVICES=MIG-7 SLURM_ARRAY_TASK_ID=0 \
  bash "$(dirname "$submit")/shard.sbatch" echo 2 out run >mig.log 2>&1
grep -q 'MIG slice' mig.log
grep -q 'run --backend cpu' mig.log

# A stand-in for sbatch takes the array and refuses the merge.
printf '#!/bin/sh\ncase $''2 in --array*) echo 77 ;; *) exit 1 ;; esac\n' >bin/sbatch
chmod +x bin/sbatch
[[ $(PATH=$work/bin:$PATH "$submit" 2 refused -- run --seed 1 2>refused.log) == 77 ]]
grep -q 'merge was refused' refused.log
echo "Slurm: a requeued array gave the digest of one whole run."
