"""For `spark-submit.sh`: check Java, pack what is to be shipped, and print Spark's home."""

import sys
import zipfile
from pathlib import Path

from pyspark.find_spark_home import _find_spark_home

from sts_spark.errors import StsError
from sts_spark.spark.session import check_java

ROOT = Path(__file__).parent.parent


def zip_package(target: Path) -> None:
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        for path in sorted((ROOT / "sts_spark").rglob("*")):
            if "__pycache__" not in path.parts:
                archive.write(path, path.relative_to(ROOT))


def pack_environment(target: Path) -> None:
    """Spark brings its own PySpark. The executors need this Python at the same path."""
    try:
        import venv_pack
    except ImportError:
        raise StsError("--pack-env needs an extra. Run: pip install '.[cluster]'") from None
    try:
        environment = venv_pack.Env(sys.prefix).exclude("*/site-packages/pyspark/*")
        environment.pack(str(target), compress_level=1)
    except venv_pack.VenvPackException as error:
        raise StsError(f"--pack-env could not pack {sys.prefix}: {error}") from None


def main(scratch: str, pack: str) -> None:
    try:
        check_java()
        zip_package(Path(scratch) / "sts_spark.zip")
        if pack == "true":
            pack_environment(Path(scratch) / "environment.tar.gz")
    except StsError as error:
        sys.exit(f"spark-submit.sh: {error}")
    print(_find_spark_home())


if __name__ == "__main__":
    main(*sys.argv[1:])
