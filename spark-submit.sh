#!/usr/bin/env bash
# Run a job on any Spark master:  ./spark-submit.sh [--pack-env] [spark options] JOB [job arguments]
#
# The package is zipped and shipped with the job. With --pack-env, so is the Python environment.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fail() {
  echo "spark-submit.sh: $1" >&2
  exit 2
}

python=${PYSPARK_DRIVER_PYTHON:-}
if [[ -z $python && -n ${PYSPARK_PYTHON:-} ]]; then python=$(command -v "$PYSPARK_PYTHON") || true; fi
if [[ -z $python ]]; then
  python=$(command -v python3) || fail "No python3 on PATH. Install Python 3.11 to 3.13."
  if [[ -z ${VIRTUAL_ENV:-} && -x $here/.venv/bin/python ]]; then python=$here/.venv/bin/python; fi
fi

options=() ours=() profile="" py_files="" archives="" mode="" pack_env=false has_master=false
while [[ ${1:-} == -* ]]; do
  if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
  case $1 in
    -h | --help) set -- && break ;;
    --pack-env) pack_env=true && shift && continue ;;
    --load-spark-defaults) shift && continue ;;
    -v | --verbose | --supervise) options+=("$1") && shift && continue ;;
  esac
  [[ $# -ge 2 ]] || fail "$1 needs a value."
  case $1=$2 in
    --py-files=*) py_files=",$2" ;;
    --archives=*) archives=$2 ;;
    --properties-file=*) has_master=true profile=$2 ;;
    --deploy-mode=* | *=spark.submit.deployMode=*) mode=${2##*=} && options+=("$1" "$2") ;;
    --master=local | --master=local\[*) options+=("$1" "$2") ;;
    --master=* | *=spark.master=*) has_master=true && options+=("$1" "$2") ;;
    *) options+=("$1" "$2") ;;
  esac
  shift 2
done

job=${1:-}
script=$here/jobs/${job//-/_}.py
if [[ ! -f $script ]]; then
  known=$(cd "$here/jobs" && echo ./*.py | sed 's|\./||g; s/\.py//g; s/_/-/g')
  fail "Usage: spark-submit.sh [--pack-env] [spark options] JOB [job arguments]. JOB is one of: $known"
fi
shift
[[ -z $profile || -r $profile ]] || fail "Cannot read $profile."

if ! $has_master && [[ -z ${SPARK_HOME:-}${SPARK_CONF_DIR:-}${MASTER:-} ]]; then
  profile=$here/conf/local.conf
  export SPARK_LOCAL_IP=127.0.0.1
  pack_env=false # There is nowhere to ship it.
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$python" -c 'import pyspark, numba' 2>/dev/null || fail "$python lacks the dependencies. Run: make install"
spark_home=$(PYTHONPATH=$here "$python" -m scripts.prepare_submit "$scratch" "$pack_env")

# Spark reads a profile instead of the site's defaults, so it gets both in one. The later line wins.
properties=$scratch/properties site=${SPARK_CONF_DIR:-$spark_home/conf}/spark-defaults.conf
{
  if [[ -f $site ]]; then cat "$site" && printf '\n\n'; fi
  if [[ -n ${PYSPARK_PYTHON:-} ]]; then echo "spark.pyspark.python $PYSPARK_PYTHON"; fi
  if [[ -n $profile ]]; then cat "$profile"; fi
} >"$properties"
mode=${mode:-$(sed -n 's/^ *spark\.submit\.deployMode[ =:[:space:]]*\([a-z]*\).*/\1/p' "$properties" | tail -n 1)}

if $pack_env; then
  archives=$scratch/environment.tar.gz#environment${archives:+,$archives}
  ours+=(--conf spark.pyspark.python=./environment/bin/python)
fi
if [[ $mode == cluster ]]; then
  unset PYSPARK_DRIVER_PYTHON # No path of this machine's means anything there.
else
  # Spark would merge the job's messages into its results, so they go round it through a pipe.
  mkfifo "$scratch/messages"
  cat "$scratch/messages" >&2 &
  exec 3>"$scratch/messages"
  printf '#!/usr/bin/env bash\nexec %q "$@" 2>%q\n' "$python" "$scratch/messages" >"$scratch/python"
  chmod +x "$scratch/python"
  # Without this, spark.pyspark.python would choose the driver's Python too.
  ours+=(--conf "spark.pyspark.driver.python=$scratch/python")
  export PYSPARK_PYTHON=${PYSPARK_PYTHON:-$python}
  if [[ -z ${STS_SPARK_LOG:-} ]]; then
    export SPARK_SUBMIT_OPTS="-Dlog4j2.configurationFile=$here/conf/log4j2.properties ${SPARK_SUBMIT_OPTS:-}"
  fi
fi

SPARK_HOME=$spark_home "$spark_home/bin/spark-submit" --properties-file "$properties" \
  ${ours[@]+"${ours[@]}"} ${options[@]+"${options[@]}"} \
  ${archives:+--archives "$archives"} --py-files "$scratch/sts_spark.zip$py_files" "$script" "$@" 3>&- &
submitted=$!
trap 'kill "$submitted"' INT TERM
status=0
wait "$submitted" || status=$?
exec 3>&-
wait
exit "$status"
