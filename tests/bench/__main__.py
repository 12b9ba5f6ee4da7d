"""`make bench`, or `make bench ARGS="learners memory"` for some sections. Run nothing else meanwhile."""

import os
import platform
import sys

from llvmlite import binding

from tests.bench import answers, classroom, growth, lasso, learners, order, slider, studies, trust

SECTIONS = {
    "first": answers.first_call,
    "answers": answers.real_tables,
    "learners": learners.against_bnlearn,
    "assess": trust.assessing,
    "curves": trust.curves,
    "workers": trust.on_more_workers,
    "sizes": trust.as_it_grows,
    "avx2": learners.without_avx512,
    "order": order.order,
    "python": learners.against_python,
    "lasso": lasso.against_qgraph,
    "slider": slider.slider,
    "classroom": classroom.classroom,
    "growth": growth.growth,
    "memory": growth.memory,
    "studies": studies.studies,
}

if __name__ == "__main__":  # Dask's workers import this module
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"There is no section {unknown.pop()!r}. The sections are: {' '.join(SECTIONS)}")
    vectors = "with" if binding.get_host_cpu_features().get("avx512vpopcntdq") else "without"
    print(
        f"{os.cpu_count()} cores, {binding.get_host_cpu_name()} {vectors} AVX-512, Python "
        f"{platform.python_version()}"
    )
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name]()
