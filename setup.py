import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'"([\d.]+)"', (HERE / "sts_spark" / "model" / "version.py").read_text())[0]
NEURAL = ["huggingface-hub>=0.23", "onnx>=1.16", "onnxruntime>=1.22"]
CLUSTER = ["venv-pack2>=0.4"]

setup(
    name="sts-spark",
    version=VERSION,
    description="Semantic textual similarity on a laptop or a Spark cluster",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    license_files=["LICENSE", "NOTICE"],
    python_requires=">=3.11,<3.14",
    packages=find_packages(include=["sts_spark*"]),
    package_data={"": ["py.typed", "*.npz", "*.txt", "*.sha256", "*.html", "data/*"]},
    entry_points={"console_scripts": ["sts-spark = sts_spark.cli:main"]},
    install_requires=[
        "filelock>=3.12",
        "gensim>=4.4,<4.5",
        "jinja2>=3.1",
        "nltk>=3.9",
        "numba>=0.61,<0.69",
        "numpy>=2",
        "pandas>=2.2",
        "openpyxl>=3.1",
        "platformdirs>=4",
        "pooch>=1.8",
        "pyarrow>=18",
        "pyspark>=3.5.3,<5",
        "PyStemmer>=3,<4",
        "safetensors>=0.4",
        "scipy>=1.13",
        "setuptools; python_version >= '3.12'",  # PySpark 3.5 imports distutils.
        "smart-open>=7.0.1",  # gensim's. 7.0.0 does not import.
        "tokenizers>=0.20,<1",  # WordLlama's. 1.0 breaks the neural methods.
        "wcwidth>=0.2.13",
        "wordllama>=0.3.9,<0.5",
    ],
    extras_require={
        "neural": NEURAL,
        "torch": ["huggingface-hub>=0.23", "sentence-transformers>=3"],
        "connect": ["pyspark[connect]>=4"],
        "cluster": CLUSTER,
        "parse": ["spacy>=3.8"],
        "test": [
            *NEURAL,
            *CLUSTER,
            "hypothesis",
            "import-linter>=2.18",
            "mypy",
            "polars",
            "psutil",
            "pytest",
            "ruff",
            "sacremoses>=0.2",
        ],
        "bench": [
            *NEURAL,
            "babel",
            "pint",
            "matplotlib",
            "model2vec",
            "polars",
            "psutil",
            "sacremoses>=0.2",
            "scikit-learn",
            "semhash",
            "sparse-dot-topn",
        ],
    },
)
