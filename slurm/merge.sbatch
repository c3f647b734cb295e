#!/usr/bin/env bash
#SBATCH --job-name=flipmix-merge
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Joins the shards. It can be run again: a merge may replace an earlier one of the same chains.
#
#   merge.sbatch PROGRAM FOLDER
set -euo pipefail
exec "$1" merge "$2"/shards/* --out "$2/merged"
