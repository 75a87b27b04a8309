from metabounds.pipeline.fit_checks.jobs import FitCheckBranch

fit_checks = FitCheckBranch(settings)


rule calibration_table:
    """Check forecasts and intervals against studies that are simulated and refitted."""
    output:
        table=table("calibration", "Your own data"),
    log:
        "results/logs/calibration_table.log",
    benchmark:
        "results/benchmarks/calibration_table.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(400),
        runtime=per_attempt(15),
    params:
        launch=LAUNCH,
        job=fit_checks.calibration,
    shell:
        "{params.launch:q} {params.job:q} {log:q}"


rule benchmark_fitting:
    """Time the fit beside statsmodels, and beside lme4 where R has it."""
    output:
        table=table("fit_benchmark", "Your own data"),
    log:
        "results/logs/benchmark_fitting.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: ALL_CORES
    params:
        launch=LAUNCH,
        job=fit_checks.benchmark,
    shell:
        "{params.launch:q} {params.job:q} {log:q}"
