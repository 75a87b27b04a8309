wildcard_constraints:
    name=r"\w[\w-]*",


rule example_data:
    """Write the Grunfeld investment data, which statsmodels ships."""
    output:
        EXAMPLE_FILE,
    log:
        "results/logs/example_data.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("tasks.example"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule fit_dataset:
    """Fit the model to a user's table."""
    input:
        datasets.file,
    output:
        "results/tables/datasets/{name}/model.json",
        table("datasets/{name}/coefficients", "Your own data"),
        "results/tables/datasets/{name}/fits.csv",
    log:
        "results/logs/fit_dataset/{name}.log",
    benchmark:
        "results/benchmarks/fit_dataset/{name}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(1500),
        runtime=per_attempt(10),
    params:
        launch=LAUNCH,
        job=job("tasks.fit", datasets.fit),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule backtest_dataset:
    """Measure the error on tasks that are left out."""
    input:
        datasets.file,
    output:
        table("datasets/{name}/backtest", "Your own data"),
        reported(
            "results/tables/datasets/{name}/findings.txt",
            "datasets/{name}/findings",
            "Your own data",
            "text",
        ),
    log:
        "results/logs/backtest_dataset/{name}.log",
    benchmark:
        "results/benchmarks/backtest_dataset/{name}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(2000),
        runtime=per_attempt(20),
    params:
        launch=LAUNCH,
        job=job("tasks.backtest", datasets.backtest),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule plan_dataset:
    """Forecast the error of other studies."""
    input:
        "results/tables/datasets/{name}/model.json",
    output:
        table("datasets/{name}/plan", "Your own data"),
        reported(
            "results/tables/datasets/{name}/advice.txt",
            "datasets/{name}/advice",
            "Your own data",
            "text",
        ),
    log:
        "results/logs/plan_dataset/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("tasks.plan", datasets.plan),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule dataset_figure:
    """Draw the fits, the backtest and the plan."""
    input:
        multiext("results/tables/datasets/{name}/", "fits.csv", "backtest.csv", "plan.csv"),
    output:
        figure("datasets/{name}", "Your own data"),
    log:
        "results/logs/dataset_figure/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("tasks.draw", datasets.labels),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule calibration_table:
    """Check forecasts and intervals against studies that are simulated and refitted."""
    output:
        table("calibration", "Your own data"),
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
        job=job("tasks.calibration", seed=settings.seed, **settings.calibration.model_dump()),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule benchmark_fitting:
    """Time the fit beside statsmodels, and beside lme4 where R has it."""
    output:
        table("fit_benchmark", "Your own data"),
    log:
        "results/logs/benchmark_fitting.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: ALL_CORES
    params:
        launch=LAUNCH,
        job=job("tasks.benchmark", seed=settings.seed),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule datasets:
    """The figure of each table under `datasets` in the config."""
    input:
        expand("figures/datasets/{name}.pdf", name=settings.datasets),
