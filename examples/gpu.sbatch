#!/bin/bash
# One part of a GRM for each task of srun, on its own GPU, and then the merge:
#   sbatch gpu.sbatch biobank --mbfile chromosomes.txt --maf 0.01
#SBATCH --job-name=bedgram
#SBATCH --ntasks=4
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=4G
#SBATCH --time=2:00:00
set -e
out=$1
shift

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" bedgram grm "$@" --device cuda --part slurm --out "$out"
bedgram merge "$out" --delete-parts
