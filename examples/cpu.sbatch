#!/bin/bash
# One part of a GRM for each task of an array. Its arguments are those of `bedgram grm`:
#   job=$(sbatch --parsable cpu.sbatch --mbfile chromosomes.txt --format grm-sp --out biobank)
#   sbatch --dependency=afterok:$job --wrap "bedgram merge biobank"
#SBATCH --job-name=bedgram
#SBATCH --array=1-20
#SBATCH --cpus-per-task=32
#SBATCH --mem=48G
#SBATCH --time=4:00:00
#SBATCH --requeue

# Threads and memory follow the allocation. A task that is requeued, or submitted again, goes on
# from its last whole band.
exec bedgram grm "$@" --device cpu --part slurm
