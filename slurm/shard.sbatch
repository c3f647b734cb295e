#!/usr/bin/env bash
#SBATCH --job-name=flipmix-shard
#SBATCH --requeue
#SBATCH --open-mode=append
#
# One task of the array. Slurm starts a requeued script from its top, and flipmix then resumes.
#
#   shard.sbatch PROGRAM SHARDS FOLDER COMMAND [FLAG...]
set -euo pipefail
program=$1 shards=$2 folder=$3
shift 3

# Vulkan ignores CUDA_VISIBLE_DEVICES and may show every card of the node. So a task that was given
# a GPU names it by its PCI address, and any other task keeps to the CPU.
device=(--backend cpu)
if [[ -n ${SLURM_JOB_GPUS:-} ]]; then
  card=${CUDA_VISIBLE_DEVICES:-}
  card=${card%%,*}
  if [[ -z $card ]]; then
    cause="this script finds only NVIDIA cards; see docs/clusters.md"
  elif [[ $card == MIG-* ]]; then
    cause="$card is a MIG slice, and those have no Vulkan"
  elif ! address=$(nvidia-smi --id="$card" --query-gpu=pci.bus_id --format=csv,noheader); then
    cause="nvidia-smi gives no address for the card $card"
  elif ! cause=$("$program" run --n 1 --chains 1 --backend gpu --device "$address" 2>&1 >/dev/null); then
    cause="Vulkan cannot use the card at $address, which may be in MIG mode or lack the driver: $cause"
  else
    device=(--device "$address")
    cause=
  fi
  [[ -z $cause ]] || echo "warning: this task was given a GPU but runs on the CPU, as $cause" >&2
fi

exec "$program" "$@" "${device[@]}" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$folder/shards/$SLURM_ARRAY_TASK_ID"
