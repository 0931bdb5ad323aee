#!/usr/bin/env bash
# Screens the nodes of an allocation, and says how to drain the bad ones. Ask for a task for each GPU:
#
#   sbatch --nodes 64 --ntasks-per-node 4 --gpus-per-node 4 screen.sbatch --backend cuda
#
# Words after the script's name are flags of CoMD, and override those below. COMD names the program,
# and SLURM_MPI_TYPE how srun starts its MPI. With DRAIN=yes the nodes are drained, which takes an
# operator's rights.
#SBATCH --job-name=comd-screen
#SBATCH --exclusive
#SBATCH --time=30
set -euo pipefail

stem=screen-$SLURM_JOB_ID
status=0
# Since Slurm 22.05, srun no longer takes this count from sbatch by itself.
srun ${SLURM_CPUS_PER_TASK:+--cpus-per-task "$SLURM_CPUS_PER_TASK"} \
  "${COMD:-CoMD}" -e -x 100 -y 100 -z 100 --screen --duration 600 \
  --no-yaml --json "$stem.json" --drain-list "$stem.drain" "$@" || status=$?
[[ -s $stem.drain ]] || exit "$status"

# Slurm's name for a node need not be its host name.
nodes=$(sinfo --noheader --Node --format '%n %N' | sort -u)
mapfile -t hosts <"$stem.drain"
if ((${#hosts[@]} > 1 && ${#hosts[@]} == SLURM_JOB_NUM_NODES)); then
  echo "No node was cleared, so none is drained: check the flags first."
  DRAIN=no
fi
for host in "${hosts[@]}"; do
  node=$host
  while read -r known name; do
    if [[ ${known%%.*} == "${host%%.*}" ]]; then node=$name; fi
  done <<<"$nodes"
  drain=(scontrol update "NodeName=$node" State=DRAIN "Reason=comd-$stem")
  echo "${drain[*]@Q}"
  if [[ ${DRAIN:-no} == yes ]]; then "${drain[@]}"; fi
done
exit "$status"
