rule score_checkpoints:
    """Score every run at each of its checkpoints."""
    input:
        maml.model_files,
        maml.test_files,
    output:
        "results/maml/{experiment}/histories/n{n}_k{k}.json",
    log:
        "results/logs/score_checkpoints/{experiment}/n{n}_k{k}.log",
    benchmark:
        "results/benchmarks/score_checkpoints/{experiment}/n{n}_k{k}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(800),
        runtime=per_attempt(5),
    params:
        launch=LAUNCH,
        job=job("maml.history", maml.history),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule learning_table:
    """List the learning curves of the paper's runs."""
    input:
        maml.history_files("paper"),
    output:
        table("maml_learning", "Checks on MAML"),
    log:
        "results/logs/learning_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.collect"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule baselines_table:
    """Compare MAML with no adaptation and with ordinary pre-training."""
    input:
        "results/maml/paper/scores.csv",
        "results/maml/pretraining/scores.csv",
    output:
        table("maml_baselines", "Checks on MAML"),
    log:
        "results/logs/baselines_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.baselines"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule fits_table:
    """Record a few fits before and after adaptation."""
    input:
        maml.example_files(),
    output:
        table("maml_fits", "Checks on MAML"),
    log:
        "results/logs/fits_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.fits", **maml.adaptation("paper")),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule diagnostics_figure:
    """Draw learning curves, baselines and fits."""
    input:
        expand("results/tables/maml_{part}.csv", part=["learning", "baselines", "fits"]),
    output:
        figure("maml_diagnostics", "Checks on MAML"),
    log:
        "results/logs/diagnostics_figure.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="maml_diagnostics"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule sensitivity_table:
    """Vary what the paper leaves unstated."""
    input:
        expand("results/maml/sensitivity-{name}/scores.csv", name=settings.sensitivity.variants),
    output:
        table("maml_sensitivity", "Checks on MAML"),
    log:
        "results/logs/sensitivity_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job(
            "maml.sensitivity",
            maml.sensitivity,
            resource="workflow/resources/published_values.csv",
        ),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule sensitivity_figure:
    """Draw each variant's floor."""
    input:
        "results/tables/maml_sensitivity.csv",
    output:
        figure("maml_sensitivity", "Checks on MAML"),
    log:
        "results/logs/sensitivity_figure.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("draw", plot="maml_sensitivity"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule finn2017_table:
    """Set our run of their benchmark beside Finn et al.'s table."""
    input:
        "results/maml/finn2017/scores.csv",
    output:
        table("finn2017", "Checks on MAML"),
    log:
        "results/logs/finn2017_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=LAUNCH,
        job=job("maml.finn2017", resource="workflow/resources/finn2017.csv"),
    shell:
        "{params.launch:q} {params.job:q} {log:q} {input:q} --to {output:q}"


rule benchmark_engines:
    """Time the engines. It claims every core, so that nothing else runs."""
    output:
        table("benchmark", "Checks on MAML"),
    log:
        "results/logs/benchmark_engines.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: ALL_CORES
    params:
        launch=LAUNCH,
        job=job("maml.benchmark", maml.benchmark),
    shell:
        "{params.launch:q} {params.job:q} {log:q} --to {output:q}"


rule studies:
    """The checks on MAML. They are outside the default target."""
    input:
        "figures/maml_diagnostics.pdf",
        "figures/maml_sensitivity.pdf",
        "results/tables/finn2017.csv",
