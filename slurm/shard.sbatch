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
  : "${CUDA_VISIBLE_DEVICES:?this script finds only NVIDIA cards; see docs/clusters.md}"
  device=(--device "$(nvidia-smi --id="${CUDA_VISIBLE_DEVICES%%,*}" --query-gpu=pci.bus_id --format=csv,noheader)")
fi

exec "$program" "$@" "${device[@]}" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$folder/shards/$SLURM_ARRAY_TASK_ID"
